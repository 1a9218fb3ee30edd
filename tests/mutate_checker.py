"""Break the checker in many small ways, and list the breaks that tests/test_checker.py does not notice.

    python tests/mutate_checker.py [FIRST_LINE LAST_LINE]

Each mutant replaces the module in this process's memory. No file is changed. It needs a Unix.
"""

import ast
import inspect
import resource
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

import exact.verify as checker

COMPARISONS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
OPPOSITES = {"all": "any", "any": "all", "min": "max", "max": "min"}


def breaks(node):
    """Yield the nodes to try in place of one."""
    match node:
        case ast.Raise() | ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Compare(left, operators, rest):
            for i, operator in enumerate(operators):
                for other in COMPARISONS[type(operator)]:
                    yield ast.Compare(left, [*operators[:i], other(), *operators[i + 1 :]], rest)
            if isinstance(operators[0], ast.Eq) and ast.unparse(left).startswith(("sum(", "sign")):
                yield from (ast.Compare(left, [other], rest) for other in (ast.LtE(), ast.GtE()))
        case ast.BoolOp(operator, parts):
            for i in range(len(parts)):
                rest = parts[:i] + parts[i + 1 :]
                yield ast.BoolOp(operator, rest) if rest[1:] else rest[0]
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.BinOp(left, ast.Add() | ast.Sub(), _):
            yield left
        case ast.IfExp(_, first, second):
            yield from (first, second)
        case ast.Call(ast.Name(name), arguments, keywords) if name in OPPOSITES:
            yield ast.Call(ast.Name(OPPOSITES[name], ast.Load()), arguments, keywords)
        case ast.Call(ast.Name("flag" | "label" | "items" | "short" | "quoted"), [checked, *_]):
            yield checked
        case ast.List(parts, ast.Load()) if len(parts) > 1:
            yield from (ast.List(parts[:i] + parts[i + 1 :], ast.Load()) for i in range(len(parts)))


def mutants(tree):
    """Change the tree in place, one node at a time, and yield the old node and the new."""
    for node in ast.walk(tree):
        for name in {"annotation", "returns"}.intersection(node._fields):
            setattr(node, name, ast.copy_location(ast.Constant(None), node))
    for parent in list(ast.walk(tree)):
        for name, value in ast.iter_fields(parent):
            for i, node in enumerate(value if isinstance(value, list) else [value]):
                put = (
                    partial(value.__setitem__, i)
                    if isinstance(value, list)
                    else partial(setattr, parent, name)
                )
                for broken in breaks(node):
                    put(ast.fix_missing_locations(ast.copy_location(broken, node)))
                    yield node, broken
                    put(node)


def passes(tree, tests):
    signal.alarm(20)
    try:
        exec(compile(tree, checker.__file__, "exec"), vars(checker))
        for test in tests:
            try:
                test()
            except BaseException:
                # The next mutant is likely to fail the same test.
                tests.insert(0, tests.pop(tests.index(test)))
                raise
    except Exception, pytest.fail.Exception:
        return False
    finally:
        signal.alarm(0)
    return True


class Mutation:
    """A pytest plugin that runs the tests once for each mutant. It leaves out those that need fixtures."""

    def __init__(self, first=0, last=sys.maxsize):
        self.lines = range(first, last)

    def pytest_runtestloop(self, session):
        tests = []
        for item in session.items:
            arguments = item.callspec.params if hasattr(item, "callspec") else {}
            # A test that reads the checker's file would judge the original.
            reads = "__file__" in inspect.getsource(item.obj)
            if set(inspect.signature(item.obj).parameters) == set(arguments) and not reads:
                tests.append(partial(item.obj, **arguments))
        tree = ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))
        tree.body.pop()
        if not passes(tree, tests):
            pytest.exit("the tests fail without any mutation", 2)
        count = left = 0
        for node, broken in mutants(tree):
            if node.lineno in self.lines:
                count += 1
                if passes(tree, tests):
                    left += 1
                    print(f"{node.lineno}: {ast.unparse(node)}  =>  {ast.unparse(broken)}", flush=True)
        pytest.exit(f"{left} of {count} mutants survive", 0)


def out_of_time(*_):
    raise TimeoutError


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, out_of_time)
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    options = ["-qs", "--assert=plain", "-k", "not fresh", str(Path(__file__).with_name("test_checker.py"))]
    sys.exit(pytest.main(options, [Mutation(*map(int, sys.argv[1:]))]))
