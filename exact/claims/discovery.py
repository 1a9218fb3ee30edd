"""Tells claim files from other Python, by reading. pytest loads this in every project, so it imports no more."""

import ast
from collections.abc import Iterator
from pathlib import Path

_DECLARING = ("claim", "postulates")


def declares_claims(path: Path, *, surely: bool = True) -> bool:
    """Tell, without running a Python file, whether importing it calls `claim` or `postulates` of `exact`.

    Unless `surely`, it is enough that it may: the name may come from a neighbour, and the call be anywhere.

    >>> declares_claims(Path(__file__))
    False
    """
    try:
        data = path.read_bytes()
    except OSError:
        return not surely
    # Only ASCII names matter, so this is enough for any encoding that a claim file may have.
    source = data.decode("ascii", "replace").lstrip("\ufffd").replace("\ufffd", "_").replace("\0", "")
    if (surely and "exact" not in source) or not any(name in source for name in _DECLARING):
        return False
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:
        # Loading it says what is wrong, so that a slip cannot make its claims vanish.
        return (not surely or "from exact import" in source) and (
            "@claim(" in source or "postulates(" in source
        )
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module == "exact" and not node.level:
            names |= {alias.asname or alias.name for alias in node.names if alias.name in _DECLARING}
            names.update(_DECLARING if node.names[0].name == "*" else ())
        elif isinstance(node, ast.Import):
            modules = (alias.asname or alias.name for alias in node.names if alias.name == "exact")
            names |= {f"{module}.{name}" for module in modules for name in _DECLARING}
    if not surely:
        calls = (ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call))
        return any(name in names or name.rpartition(".")[2] in _DECLARING for name in calls)
    return not names.isdisjoint(_called_on_import(tree))


def _called_on_import(tree: ast.Module) -> Iterator[str]:
    functions = {node.name: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            pending += node.decorator_list
        elif isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
            pending += node.orelse
        elif not isinstance(node, ast.Lambda):
            pending += ast.iter_child_nodes(node)
        if isinstance(node, ast.Call):
            yield (name := ast.unparse(node.func))
            pending += functions.pop(name).body if name in functions else ()
