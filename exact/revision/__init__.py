"""Belief revision by imaging, after Rens, Meyer and Casini (2016)."""
