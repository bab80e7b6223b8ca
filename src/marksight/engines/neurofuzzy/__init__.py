"""Printed Farsi digits read by their strokes, after Montazer et al. (2010)."""
