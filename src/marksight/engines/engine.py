"""The seam between pixels and strings: what an engine gives the resolver."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from marksight.kinds.grammar import Grammar
from marksight.pyramid import Pyramid
from marksight.quads import Points


class Lattice(Protocol):
    """Every way of reading one box, with its probability."""

    def search(self, grammar: Grammar) -> dict[str, float]:
        """The probability of each likely spelling that `grammar` allows."""
        ...

    def probability(self, spelling: str) -> float: ...


@dataclass(frozen=True)
class Sighting:
    """One line of text, with a lattice for each look that was taken at it."""

    quad: Points
    lattices: tuple[Lattice, ...]


Promising = Callable[[Lattice], bool]


class Locator(Protocol):
    def sweeps(self, picture: Pyramid) -> Iterator[list[Points]]:
        """Boxes that may hold a mark, best first. Each further sweep costs more than the last."""
        ...


class Engine(Protocol):
    def read(
        self, picture: Pyramid, boxes: Sequence[Points], promising: Promising
    ) -> list[Sighting]:
        """Read the boxes. Lines for which `promising` is false are dropped early."""
        ...
