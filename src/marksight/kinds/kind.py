"""What the pipeline needs to know about a kind of mark."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from marksight.kinds.grammar import Grammar


@dataclass(frozen=True)
class Kind:
    name: str
    alphabet: str
    grammar: Grammar
    address: Callable[[str], str | None]  # the transponder address that a mark implies, if any

    def written(self, typed: str) -> str | None:
        """The written form of a mark as somebody typed it (`g abcd` is G-ABCD), if it is one."""
        visible = "".join(c for c in typed.upper() if c.isprintable() and c != " ")
        spelling = re.sub("[\u2010-\u2015\u2212]", "-", visible)
        shape = self.grammar.match(spelling) or self.grammar.match(spelling.replace("-", ""))
        return shape.write(spelling) if shape else None
