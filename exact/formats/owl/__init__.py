"""OWL in five syntaxes. Each is read into terms, and one translator turns terms into an ontology."""

from exact.formats.owl.loading import SUFFIXES, manchester_terms, read_terms
from exact.formats.owl.manchester import FRAME_KEYWORDS, SECTION_KEYWORDS
from exact.formats.owl.terms import Term
from exact.formats.owl.translation import ontology_of

__all__ = [
    "FRAME_KEYWORDS",
    "SECTION_KEYWORDS",
    "SUFFIXES",
    "Term",
    "manchester_terms",
    "ontology_of",
    "read_terms",
]
