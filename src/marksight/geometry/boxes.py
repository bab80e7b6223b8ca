"""Upright boxes, as arrays of left, top, right and bottom in pixels.

The functions take one box, or (n, 4) boxes, and broadcast as NumPy does.
"""

import numpy as np
from numpy.typing import NDArray

Box = NDArray[np.float64]
Numbers = NDArray[np.float64]


def bounds(points: Numbers) -> Box:
    """The box round (n, 2) points, or round (n, 4) boxes."""
    corners = points.reshape(-1, 2)
    return np.concatenate([corners.min(axis=0), corners.max(axis=0)])


def sides(box: Box) -> Numbers:
    """The width and height."""
    return box[..., 2:] - box[..., :2]


def centre(box: Box) -> Numbers:
    return (box[..., :2] + box[..., 2:]) / 2


def area(box: Box) -> Numbers:
    return sides(box).clip(0).prod(axis=-1)


def intersection(first: Box, second: Box) -> Box:
    """Of boxes that do not meet, it has a negative side."""
    low, high = np.maximum(first, second)[..., :2], np.minimum(first, second)[..., 2:]
    return np.concatenate([low, high], axis=-1)


def iou(first: Box, second: Box) -> Numbers:
    """The intersection over the union."""
    shared = area(intersection(first, second))
    return shared / (area(first) + area(second) - shared + 1e-9)


def share_inside(box: Box, other: Box) -> Numbers:
    """The share of `box` that lies in `other`."""
    return area(intersection(box, other)) / (area(box) + 1e-9)


def shifted(box: Box, shift: Numbers) -> Box:
    return box + np.concatenate([shift, shift], axis=-1)


def padded(box: Box, margin: Numbers | float) -> Box:
    """Larger on each side by a `margin`, which may differ for x and y."""
    return np.concatenate([box[..., :2] - margin, box[..., 2:] + margin], axis=-1)


def overlap(first: Box, second: Box) -> float:
    """The share of the smaller box that lies within the other."""
    return float(max(share_inside(first, second), share_inside(second, first)))
