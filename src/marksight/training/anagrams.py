"""Real marks with their characters in a new order.

A reader learns a few hundred marks by heart, and then learns nothing more from them. Their
anagrams it must read, in real paint.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from marksight import quads
from marksight.pyramid import Pyramid
from marksight.quads import Points
from marksight.training.material import Site

WIDTHS = {"1": 0.7, "I": 0.45, "-": 0.65, "M": 1.2, "W": 1.3}  # against a usual character's
PITCH, ROWS = 16, 20  # pixels of the strip in which gaps are sought
STIFFNESS = 2.0  # the cost of a character's squared error in width, against a cut through ink
MAX_INK = 0.35  # in any gap, against that of a usual column
MIN_PITCH = 6.0  # pixels
END_GAP = 0.08  # pitches that the first and last characters take with them
MARGIN = 0.2  # heights, above and below


@dataclass(frozen=True)
class Anagrams:
    """`cuts` lie before, between and after the characters, as shares of the box's length."""

    site: Site
    cuts: Points

    @classmethod
    def of(cls, site: Site) -> "Anagrams | None":
        """None if the characters do not stand clear of each other."""
        count = len(site.text)
        if count < 2 or quads.extent(site.quad)[0] < MIN_PITCH * count:
            return None
        strip, blank = (
            Pyramid(Image.fromarray(layer)).strip(site.quad, PITCH * count, ROWS).astype(float)
            for layer in (site.pixels, site.blank)
        )
        strip *= np.sign((strip - blank).sum())  # the ink is now the higher
        ink = (strip - np.percentile(strip, 10, axis=1, keepdims=True)).clip(0).mean(axis=0)
        ink /= np.median(ink) + 1e-6
        gaps = _gaps(ink, np.array([WIDTHS.get(symbol, 1.0) for symbol in site.text]))
        if ink[gaps].max() > MAX_INK:
            return None
        return cls(site, np.r_[-END_GAP / count, np.add(gaps, 0.5) / len(ink), 1 + END_GAP / count])

    def draw(self, rng: np.random.Generator) -> Site:
        """The prefix stays in its place."""
        site, cuts = self.site, self.cuts
        order = np.arange(len(site.text))
        rng.shuffle(order[site.text.find("-") + 1 or 1 :])
        edges = cuts[0] + np.r_[0, np.diff(cuts)[order].cumsum()]
        outline = quads.place(site.quad, quads.rectangle(cuts[0], -MARGIN, cuts[-1], 1 + MARGIN))
        mask = np.zeros_like(site.pixels)
        cv2.fillPoly(mask, [outline.astype(np.int32)], 1)
        x, y = np.asarray(cv2.findNonZero(mask), int).reshape(-1, 2).T
        places = quads.relate(site.quad, np.c_[x, y] + 0.5)
        places[:, 0] += (cuts[order] - edges[:-1])[edges[1:-1].searchsorted(places[:, 0])]
        source = (quads.place(site.quad, places) - 0.5).astype(np.float32)[None]
        pixels = site.pixels.copy()
        pixels[y, x] = cv2.remap(site.pixels, source[..., 0], source[..., 1], cv2.INTER_CUBIC)[0]
        return replace(site, pixels=pixels, text="".join(site.text[index] for index in order))


def _gaps(ink: Points, widths: Points) -> list[int]:
    """The columns between the characters: those with the least ink, at about these widths."""
    columns = np.arange(len(ink))
    steps = (columns[:, None] - columns) / PITCH
    costs, ways = np.where(columns, np.inf, 0), []
    for width in widths / widths.mean():
        totals = np.where(steps > 0, costs + STIFFNESS * (steps - width) ** 2, np.inf)
        costs = totals.min(axis=1) + ink
        ways.append(totals.argmin(axis=1))
    gaps = [len(ink) - 1]
    for way in reversed(ways[1:]):
        gaps.insert(0, int(way[gaps[0]]))
    return gaps[:-1]
