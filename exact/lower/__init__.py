"""Lower probabilities and previsions, conditioning rules and independence, after Chrisman (1996)."""
