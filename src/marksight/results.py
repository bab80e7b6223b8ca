"""What reading returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["accepted", "uncertain"]
Quad = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True)
class Mark:
    """One mark in a picture.

    `confidence` is the probability that `text` is right. `quad` runs clockwise from the text's
    top left, in pixels of the picture as displayed. `listed` is None without a fleet list, and
    `details` holds the list's other columns. `doubt` says why a mark is uncertain.

    A Farsi mark has its form in Persian digits as `printed`, its checksum's verdict as `valid`,
    and its named parts as `fields`. `repaired` says that the checksum chose among close readings.
    """

    text: str
    confidence: float
    status: Status
    listed: bool | None
    quad: Quad
    alternatives: tuple[Alternative, ...] = ()
    country: str | None = None
    icao24: str | None = None
    details: Mapping[str, str] = field(default_factory=dict, hash=False)
    doubt: str | None = None
    kind: str = "aircraft"
    printed: str | None = None
    valid: bool | None = None
    repaired: bool = False
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    page: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON object. The page is the picture's to state."""
        values = vars(self) | {"alternatives": [dict(vars(rival)) for rival in self.alternatives]}
        del values["page"]
        return values | {"details": dict(self.details), "fields": dict(self.fields)}


@dataclass(frozen=True)
class Result:
    """One picture's marks, best first, or the reason why it could not be read."""

    source: str
    marks: tuple[Mark, ...] = ()
    error: str | None = None
    note: str | None = None
    page: int | None = None  # of a PDF or TIFF, from 1

    @property
    def place(self) -> str:
        """The picture's name in messages."""
        return f"{self.source}, page {self.page}" if self.page else self.source

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON object."""
        where = {"source": self.source} | ({"page": self.page} if self.page else {})
        fields = where | {"marks": [mark.to_dict() for mark in self.marks]}
        remarks = {"error": self.error, "note": self.note}
        return fields | {name: text for name, text in remarks.items() if text}
