"""The public names, which `exact` hands out. A type that only one function returns is not among them."""

from exact.arguments.derivation import Derivation
from exact.arguments.repair import conflicts, repair
from exact.claims.claim import (
    PROVED,
    REFUTED,
    REPRODUCED,
    UNREFUTED,
    Finding,
    Verdict,
    as_printed,
    claim,
)
from exact.claims.default_domains import default_theories
from exact.claims.domains import (
    Domain,
    belief_bases,
    choices,
    distances,
    distributions,
    events,
    formulas,
    orders,
    rationals,
)
from exact.claims.hypotheses import assume
from exact.claims.judge import Judgement, judge
from exact.claims.lower_domains import belief_functions, lower_probabilities
from exact.claims.postulates import Postulates, postulates
from exact.claims.source_domains import dependency_sets, networks
from exact.contexts.ranking import contexts, dependencies, explanation
from exact.contexts.sources import data, dependency, from_source, network, sources
from exact.core.deadline import time_limit
from exact.core.errors import Inconsistent, InputError, NoAnswer, Undefined, Unknown
from exact.core.numbers import Enclosure
from exact.credal.answers import Answer, Bounds, Comparison, Decision
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.credal.steps import maxent, most_entropic
from exact.decision.choices import best
from exact.defaults.individuals import about
from exact.defaults.lexicographic import lex, lex_consistent, lex_entails, lex_expectation
from exact.defaults.partition import tolerates, z_partition
from exact.logic.space import Space
from exact.lower.coherence import LowerPrevision, coherent, natural_extension
from exact.lower.conditioning import dilation
from exact.lower.independence import epistemically_independent, factorises, irrelevant
from exact.lower.models import (
    belief_function,
    dempster_combination,
    extreme_lower_probabilities,
    lower_envelope,
    outer_approximation,
    p_box,
    possibility_measure,
    probability_intervals,
)
from exact.lower.neighbourhoods import distort
from exact.lower.probability import LowerProbability
from exact.lower.products import (
    hull_of,
    independent_natural_extension,
    marginal,
    moebius_product,
    product_distribution,
    strong_product,
)
from exact.parameters.answers import Piecewise
from exact.parameters.sets import at, parameter, when, when_consistent, when_possible
from exact.parameters.steps import condition, majorize, revise
from exact.render.latex import latex
from exact.render.notebook import display_in_notebooks
from exact.render.pictures import picture
from exact.render.svg import Picture
from exact.revision.boundary import boundary, envelope, max_asap
from exact.revision.distance import Distance
from exact.revision.jeffrey import jeffrey, jeffrey_operator
from exact.revision.methods import image, minimum_cross_entropy, nearest
from exact.worksheet.ontologies import ontology
from exact.worksheet.why import why
from exact.worksheet.worksheet import Reply, Worksheet

display_in_notebooks(
    Answer, CredalSet, Derivation, Distribution, Judgement, LowerProbability, Postulates, Reply
)

__all__ = [
    "PROVED",
    "REFUTED",
    "REPRODUCED",
    "UNREFUTED",
    "Bounds",
    "Comparison",
    "CredalSet",
    "Decision",
    "Distance",
    "Distribution",
    "Domain",
    "Enclosure",
    "Finding",
    "Inconsistent",
    "InputError",
    "Judgement",
    "LowerPrevision",
    "LowerProbability",
    "NoAnswer",
    "Picture",
    "Piecewise",
    "Space",
    "Undefined",
    "Unknown",
    "Verdict",
    "Worksheet",
    "about",
    "as_printed",
    "assume",
    "at",
    "belief_bases",
    "belief_function",
    "belief_functions",
    "best",
    "boundary",
    "choices",
    "claim",
    "coherent",
    "condition",
    "conflicts",
    "contexts",
    "data",
    "default_theories",
    "dempster_combination",
    "dependencies",
    "dependency",
    "dependency_sets",
    "dilation",
    "distances",
    "distort",
    "distributions",
    "envelope",
    "epistemically_independent",
    "events",
    "explanation",
    "extreme_lower_probabilities",
    "factorises",
    "formulas",
    "from_source",
    "hull_of",
    "image",
    "independent_natural_extension",
    "irrelevant",
    "jeffrey",
    "jeffrey_operator",
    "judge",
    "latex",
    "lex",
    "lex_consistent",
    "lex_entails",
    "lex_expectation",
    "lower_envelope",
    "lower_probabilities",
    "majorize",
    "marginal",
    "max_asap",
    "maxent",
    "minimum_cross_entropy",
    "moebius_product",
    "most_entropic",
    "natural_extension",
    "nearest",
    "network",
    "networks",
    "ontology",
    "orders",
    "outer_approximation",
    "p_box",
    "parameter",
    "picture",
    "possibility_measure",
    "postulates",
    "probability_intervals",
    "product_distribution",
    "rationals",
    "repair",
    "revise",
    "sources",
    "strong_product",
    "time_limit",
    "tolerates",
    "when",
    "when_consistent",
    "when_possible",
    "why",
    "z_partition",
]
