"""Spell a few words of print, so that they can be looked up in a closed list."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from marksight.geometry import quads
from marksight.geometry.pyramid import Pyramid
from marksight.geometry.quads import Points
from marksight.lattice.ctc import CtcLattice
from marksight.models import tensors
from marksight.models.network import Forward, Network
from marksight.models.tensors import BOX_CHANNELS, CAPTION_STRIP, PRINT_FRAMES, STEP

MIN_WIDTH = 24  # pixels of a strip


class WordRecognizer:
    def __init__(self, network: Forward, alphabet: str) -> None:
        self._network, self._alphabet = network, alphabet
        self._space = np.eye(1, 1 + len(alphabet), 1 + alphabet.index(" "), np.float32)

    @classmethod
    def load(cls, file: Path, alphabet: str) -> WordRecognizer:
        channels = BOX_CHANNELS + PRINT_FRAMES * (1 + len(alphabet))
        network = Network.checked(file, channels, "recognizer of captions")
        return cls(network, alphabet)

    def read(self, picture: Pyramid, windows: Sequence[Points]) -> CtcLattice:
        """Lines that run from right to left, as one lattice in the order of reading. Each (4, 2)
        window is about twice as tall as the digits of its font."""
        parts = [part for w in windows for part in (self._space, self._steps(picture, w)[::-1])]
        return CtcLattice(np.concatenate(parts[1:]), self._alphabet)

    def _steps(self, picture: Pyramid, window: Points) -> NDArray[np.floating]:
        length, height = quads.extent(window)
        width = round(length / height * CAPTION_STRIP.height / STEP) * STEP
        shape = CAPTION_STRIP.widened(max(width, MIN_WIDTH))
        strip = picture.strip(window, shape.width, shape.height)
        outputs = self._network(shape.standardise(strip[None]))[0, BOX_CHANNELS:, 0].T
        return tensors.softmax(outputs.reshape(-1, 1 + len(self._alphabet)))
