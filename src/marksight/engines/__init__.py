"""Engines turn boxes into lattices."""
