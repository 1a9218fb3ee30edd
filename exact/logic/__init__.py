"""Formulas, worlds, gambles and sentences, and how they are read and written."""
