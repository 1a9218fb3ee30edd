"""Sets, bounds and conditions that depend on parameters."""
