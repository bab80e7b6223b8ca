"""Draw synthetic marks."""
