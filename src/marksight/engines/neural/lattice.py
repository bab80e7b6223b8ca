"""The reader's CTC output as a lattice."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from marksight.engines.engine import Depth, Lattice
from marksight.kinds.grammar import Language


class CtcLattice(Lattice):
    """`steps` is (steps, 1 + symbols): the probabilities of the blank and of `alphabet`."""

    def __init__(self, steps: NDArray[np.floating], alphabet: str) -> None:
        super().__init__()
        self.steps, self.alphabet = steps, alphabet

    @cached_property
    def surprise(self) -> float:
        """Minus the log probability of the likeliest path."""
        return float(-np.log(self.steps.max(axis=1)).sum())

    def likeliest_path(self) -> str:
        """What the steps spell with no grammar."""
        best = self.steps.argmax(axis=1)
        return "".join(self.alphabet[i - 1] for i in best[np.diff(best, prepend=0) != 0] if i)

    def _search(self, language: Language, depth: Depth) -> dict[str, float]:
        """Prefix beam search. A prefix has two masses: paths that end in a blank, and the rest."""
        floor, relative, width = depth
        states = {"": language.start}
        beam = [("", 1.0, 0.0)]  # likeliest first
        for blank, options in zip(
            self.steps[:, 0].tolist(), self._options(max(floor, relative)), strict=True
        ):
            if not options:
                beam = [(text, (idle + busy) * blank, 0.0) for text, idle, busy in beam]
                continue
            least = max(floor, relative * (beam[0][1] + beam[0][2]) * options[0][1])
            following = {text: [(idle + busy) * blank, 0.0] for text, idle, busy in beam}
            for text, idle, busy in beam:
                for symbol, chance in options:
                    mass = (idle + busy) * chance
                    if mass < least:
                        break
                    if text[-1:] == symbol:
                        following[text][1] += busy * chance
                        mass = idle * chance
                    longer = text + symbol
                    if longer in following:
                        following[longer][1] += mass
                    elif state := language.advance(states[text], len(text), symbol):
                        states[longer], following[longer] = state, [0.0, mass]
            ranked = sorted([(a + b, text, a, b) for text, (a, b) in following.items()])
            beam = [(text, a, b) for mass, text, a, b in reversed(ranked[-width:]) if mass > floor]
            if not beam:
                break
        return {text: a + b for text, a, b in beam if language.finish(states[text], len(text))}

    def _options(self, floor: float) -> list[list[tuple[str, float]]]:
        """Each step's symbols above `floor` with their probabilities, likeliest first."""
        times, symbols = np.nonzero(self.steps[:, 1:] > floor)
        chances = self.steps[times, symbols + 1]
        order = np.argsort(-chances)
        options: list[list[tuple[str, float]]] = [[] for _ in self.steps]
        for time, index, chance in zip(
            *(a[order].tolist() for a in (times, symbols, chances)), strict=True
        ):
            options[time].append((self.alphabet[index], chance))
        return options
