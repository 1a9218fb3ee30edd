"""Exact, certified answers for imprecise probability and probabilistic logic."""

from exact.claims.claim import (
    PROVED,
    REFUTED,
    REPRODUCED,
    UNREFUTED,
    Claim,
    Finding,
    Verdict,
    as_printed,
    assume,
    claim,
)
from exact.claims.domains import (
    Domain,
    belief_bases,
    choices,
    distances,
    distributions,
    formulas,
    orders,
    rationals,
)
from exact.claims.judge import Judgement, judge
from exact.core.deadline import time_limit
from exact.core.errors import Inconsistent, InputError, NoAnswer, Undefined, Unknown
from exact.core.numbers import Enclosure
from exact.credal.answers import Bounds, Comparison, Decision
from exact.credal.distribution import Distribution
from exact.credal.sets import CredalSet
from exact.credal.steps import condition, maxent, most_entropic
from exact.logic.space import Space
from exact.revision.boundary import boundary, envelope, max_asap
from exact.revision.distance import Distance
from exact.revision.methods import image, minimum_cross_entropy, nearest, revise
from exact.worksheet.worksheet import Worksheet

__all__ = [
    "PROVED",
    "REFUTED",
    "REPRODUCED",
    "UNREFUTED",
    "Bounds",
    "Claim",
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
    "NoAnswer",
    "Space",
    "Undefined",
    "Unknown",
    "Verdict",
    "Worksheet",
    "as_printed",
    "assume",
    "belief_bases",
    "boundary",
    "choices",
    "claim",
    "condition",
    "distances",
    "distributions",
    "envelope",
    "formulas",
    "image",
    "judge",
    "max_asap",
    "maxent",
    "minimum_cross_entropy",
    "most_entropic",
    "nearest",
    "orders",
    "rationals",
    "revise",
    "time_limit",
]
