"""Synthetic print: numbers among Persian words, on paper."""
