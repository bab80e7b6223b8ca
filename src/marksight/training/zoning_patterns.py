"""Draw the patterns that ship with the zoning engine.

python -m marksight.training.zoning_patterns
"""

from collections.abc import Iterator

import cv2
import numpy as np

from marksight.engines.zoning.features import CAP, PAD
from marksight.engines.zoning.patterns import ATLAS, SYMBOLS, Face, save_faces
from marksight.training.synthesis import faces
from marksight.training.synthesis.lettering import glyphs_for

PAPER_FACE = "Arimo", 2  # its bold weight, which has the outlines of Liberation Sans Bold
FACES = 48
BLURS = (0.0, 0.0, 0.9, 1.4)  # pixels; small marks reach the cutter blurred
GREYS = 17  # a step that leaves 16 levels, which pack well


def drawn_faces() -> Iterator[Face]:
    typecase, rng = faces.Typecase(), np.random.default_rng(0)
    paper = [face for face in typecase.fonts if face.family == PAPER_FACE[0]][PAPER_FACE[1]]
    yield {symbol: _resized(paper.glyphs[symbol], 0.0) for symbol in SYMBOLS}
    for index in range(FACES - 1):
        masks = glyphs_for(SYMBOLS, typecase.pick(SYMBOLS, rng), rng)
        yield {
            c: _resized(mask, BLURS[index % len(BLURS)])
            for c, mask in zip(SYMBOLS, masks, strict=True)
        }


def _resized(mask: np.ndarray, blur: float) -> np.ndarray:
    scale = CAP / faces.CAP
    matrix = np.array([[scale, 0, 2], [0, scale, PAD - 0.5 - (faces.PAD - 0.5) * scale]])
    small = cv2.warpAffine(mask, matrix, (round(mask.shape[1] * scale) + 4, CAP + 2 * PAD)).astype(
        np.float32
    )
    if blur:
        small = cv2.GaussianBlur(small, (0, 0), blur)
    ink = ((small / small.max() - 0.25) / 0.5).clip(0, 1)
    return ((255 * ink / GREYS).round() * GREYS).astype(np.uint8)


if __name__ == "__main__":
    save_faces(drawn_faces(), ATLAS)
