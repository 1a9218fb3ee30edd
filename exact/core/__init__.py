"""Numbers, errors, deadlines and files."""
