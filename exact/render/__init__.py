"""Answers and verdicts as text, JSON and LaTeX, and in notebooks."""
