"""Constraints whose coefficients may depend on parameters."""

from typing import Any

from exact.logic.parameters import NeedsNumber
from exact.solve.forms import Constraint, Form


class _Unscaled(Constraint):
    """It has a form and a relation. A solver that asks for its integers is refused."""

    def __init__(self, form: Form, relation: str) -> None:
        self.form, self.relation = form, relation

    def __getattr__(self, name: str) -> Any:
        if name not in Constraint.__slots__[2:]:
            raise AttributeError(name)
        return getattr(Constraint(self.form, self.relation), name)


def constraint(form: Form, relation: str) -> Constraint:
    try:
        return Constraint(form, relation)
    except NeedsNumber:
        return _Unscaled(form, relation)
