"""Credal sets, and the questions that they answer."""
