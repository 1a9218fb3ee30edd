"""A claim is a Python function over domains, with an id, a source and an expected verdict."""

import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from exact.claims.domains import Domain
from exact.core.errors import InputError, Location, printable

ID = r"\w[\w.-]*"


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    PROVED = "proved"
    REFUTED = "refuted"
    UNREFUTED = "unrefuted"
    UNKNOWN = "unknown"


REPRODUCED, PROVED, REFUTED, UNREFUTED, UNKNOWN = Verdict


@dataclass(frozen=True)
class Claim:
    id: str
    function: Callable[..., object]
    domains: Mapping[str, Domain[Any]]
    expected: Verdict | None
    source: str
    cases: int
    samples: int
    symbolic: bool
    renaming: str | None = None

    @property
    def statement(self) -> str:
        """The first paragraph of the docstring."""
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[0].split())

    @property
    def remark(self) -> str:
        """The rest of the docstring."""
        return " ".join((inspect.getdoc(self.function) or "").partition("\n\n")[2].split())

    def __call__(self, *arguments: Any, **named: Any) -> object:
        return self.function(*arguments, **named)


# While a file of claims is being loaded, the claims that it declares.
collecting: ContextVar[list[Claim] | None] = ContextVar("collecting", default=None)


def claim(
    id: str,
    *,
    expect: Verdict | str | None = None,
    source: str = "",
    cases: int = 100_000,
    samples: int = 200,
    symbolic: bool = False,
    renaming: Literal["atoms", "literals", "worlds"] | None = None,
) -> Callable[[Callable[..., object]], Claim]:
    """Declare that a function is true for all values of its parameters, whose defaults are domains.

    If the domains have at most `cases` combinations, all are tried. Otherwise the smallest `samples`
    are, and then as many random ones. Without `expect`, any verdict but refuted or unknown passes.

    With `symbolic`, the smallest `samples` cases are tried, and then the same function is run on
    symbols, so that Z3 proves it for all real values.

    `renaming` declares that the function's answer is the same when, in all parameters at once, `atoms` are
    exchanged, or `literals` are, or any `worlds`. A sweep then skips cases that repeat an earlier one.

    >>> from exact import distributions, formulas, image, judge
    >>> @claim("imaging-succeeds", expect=PROVED)
    ... def succeeds(state=distributions(atoms=2), observation=formulas(atoms=2)):
    ...     return image(state, observation).probability(observation) == 1
    >>> print(judge(succeeds).verdict)
    proved
    """
    if not isinstance(id, str) or not re.fullmatch(ID, id):
        raise InputError(
            None, "a claim needs an id of letters, digits, '.' and '-'", 'write @claim("my-claim")'
        )
    if expect is not None and expect not in list(Verdict):
        raise InputError(None, f"'{expect}' is not a verdict", f"expect one of: {', '.join(Verdict)}")
    if renaming not in (None, "atoms", "literals", "worlds"):
        raise InputError(
            None, f"{renaming!r} is not a kind of renaming", "use 'atoms', 'literals' or 'worlds'"
        )

    def declare(function: Callable[..., object]) -> Claim:
        domains = {
            name: parameter.default
            for name, parameter in inspect.signature(
                function, annotation_format=Format.STRING
            ).parameters.items()
        }
        for name, domain in domains.items():
            if not isinstance(domain, Domain):
                code = function.__code__
                raise InputError(
                    Location(code.co_filename, code.co_firstlineno, 1),
                    f"the parameter '{name}' has no domain",
                    f"give it one as its default, such as {name}=formulas(atoms=2)",
                )
        if symbolic and not any(domain.symbolic for domain in domains.values()):
            raise InputError(
                None,
                "no parameter has a symbolic domain",
                "use one such as rationals(), or leave out symbolic",
            )
        made = Claim(
            id,
            function,
            domains,
            None if expect is None else Verdict(expect),
            source,
            cases,
            samples,
            symbolic,
            renaming,
        )
        if (collection := collecting.get()) is not None:
            collection.append(made)
        return made

    return declare


@dataclass(frozen=True)
class Finding:
    """What a claim may return in place of a Boolean, to say in its own words why it fails."""

    holds: object
    explanation: str

    def __bool__(self) -> bool:
        return bool(self.holds)

    def __and__(self, other: Finding) -> Finding:
        failed = [finding.explanation for finding in (self, other) if not finding]
        return Finding(not failed, "\n".join(failed))


def shown(value: object) -> str:
    """Write a value for a reader: fractions as 3/10, also inside collections."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(shown, value))) + "}"
    if isinstance(value, tuple | list):
        return "(" + ", ".join(map(shown, value)) + ")"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{shown(key)}: {shown(each)}" for key, each in value.items()) + "}"
    return printable(str(value))


def as_printed(what: str, computed: object, printed: object) -> Finding:
    """Compare a computed value with the one that a text prints.

    >>> print(as_printed("the sum", 1 + 1, 3).explanation)
    the sum is 2, but is printed as 3
    """
    if computed == printed:
        return Finding(True, "")
    if isinstance(computed, set) and isinstance(printed, set):
        computed, printed = computed - printed, printed - computed
        return Finding(False, f"{what} include {shown(computed)}, where the text prints {shown(printed)}")
    return Finding(False, f"{what} is {shown(computed)}, but is printed as {shown(printed)}")
