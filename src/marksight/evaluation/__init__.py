"""Measure a reader against labelled pictures."""
