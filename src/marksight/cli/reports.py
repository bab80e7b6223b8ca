"""Write results as a table, JSON lines or CSV, one picture at a time."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from enum import StrEnum

from marksight.cli.terminal import printable
from marksight.results import Mark, Result

CSV_COLUMNS = (
    "source", "text", "confidence", "status", "listed", "country", "icao24", "doubt",
    "alternatives", "quad", "error",
)  # fmt: skip
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"


def csv_line(cells: Iterable[object]) -> str:
    """One CSV row, without its line end. What a spreadsheet would run gets a leading apostrophe."""
    texts = ("" if cell is None else str(cell) for cell in cells)
    line = io.StringIO()
    csv.writer(line).writerow(
        "'" + t if t != "-" and t.startswith(FORMULA_STARTS) else t for t in texts
    )
    return line.getvalue().removesuffix("\r\n")


class Report:
    """`fleet_columns` is None without a fleet list."""

    def __init__(self, form: Format, fleet_columns: Sequence[str] | None) -> None:
        self._form, self._listing, self._columns = (
            form,
            fleet_columns is not None,
            fleet_columns or (),
        )

    def header(self) -> list[str]:
        if self._form is Format.CSV:
            return [
                csv_line(
                    [
                        *CSV_COLUMNS,
                        *(
                            f"fleet {name}" if name in CSV_COLUMNS else name
                            for name in self._columns
                        ),
                    ]
                )
            ]
        if self._form is Format.TABLE:
            return [self._table_line("MARK", "CONF.", "STATUS", "COUNTRY", "LISTED", "PICTURE")]
        return []

    def lines(self, result: Result) -> list[str]:
        if self._form is Format.JSONL:
            return [json.dumps(result.to_dict(), ensure_ascii=False)]
        if self._form is Format.CSV:
            blank = [
                result.source,
                *[None] * (len(CSV_COLUMNS) - 2),
                result.error,
                *[None] * len(self._columns),
            ]
            return [self._csv_mark(result.source, mark) for mark in result.marks] or [
                csv_line(blank)
            ]
        blank_line = self._table_line(
            "-", "", "failed" if result.error else "no mark", "", "", result.source
        )
        return [self._table_mark(result.source, mark) for mark in result.marks] or [blank_line]

    def _csv_mark(self, source: str, mark: Mark) -> str:
        listed = None if mark.listed is None else str(mark.listed).lower()
        alternatives = " ".join(f"{rival.text}:{rival.confidence}" for rival in mark.alternatives)
        return csv_line([
            source, mark.text, mark.confidence, mark.status, listed, mark.country, mark.icao24,
            mark.doubt, alternatives, json.dumps(mark.quad), None,
            *map(mark.details.get, self._columns),
        ])  # fmt: skip

    def _table_mark(self, source: str, mark: Mark) -> str:
        notes = f"  ({', '.join(mark.details.values())})" if mark.details else ""
        listed = "yes" if mark.listed else "no"
        return self._table_line(
            mark.text,
            f"{mark.confidence:.3f}",
            mark.status,
            mark.country or "",
            listed,
            source + notes,
        )

    def _table_line(
        self, text: str, confidence: str, status: str, country: str, listed: str, rest: str
    ) -> str:
        listing = f"{listed:<8}" if self._listing else ""
        return f"{text:<11}{confidence:<7}{status:<11}{country:<9}{listing}{printable(rest)}"
