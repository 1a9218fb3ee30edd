"""Networks, tables of cases, and the contexts that their dependencies can form."""
