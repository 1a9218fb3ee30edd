"""RDF/XML and Turtle as triples with line numbers. rdflib's parsers get only text, so they open nothing."""

import logging
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn
from xml.sax.xmlreader import AttributesNSImpl, Locator

import rdflib
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler

from exact.core.errors import InputError, Location
from exact.formats.owl.rdf import Node, Triples
from exact.formats.owl.terms import RDF, iri, literal, resolved, too_deep
from exact.formats.owl.xml_tree import Element


class _Store:
    """Stands in for a graph, which would forget the order of the triples and their lines."""

    def __init__(self, place: Callable[[], Location]) -> None:
        self.place = place
        self.triples: Triples = {}
        self.blanks: dict[str, str] = {}

    def node(self, node: Any) -> Node:
        if isinstance(node, rdflib.Literal):
            return literal(str(node), iri(str(node.datatype)) if node.datatype else None, node.language)
        if isinstance(node, rdflib.BNode):
            # rdflib's own labels are random.
            return self.blanks.setdefault(str(node), f"_:{len(self.blanks)}")
        return str(node)

    def add(self, triple: tuple[Any, Any, Any]) -> None:
        subject, predicate, value = map(self.node, triple)
        if not isinstance(subject, str) or not isinstance(predicate, str) or predicate.startswith("_:"):
            raise ValueError("a subject cannot be a literal, and a predicate must be an IRI")
        self.triples.setdefault((subject, predicate, value), self.place())

    @contextmanager
    def filling(self, syntax: str) -> Iterator[None]:
        """Keep rdflib from rewriting literals, from logging, and from raising anything but InputError."""
        logger = logging.getLogger("rdflib.term")
        before = rdflib.NORMALIZE_LITERALS, logger.disabled
        rdflib.NORMALIZE_LITERALS, logger.disabled = False, True
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except RecursionError:
            raise too_deep(self.place()) from None
        except (SyntaxError, ValueError, LookupError, AssertionError, AttributeError, TypeError) as error:
            cause = error._why if isinstance(error, BadSyntax) else str(error)
            # The Turtle parser often runs off the end of a text that stops within a statement.
            if isinstance(error, IndexError) or re.search("EOF|unterminated|Quote expected", cause):
                cause = "it ends within a statement, and may be truncated"
            problem = f"this is not valid {syntax}: {cause[:200]}"
            raise InputError(self.place(), problem, "correct it here, or get a whole copy") from None
        finally:
            rdflib.NORMALIZE_LITERALS, logger.disabled = before


class _Handler(RDFXMLHandler):
    """rdflib's grammar of RDF/XML, fed with elements that are already parsed and checked."""

    def __init__(self, root: Element) -> None:
        self.element = root
        self.found = _Store(lambda: self.element.location)
        store: Any = self.found
        super().__init__(store)
        self.setDocumentLocator(Locator())

    def absolutize(self, uri: str) -> rdflib.URIRef:
        return rdflib.URIRef(resolved(self.element.base, str(uri)))

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)

    def feed(self, element: Element) -> None:
        name: Any = element.namespace or None, element.tag
        attributes: Any = {(space or None, key): value for (space, key), value in element.attributes.items()}
        children = element.children
        if element.get("parseType", RDF) == "Literal":
            # Markup has no logic in it, and rdflib would parse it all again after each tag.
            attributes, children = {(RDF, "datatype"): RDF + "XMLLiteral"}, []
        self.element = element
        wrapped: Any = AttributesNSImpl(attributes, {})
        self.startElementNS(name, None, wrapped)
        for child in children:
            self.feed(child)
        self.element = element
        if not children:
            self.characters(element.text)
        self.endElementNS(name, None)


def rdf_xml(root: Element) -> Triples:
    handler = _Handler(root)
    with handler.found.filling("RDF/XML"):
        handler.feed(root)
    return handler.found.triples


def turtle(text: str, file: str, base: str) -> tuple[Triples, dict[str, str]]:
    """Return the triples, and the namespace of each prefix."""
    # The parser's own count of lines goes up again each time that it backtracks.
    starts = [0, *(match.end() for match in re.finditer("\n(?!\\Z)", text))]
    store: Any = _Store(lambda: Location(file, bisect_right(starts, parser.startOfLine)))
    parser = SinkParser(RDFSink(store), baseURI=base, turtle=True)
    with store.filling("Turtle"):
        parser.loadBuf(text)
    return store.triples, {name: str(namespace) for name, namespace in parser._bindings.items()}
