"""Rules for choosing among acts or individuals."""
