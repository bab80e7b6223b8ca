"""Kinds of mark: each is an alphabet, a grammar and a written form."""

from marksight.errors import MarksightError
from marksight.kinds.aircraft import aircraft
from marksight.kinds.kind import Kind

KINDS = {"aircraft": aircraft}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise MarksightError(f"unknown kind {name!r}: choose from {', '.join(KINDS)}")
    return KINDS[name]()
