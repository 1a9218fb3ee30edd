"""Hypotheses: how a claim, or a domain, sets a case aside."""


class Unmet(Exception):
    """This case does not meet the claim's hypotheses."""


def assume(hypothesis: object) -> None:
    """Skip this case unless `hypothesis` holds. A claim whose cases are all skipped is unknown."""
    if not hypothesis:
        raise Unmet
