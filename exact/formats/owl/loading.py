"""Files and what they import. The syntax is told from the content, and nothing is ever fetched."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from exact.core.errors import InputError, Location, some_of
from exact.core.files import MAX_BYTES, read_text
from exact.formats.owl.functional import functional
from exact.formats.owl.manchester import FRAME_KEYWORDS, manchester
from exact.formats.owl.owl_xml import owl_xml
from exact.formats.owl.rdf import rdf_terms
from exact.formats.owl.terms import OWL, RDF, Term, prefix
from exact.formats.owl.xml_tree import parse_xml

SUFFIXES = (".owl", ".rdf", ".xml", ".ttl", ".ofn", ".owx", ".omn")
CATALOG = "catalog-v001.xml"

_COMMENTS = re.compile(r"(?:\s+|#[^\n]*)*+")
# Turtle may start with an IRI in angle brackets, but that has a scheme and no space.
_XML = re.compile(r"<[?!]|<[\w.:-]+\s|<[\w-]+/?>")
_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w.-]+)""", re.IGNORECASE)


def read_terms(path: Path, named_at: Location | None = None) -> list[Term]:
    """Read a file, and each file that it imports, directly or not."""
    library = _Library()
    return library.closure(path, library.read(path, named_at))


def manchester_terms(text: str, file: str) -> list[Term]:
    """Read frames that were typed in `file`, and what they import."""
    return _Library().closure(Path(file), manchester(text, file))


def _text(path: Path, named_at: Location | None = None) -> str:
    # Reading a pipe or a device might never end.
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(named_at or Location(str(path)), f"{path} is not a regular file", "name an OWL file")
    with suppress(OSError, ValueError, LookupError), path.open("rb") as file:
        if (declared := _ENCODING.match(head := file.read(200))) and path.stat().st_size <= MAX_BYTES:
            return (head + file.read()).decode(declared[1].decode())
    return re.sub("\r\n?", "\n", read_text(path, named_at).removeprefix("\ufeff"))


def _parse(text: str, path: Path) -> list[Term]:
    file, base = str(path), path.resolve().as_uri()
    start = _COMMENTS.sub("", text, count=1)[:1000]
    if re.match(r"(Prefix|Ontology)\s*\(", start):
        return functional(text, file)
    # In Turtle's `PREFIX : <...>` there is a space before the colon.
    if (word := re.match(r"(\w+):", start)) and word[1].lower() in FRAME_KEYWORDS:
        return manchester(text, file)
    if _XML.match(start):
        root, prefixes = parse_xml(text, file, base)
        if (root.namespace, root.tag) == (OWL, "Ontology") and root.get("about", RDF) is None:
            return owl_xml(root)
        if root.tag == "Ontology" and root.namespace != OWL:
            problem = f"this is a draft of OWL/XML, or not OWL: its namespace is '{root.namespace}'"
            raise InputError(root.location, problem, "save it again in OWL 2, with Protégé for instance")
        if (root.namespace, root.tag) != (RDF, "RDF"):
            problem = f"this XML is not an ontology: its root is <{root.tag}>"
            raise InputError(root.location, problem, "give a file whose root is <rdf:RDF> or <Ontology>")
        from exact.formats.owl.triples import rdf_xml

        triples = rdf_xml(root)
    elif re.match(r"(?i)[@<\[]|_:|(prefix|base)\s", start):
        from exact.formats.owl.triples import turtle

        triples, prefixes = turtle(text, file, base)
    else:
        problem = "this is not in any syntax of OWL" if start else "this file is empty"
        fix = "give an ontology in RDF/XML, OWL/XML, Turtle, or the functional or Manchester syntax"
        raise InputError(Location(file, 1), problem, fix)
    return [*(prefix(*each) for each in prefixes.items()), *rdf_terms(triples)]


def _catalog(path: Path) -> dict[str, str]:
    """Return where a catalog of Protégé's says that each ontology is."""
    elements = [parse_xml(_text(path), str(path), "")[0]] if os.path.isfile(path) else []
    for element in elements:
        elements.extend(element.children)
    return {each.get("name") or "": each.get("uri") or "" for each in elements if each.tag == "uri"}


def _on_disk(address: str, folders: list[Path]) -> Path | None:
    """Return the file that a path, or a `file:` or `local:` address, leads to from one of these folders."""
    # The slash before a Windows drive goes too.
    name = re.sub(r"(?i)^(file|local):(//(localhost)?(?=/))?(/(?=[a-z]:))?", "", address)
    # A host's name would send Windows to the network.
    if re.match(r"\w\w+:|[/\\]{2}", unquote(name)):
        return None
    paths = (folder / spelling for folder in folders for spelling in (unquote(name), name))
    return next(filter(os.path.exists, paths), None)


class _Library:
    """The files of one import closure."""

    def __init__(self) -> None:
        self.terms: dict[Path, list[Term]] = {}
        self.catalog = cache(_catalog)

    def read(self, path: Path, named_at: Location | None = None) -> list[Term]:
        if (key := Path(os.path.abspath(path))) not in self.terms:
            terms = _parse(_text(path, named_at), path)
            if all(term.name == "Prefix" for term in terms):
                problem = "this file has no ontology in it: it is empty or truncated"
                raise InputError(Location(str(path), 1), problem, "get a whole copy")
            self.terms[key] = terms
        return self.terms[key]

    def closure(self, first: Path, terms: list[Term]) -> list[Term]:
        files, seen, named = [(first, terms)], {first.resolve()}, _names(terms)
        for importer, found in files:
            for term in found:
                if term.name != "Import":
                    continue
                if len(term.arguments) != 1 or not term.arguments[0].is_entity:
                    raise InputError(term.location, "this import does not name an ontology", "give one IRI")
                path = self.locate(term.arguments[0].text, importer, named, term.location)
                if path and path.resolve() not in seen:
                    seen.add(path.resolve())
                    files.append((path, self.read(path, term.location)))
                    named |= _names(files[-1][1])
        return [term for _, found in files for term in found]

    def locate(self, address: str, importer: Path, named: set[str], location: Location | None) -> Path | None:
        """Return the file to import, or None if an ontology of that name is already read."""
        folders = [importer.parent, *importer.resolve().parents]
        for folder in folders:
            if (entry := self.catalog(folder / CATALOG).get(address)) and (path := _on_disk(entry, [folder])):
                return path
        if path := _on_disk(address, folders):
            return path
        if address.rstrip("/#") in named:
            return None
        match list(self.nearby(address.rstrip("/#"), importer)):
            case [path]:
                return path
            case []:
                problem = f"cannot find the import {address}, and nothing is fetched"
                fix = f"put a copy beside {importer.name}, or say where it is in {CATALOG}"
            case several:
                problem = f"the import {address} could be any of {some_of(each.name for each in several)}"
                fix = f"say which in {CATALOG}"
        raise InputError(location, problem, fix)

    def nearby(self, address: str, importer: Path) -> Iterator[Path]:
        """Yield the best matches in the importer's folder, by the ontology's own name and then by the file's."""
        last = unquote(re.split("[/:]", address)[-1])
        files = [
            path
            for pattern in ("*", "imports/*")
            for path in sorted(importer.parent.glob(pattern))
            if path.suffix.lower() in SUFFIXES and os.path.isfile(path) and path != importer
        ]
        alike = [path for path in files if path.name == last] or [path for path in files if path.stem == last]

        def declares(path: Path) -> bool:
            with suppress(InputError):
                return last in unquote(_text(path)) and address in _names(self.read(path))
            return False

        yield from list(filter(declares, alike))[:1] or list(filter(declares, files)) or alike


def _names(terms: list[Term]) -> set[str]:
    return {name.text.rstrip("/#") for term in terms if term.name == "Ontology" for name in term.arguments}
