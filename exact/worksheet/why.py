"""`? why`, from Python."""

from collections.abc import Mapping

from exact.core.errors import InputError
from exact.credal.sets import CredalSet, require_beliefs
from exact.decision.choices import read_acts
from exact.defaults.individuals import individuals
from exact.logic.syntax import Node, Parser
from exact.worksheet.plan import Item, Pending
from exact.worksheet.queries import Choices, Lazy, Scope, read_query
from exact.worksheet.worksheet import Reply, reply_to


def why(
    beliefs: CredalSet, query: str, *, acts: Mapping[str, str] | None = None, utility: str | None = None
) -> Reply:
    """Answer a query, and explain the answer: the reply has a `value` and `derivations`.

    `acts` or `utility` are for a query that starts with `best`.

    >>> lower, upper = why(CredalSet("P(a) >= 0.8", "P(b | a) >= 0.9"), "P(b)").derivations
    >>> lower.conclusion, [(str(premise.multiplier), premise.stated) for premise in lower.premises[:2]]
    ('P(b) >= 18/25', [('9/10', 'P(a) >= 4/5'), ('1', 'P(b | a) >= 9/10')])
    """

    def saved(name: Node) -> Lazy:
        raise InputError(name.location, "no set is saved here", "call beliefs.compare(other)")

    require_beliefs(beliefs)
    space = beliefs.space
    choices = Choices(
        read_acts(space, acts), [] if utility is None else [space.gamble(utility)], individuals(beliefs)
    )
    asked = read_query(Parser(f"why {query}"), Scope(space, space.meaning, saved, choices))
    return reply_to(Item(asked, Pending(beliefs), ()))
