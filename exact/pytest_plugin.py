"""Makes each claim, and each expectation of a worksheet, a test.

pytest loads this in every project, so the library is imported only once there is something to judge.
"""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from exact.claims.discovery import declares_claims

if TYPE_CHECKING:
    from exact.claims.claim import Claim
    from exact.claims.judge import Judgement
    from exact.core.errors import Location

Node = pytest.Item | pytest.Collector


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("exact").addoption(
        "--exact-timeout", type=seconds, metavar="SECONDS", help="Fail a claim as unknown after this long."
    )


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, list[Node], list[Node]]:
    others = yield
    if file_path.suffix.lower() == ".exact":
        return [*others, WorksheetFile.from_parent(parent, path=file_path)]
    if file_path.suffix != ".py" or not declares_claims(file_path):
        return others
    rest = [node for node in others if type(node) is not pytest.Module]
    kind = ClaimFile if len(rest) == len(others) else ModuleWithClaims
    # It comes first, to be listening when the module is imported, which a doctest would also do.
    return [kind.from_parent(parent, path=file_path), *rest]


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> list[ClaimItem] | None:
    """Collect the claims that a test module has names for, wherever they were made."""
    if "exact.claims.claim" not in sys.modules:
        return None
    from exact.claims.claim import Claim
    from exact.claims.postulates import Postulates

    # `isinstance` would wake any lazy proxy that the module holds.
    if type(obj) is Claim:
        return [_item(collector, obj)]
    return [_item(collector, claim) for claim in obj.claims.values()] if type(obj) is Postulates else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A claim that one file declares and another imports is judged where it is declared."""
    places: dict[pytest.Item, tuple[str, Location]] = {
        item: (item.name, item.origin) for item in items if isinstance(item, ClaimItem) and item.claim
    }
    own = {item for item, (_, origin) in places.items() if Path(origin.file) == item.path}
    judged = {places[item] for item in own}
    items[:] = [item for item in items if item in own or places.get(item) not in judged]


class ClaimItem(pytest.Item):
    def __init__(
        self, *, judge: Callable[[], Judgement], origin: Location, claim: Claim | None = None, **named: Any
    ) -> None:
        super().__init__(**named)
        self.judge, self.origin, self.claim = judge, origin, claim

    def runtest(self) -> None:
        from click import unstyle

        from exact.core.deadline import time_limit
        from exact.core.errors import InputError
        from exact.render.text import judgement_text

        try:
            with time_limit(self.config.getoption("exact_timeout")):
                judgement = self.judge()
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not judgement.as_expected:
            pytest.fail(unstyle(judgement_text(judgement)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.origin.file), self.origin.line - 1, self.name


def _item(parent: pytest.Collector, claim: Claim) -> ClaimItem:
    from exact.claims.judge import judge
    from exact.core.errors import Location

    code = claim.function.__code__
    origin = Location(code.co_filename, code.co_firstlineno, 1)
    # xdist has already taken the cores.
    jobs = 1 if hasattr(parent.config, "workerinput") else None
    return ClaimItem.from_parent(
        parent,
        name=claim.id,
        judge=partial(judge, claim, jobs=jobs, hypotheses=False),
        origin=origin,
        claim=claim,
    )


def _once_each(nodes: Iterable[Node]) -> Iterator[Node]:
    from exact.core.errors import InputError

    seen: dict[str, ClaimItem] = {}
    for node in nodes:
        if not isinstance(node, ClaimItem) or seen.setdefault(node.name, node) is node:
            yield node
        elif node.origin != seen[node.name].origin:
            raise InputError(node.origin, f"the id '{node.name}' is used twice", "give each claim its own")
        elif node.claim is None or node.claim is not seen[node.name].claim:
            yield node


class _File(pytest.File):
    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:  # type: ignore[override]
        from exact.core.errors import InputError, Location

        if not isinstance(excinfo.value, InputError):
            return super().repr_failure(excinfo)
        lines = [entry.lineno + 1 for entry in excinfo.traceback if entry.path == self.path]
        return str(excinfo.value.at(Location(str(self.path), *lines[-1:])))


class WorksheetFile(_File):
    def collect(self) -> Iterator[Node]:
        from exact.worksheet.worksheet import Worksheet, judgement_of, reply_to

        def judge(item: Any) -> Judgement:
            return judgement_of(item, reply_to(item))

        return _once_each(
            ClaimItem.from_parent(
                self,
                name=query.id or f"{Path(query.location.file).name}:{query.location.line}",
                judge=partial(judge, item),
                origin=query.location,
            )
            for item in Worksheet.open(self.path).items
            if (query := item.query).expected
        )


class ClaimFile(_File):
    def collect(self) -> Iterator[Node]:
        from exact.claims.loading import load_claims

        return _once_each(_item(self, claim) for claim in load_claims(self.path))


class ModuleWithClaims(_File, pytest.Module):
    """A module that pytest imports for its own tests, and that is not run a second time."""

    def collect(self) -> Iterator[Node]:
        from exact.claims.claim import collecting

        declared: list[Claim] = []
        token = collecting.set(declared)
        try:
            nodes = list(pytest.Module.collect(self))
        finally:
            collecting.reset(token)
        return _once_each([*nodes, *(_item(self, claim) for claim in declared)])
