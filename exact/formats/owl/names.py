"""What each class, role and individual is called: its local name, unless two of a sort share that."""

from collections.abc import Iterable
from urllib.parse import quote

from exact.core.errors import InputError, some_of
from exact.formats.owl.supported import CLASS, DATA, INDIVIDUAL, ROLE
from exact.formats.owl.terms import OWL, PREFIXES, RESERVED, SCHEME, Term, iri, local_name
from exact.logic.syntax import plain

_QUOTES = frozenset("\"'`‘’“”")


def _presentable(text: str) -> str:
    if text.isprintable() and _QUOTES.isdisjoint(text):
        return text
    return "".join(
        c if c.isprintable() and c not in _QUOTES else quote(c, errors="surrogatepass") for c in text
    )


def _typable(name: str) -> str:
    """Spell a local name as the worksheet's parser will."""
    return plain(_presentable(name))


class Names:
    def __init__(self, terms: Iterable[Term]) -> None:
        # Two files may give one prefix different meanings.
        self.prefixes = {name: {namespace: None} for name, namespace in PREFIXES.items()}
        for term in terms:
            if term.name == "Prefix" and term.arguments:
                self.prefixes.setdefault(term.text, {})[term.arguments[0].text] = None
        # For each sort: the IRIs that have each local name, and what each IRI or bare name is called.
        self.sharing: dict[str, dict[str, list[str]]] = {sort: {} for sort in (CLASS, ROLE, INDIVIDUAL, DATA)}
        self.called: dict[str, dict[str, str]] = {sort: {} for sort in self.sharing}

    def expanded(self, entity: Term) -> Term:
        """Resolve a prefix that only another file declares."""
        name, colon, local = entity.text.partition(":")
        if entity.name != "Name" or not colon:
            return entity
        if name not in self.prefixes and SCHEME.match(entity.text) and local.startswith("/"):
            return iri(entity.text, entity.location)
        namespaces = list(self.prefixes.get(name, ()))
        if len(namespaces) != 1:
            state = f"ambiguous: it stands for {some_of(namespaces)}" if namespaces else "not declared"
            raise InputError(entity.location, f"the prefix '{name}:' is {state}", "declare it in this file")
        return iri(namespaces[0] + local, entity.location)

    def assign(self, mentioned: Iterable[tuple[str, Term]]) -> None:
        """Name these entities, in the order in which they first appear."""
        first: dict[tuple[str, str, str], Term] = {}
        for sort, entity in mentioned:
            entity = self.expanded(entity)
            first.setdefault((sort, entity.name, entity.text), entity)
        for sort, kind, text in first:
            if kind == "IRI" and not text.startswith(("_:", *RESERVED)):
                self.sharing[sort].setdefault(_typable(local_name(text)), []).append(text)
        blanks = 0
        for (sort, kind, text), entity in first.items():
            name = _typable(local_name(text) if kind == "IRI" else text)
            rivals = self.sharing[sort].get(name, ())
            if text.startswith("_:"):
                blanks += 1
                name = f"_:{blanks}"
            elif text.startswith(RESERVED):
                name = text
            elif sort == CLASS and text in ("Thing", "Nothing") and not rivals:
                name = OWL + text
            elif len(rivals) > 1:
                if kind == "Name":
                    problem = f"the name '{text}' is ambiguous: it could be {some_of(rivals)}"
                    raise InputError(entity.location, problem, f"write it in full, like <{rivals[0]}>")
                name = _presentable(text)
            self.called[sort][text] = name

    def of(self, sort: str, entity: Term) -> str:
        return self.called[sort][self.expanded(entity).text]

    def listed(self, sort: str) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(name for name in self.called[sort].values() if not name.startswith(RESERVED))
        )

    def aliases(self) -> dict[str, tuple[str, ...]]:
        short: dict[str, list[str]] = {}
        for name, namespaces in self.prefixes.items():
            for namespace in namespaces:
                short.setdefault(namespace, []).append(name)
        sorts = CLASS, ROLE, INDIVIDUAL
        shared = {local for sort in sorts for local, texts in self.sharing[sort].items() if len(texts) > 1}
        found: dict[str, dict[str, None]] = {}
        for sort in sorts:
            for local, texts in self.sharing[sort].items():
                for text in texts:
                    prefixed = (
                        f"{name}:{local}" for name in short.get(text.removesuffix(local_name(text)), ())
                    )
                    for alias in (text, *prefixed, *[local] * (local in shared)):
                        found.setdefault(plain(alias), {})[self.called[sort][text]] = None
        return {alias: tuple(names) for alias, names in found.items()}
