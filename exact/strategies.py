"""The domains of claims as Hypothesis strategies. Each takes the keywords of the domain of its name.

>>> from hypothesis import find
>>> print(find(distributions(atoms=1), lambda state: 0 < state.probability("q") < 1))
(1/2, 1/2)
"""

from collections.abc import Callable
from functools import wraps

from hypothesis.strategies import SearchStrategy

from exact.claims import default_domains, domains, lower_domains, source_domains


def _drawing[**P, T](domain: Callable[P, domains.Domain[T]]) -> Callable[P, SearchStrategy[T]]:
    @wraps(domain, assigned=("__name__", "__qualname__"))
    def strategy(*arguments: P.args, **named: P.kwargs) -> SearchStrategy[T]:
        drawn: SearchStrategy[T] = domain(*arguments, **named).strategy()
        return drawn

    strategy.__doc__ = f"Return a strategy for the members of `exact.{domain.__name__}`."
    return strategy


belief_bases = _drawing(domains.belief_bases)
belief_functions = _drawing(lower_domains.belief_functions)
default_theories = _drawing(default_domains.default_theories)
dependency_sets = _drawing(source_domains.dependency_sets)
distances = _drawing(domains.distances)
distributions = _drawing(domains.distributions)
events = _drawing(domains.events)
formulas = _drawing(domains.formulas)
lower_probabilities = _drawing(lower_domains.lower_probabilities)
networks = _drawing(source_domains.networks)
orders = _drawing(domains.orders)
rationals = _drawing(domains.rationals)
