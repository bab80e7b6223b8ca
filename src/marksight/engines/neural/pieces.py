"""A long line as pieces. No cell sees both its ends, so each points to the stretch round itself."""

import numpy as np
from numpy.typing import NDArray

from marksight import quads
from marksight.quads import Points

REACH = 1.5  # text heights on each side of a cell
LEVEL_PULL = 0.3  # squared text heights; a short line keeps the tilt of its pieces


def split(quad: Points, centres: Points) -> Points:
    """The (n, 4, 2) pieces of a line that cells at `centres` should point to."""
    length, height = quads.extent(quad)
    along = quads.relate(quad, centres)[:, :1].clip(0, 1)
    u = (along + np.array([-1, 1, 1, -1]) * REACH * height / length).clip(0, 1)
    v = np.broadcast_to(quads.UNIT[:, 1], u.shape)
    return quads.place(quad, np.stack([u, v], axis=-1).reshape(-1, 2)).reshape(-1, 4, 2)


def join(pieces: Points, weights: NDArray[np.floating]) -> Points:
    """The rectangle that (n, 4, 2) pieces of one line make up."""
    corners, weights = pieces @ (1, 1j), weights / weights.sum()
    top_left, top_right, bottom_right, bottom_left = weights @ corners
    height = (bottom_left + bottom_right - top_left - top_right).imag / 2
    along = top_right + bottom_right - top_left - bottom_left
    centre = (top_left + top_right + bottom_right + bottom_left) / 4
    offsets = corners.sum(axis=1) / 4 - centre
    pull = LEVEL_PULL * height**2 + 1e-6
    tilt = along.imag / max(along.real, 2 * abs(height), 1e-6)
    slope = (weights @ (offsets.real * offsets.imag) + pull * tilt) / (
        weights @ offsets.real**2 + pull
    )
    axis = complex(1, slope) / abs(complex(1, slope))
    x = ((corners - centre) / axis).real
    left, right = (x[:, 0] + x[:, 3]).min() / 2, (x[:, 1] + x[:, 2]).max() / 2
    half = 0.5j * height / axis.real
    whole = centre + axis * np.array([left - half, right - half, right + half, left + half])
    return whole.view(float).reshape(4, 2)
