"""An ontology in the description logic SHIQ, with Pronto's conditional constraints."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from exact.core.errors import Location
from exact.logic.formulas import FALSE, TRUE, About, Default, Event, Role

MAX_COUNT = 1000
CONSTANTS = {
    prefix + name: event
    for prefix in ("", "owl:", "http://www.w3.org/2002/07/owl#")
    for name, event in (("Thing", TRUE), ("Nothing", FALSE))
}


class Fact(NamedTuple):
    """What holds in every world. In an ontology, that is of every individual, named or not."""

    event: Event
    location: Location | None = None


class Link(NamedTuple):
    subject: str
    role: Role
    object: str


@dataclass(frozen=True, eq=False)
class Ontology:
    """Classes are atoms, and class axioms are facts. Each thing goes by its local name, unless two share it."""

    classes: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    individuals: tuple[str, ...] = ()
    # What an IRI, a prefixed name or a shared local name may stand for.
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    facts: tuple[Fact, ...] = ()
    # Each pair is a role, and one that includes it.
    inclusions: tuple[tuple[Role, Role], ...] = ()
    transitive: tuple[str, ...] = ()
    # The ABox.
    types: tuple[tuple[str, Fact], ...] = ()
    links: tuple[Link, ...] = ()
    same: tuple[tuple[str, str], ...] = ()
    different: tuple[tuple[str, ...], ...] = ()
    constraints: tuple[Default | About, ...] = ()

    @property
    def has_assertions(self) -> bool:
        return bool(self.links or self.same or self.different or any(f.event != TRUE for _, f in self.types))

    def above(self, role: Role) -> frozenset[Role]:
        """Return the roles that include this one, itself among them."""
        found, waiting = {role}, [role]
        for current in waiting:
            for inner, outer in self.inclusions:
                step = outer if inner == current else outer.inverse if inner == current.inverse else None
                if step is not None and step not in found:
                    found.add(step)
                    waiting.append(step)
        return frozenset(found)

    def countable(self, role: Role) -> bool:
        """Tell whether a role includes no transitive one. Counting along any other is undecidable."""
        return all(role.name != outer.name for name in self.transitive for outer in self.above(Role(name)))


EMPTY = Ontology()
