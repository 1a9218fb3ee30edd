"""From a number to an argument: derivations, Dutch books, conflicts and repair."""
