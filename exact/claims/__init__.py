"""Claims, the domains that they range over, and verdicts."""
