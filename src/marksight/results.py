"""What reading returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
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


@dataclass(frozen=True)
class Result:
    """One picture's marks, best first, or the reason why it could not be read."""

    source: str
    marks: tuple[Mark, ...] = ()
    error: str | None = None
    note: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON object."""
        fields = {"source": self.source, "marks": [asdict(mark) for mark in self.marks]}
        remarks = {"error": self.error, "note": self.note}
        return fields | {name: text for name, text in remarks.items() if text}
