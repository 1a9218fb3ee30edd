"""Exact linear programming, polytopes, entropy and SMT: the only code that imports a solver."""
