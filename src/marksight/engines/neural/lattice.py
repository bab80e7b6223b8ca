"""The reader's CTC output as a lattice."""

import numpy as np
from numpy.typing import NDArray

from marksight.kinds.grammar import Grammar

SYMBOL_FLOOR = 3e-4  # less likely symbols are not tried
PREFIX_FLOOR = 1e-4  # less likely prefixes are dropped; no list or prior could make them win
BEAM = 24


class CtcLattice:
    """`steps` is (steps, 1 + symbols): the probabilities of the blank and of `alphabet`."""

    def __init__(self, steps: NDArray[np.floating], alphabet: str) -> None:
        self.steps, self.alphabet = steps, alphabet
        self._found: dict[Grammar, dict[str, float]] = {}

    def search(self, grammar: Grammar) -> dict[str, float]:
        if grammar not in self._found:
            self._found[grammar] = self._search(grammar, SYMBOL_FLOOR, PREFIX_FLOOR)
        return self._found[grammar]

    def probability(self, spelling: str) -> float:
        return self._search(Grammar.of([spelling]), 0, 0).get(spelling, 0.0)

    def likeliest_path(self) -> str:
        """What the steps spell with no grammar."""
        best = self.steps.argmax(axis=1)
        return "".join(self.alphabet[i - 1] for i in best[np.diff(best, prepend=0) != 0] if i)

    def _search(
        self, grammar: Grammar, symbol_floor: float, prefix_floor: float
    ) -> dict[str, float]:
        """Prefix beam search. A prefix has the mass of paths ending in a blank, and in its symbol."""
        choices: list[list[tuple[str, float]]] = [[] for _ in self.steps]
        times, symbols = np.nonzero(self.steps[:, 1:] > symbol_floor)
        chances = self.steps[times, symbols + 1]
        for time, index, chance in zip(
            times.tolist(), symbols.tolist(), chances.tolist(), strict=True
        ):
            choices[time].append((self.alphabet[index], chance))

        states = {"": grammar.start}
        beam = {"": [1.0, 0.0]}
        for blank, options in zip(self.steps[:, 0].tolist(), choices, strict=True):
            following = {text: [(idle + busy) * blank, 0.0] for text, (idle, busy) in beam.items()}
            for text, (idle, busy) in beam.items() if options else ():
                for symbol, chance in options:
                    if text[-1:] == symbol:
                        following[text][1] += busy * chance
                        mass = idle * chance
                    else:
                        mass = (idle + busy) * chance
                    longer = text + symbol
                    if longer in following:
                        following[longer][1] += mass
                    elif mass > prefix_floor and (
                        state := grammar.advance(states[text], len(text), symbol)
                    ):
                        states[longer], following[longer] = state, [0.0, mass]
            beam = {
                text: mass for text, mass in following.items() if mass[0] + mass[1] > prefix_floor
            }
            if len(beam) > BEAM:
                beam = dict(sorted(beam.items(), key=lambda item: -sum(item[1]))[:BEAM])
            if not beam:
                break
        return {
            text: sum(mass)
            for text, mass in beam.items()
            if grammar.finish(states[text], len(text))
        }
