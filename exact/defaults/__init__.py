"""Default reasoning and ontologies, in Lukasiewicz's semantics."""
