"""The table of boxes that the object detector learns from.

Its columns are `file`, `name`, `score`, `left`, `top`, `right` and `bottom`. The sides are shares
of the picture. A picture with nothing in it has one row with only its `file`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from marksight.errors import TableError
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.io import tables
from marksight.training.objects.targets import Label

SIDES = ("left", "top", "right", "bottom")
COLUMNS = ("file", "name", "score", *SIDES)
SURE = {"aircraft": 0.8, "vehicle": 0.7, "fuselage": 0.5}  # the score from which a box is taught
REPEATED = 0.75  # the share of one box within another from which both are of one object
SAME_THING = 0.25  # the IoU of a vehicle with an aircraft
CLOSE_BY = 0.25  # of a picture, for a vehicle that its edge cuts
BEHIND = 0.15  # unless it has less than this share of the other's area


class Row(NamedTuple):
    name: str
    score: float
    box: Box


def load_rows(path: Path) -> dict[Path, list[Row]]:
    """Each picture's boxes. Files are relative to the table's folder. A score defaults to 1."""
    found: dict[Path, list[Row]] = {}
    with tables.explained(path):
        for cells in tables.records(path, ("file", "name", *SIDES)):
            file, name = cells["file"], cells["name"].lower()
            rows = found.setdefault(path.parent / file.replace("\\", "/"), [])
            if not name and not any(cells[side] for side in SIDES):
                continue
            if name not in SURE:
                raise TableError(f"{name!r} in {file!r} is none of {', '.join(SURE)}")
            box = np.array([tables.number(cells[side]) for side in SIDES])
            if box.max() > 1 or boxes.sides(box).min() <= 0:
                raise TableError(f"the box in {file!r} is not in shares from 0 to 1")
            rows.append(Row(name, tables.number(cells.get("score") or "1"), box))
    return found


def cleaned(rows: Sequence[Row]) -> list[Label]:
    """A teacher often gives an object several boxes. The surest stays."""
    kept: list[Label] = []
    for name, score, box in sorted(rows, key=lambda row: -row.score):
        if not any(_repeats(box, label.box) for label in kept if label.name == name and label.sure):
            misnamed = name == "vehicle" and score < 1 and _is_aircraft(box, rows)
            kept.append(Label(name, box, score >= SURE[name] and not misnamed))
    return kept


def _is_aircraft(box: Box, rows: Sequence[Row]) -> bool:
    """A teacher takes a light aircraft's cabin or cowling, seen from close by, for a car."""
    return any(
        boxes.iou(box, row.box) > SAME_THING for row in rows if row.name == "aircraft"
    ) or bool(boxes.area(box) > CLOSE_BY and min(*box[:2], *(1 - box[2:])) < 0.02)


def _repeats(first: Box, second: Box) -> bool:
    small, large = sorted((first, second), key=lambda box: float(boxes.area(box)))
    inside = boxes.share_inside(small, large) > REPEATED
    return bool(inside and boxes.area(small) > BEHIND * boxes.area(large))
