"""Find the marks and their details in fleet lists and in the public registries' files."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from pathlib import Path

from marksight import tables
from marksight.errors import TableError
from marksight.kinds.aircraft import aircraft
from marksight.resolve.fleet import Fleet
from marksight.tables import Row, column_key

# Headings of the marks' column, as `column_key` gives them.
MARK_HEADING = re.compile(
    r"(aircraft|ac)?(registrations?|reg|regn|rego|regist|tail|nnumber|marks?|kennzeichen|immatriculation|matr[ií]cula)"
    r"(number|no|nr|num|mark)?"
)
FAA_REGISTER, FAA_TYPES = "MASTER.txt", "ACFTREF.txt"
# Of a registry's columns, only those about the aircraft are kept: the rest hold owners' addresses.
FAA = {"modescodehex": "icao24", "yearmfr": "year", "serialnumber": "serial", "mfrmdlcode": "type"}
OPENSKY = {
    "icao24": "icao24", "typecode": "icao type", "manufacturername": "manufacturer",
    "model": "type", "operator": "operator",
}  # fmt: skip
TAR1090 = {0: "icao24", 2: "icao type", 4: "type", 5: "year", 6: "operator"}


def fill(fleet: Fleet, path: Path) -> None:
    with tables.explained(path):
        for sheet in tables.sheets(path, FAA_REGISTER):
            _add_sheet(fleet, path, *tables.peek(sheet))
        if not len(fleet):
            raise TableError(
                "no registrations found: give one a line, or a column headed 'registration'"
            )


def _is_mark(cell: str) -> bool:
    """Whether a cell holds a registration. A capitalised word, such as Delta, is none."""
    return aircraft().written(cell) is not None and not (cell.isalpha() and cell.istitle())


def _is_comment(row: Row) -> bool:
    return row[0].startswith("#") and row[0] != "#"  # a lone # heads a column of row numbers


def _is_data(row: Row) -> bool:
    """Whether a row holds a mark that cannot be a heading, as MODEL (M-ODEL) can."""
    return any(_is_mark(cell) and not cell.isalpha() for cell in row)


def _add_sheet(fleet: Fleet, path: Path, head: list[Row], rest: Iterator[Row]) -> None:
    if not head:
        return
    if (
        len(head[0]) > 1
        and all(re.fullmatch("[0-9A-Fa-f]{6}", row[0]) for row in head)
        and not _is_list(head)
    ):
        _add_rows(
            fleet,
            chain(head, rest),
            1,
            {i: name for i, name in TAR1090.items() if i < len(head[0])},
        )
        return
    found = _named_header(head) or _guessed_header(head)
    if found is None:
        return
    start, column, header = found
    rows: Iterable[Row] = chain(head[start:], rest)
    keys = [column_key(name) for name in header]
    if "nnumber" in keys and "modescodehex" in keys:
        kept = {keys.index(name): ours for name, ours in FAA.items() if name in keys}
        if "mfrmdlcode" in keys:
            rows = _with_faa_types(rows, keys.index("mfrmdlcode"), path)
    elif "icao24" in keys and "typecode" in keys and "manufacturername" in keys:
        kept = {keys.index(name): ours for name, ours in OPENSKY.items() if name in keys}
    elif not header and _is_list(head[start:]):
        fleet.extend(
            (), ((mark, ()) for row in rows for cell in row for mark in _split_marks(cell))
        )
        return
    else:
        kept = _own_columns(header, max(map(len, head[start:]), default=0))
        kept.pop(column, None)
    _add_rows(fleet, rows, column, kept, "N" if header and keys[column] == "nnumber" else "")


def _named_header(head: list[Row]) -> tuple[int, int, Row] | None:
    """The first data row, the marks' column and the header, where a heading names that column."""
    for index, row in enumerate(head):
        named = [i for i, name in enumerate(row) if MARK_HEADING.fullmatch(column_key(name))]
        following = head[index + 1 : index + 2]
        title = sum(map(bool, row)) == 1 and any(
            sum(map(bool, below)) > 1 and not _is_data(below) for below in following
        )
        if named and not title and not _is_data(row):
            counts = _marks_by_column(head[index + 1 :])
            return index + 1, max(named, key=lambda column: counts[column]), row
    return None


def _guessed_header(head: list[Row]) -> tuple[int, int, Row] | None:
    """As `_named_header`, from what the cells hold. The header is empty if there is none."""
    counts = _marks_by_column(head).most_common(2)
    if not counts:
        return None
    column = counts[0][0]
    start = next(
        i for i, row in enumerate(head) if column < len(row) and _split_marks(row[column], True)
    )
    above = head[start - 1] if start and not _is_comment(head[start - 1]) else []
    header = above if sum(map(bool, above)) > 1 and column < len(above) else []
    if len(counts) > 1 and counts[1][1] == counts[0][1] and (header or not _is_list(head[start:])):
        first, second = sorted(index + 1 for index, _ in counts)
        raise TableError(
            f"columns {first} and {second} both hold registrations: "
            "head the right one 'registration'"
        )
    return start, column, header


def _marks_by_column(rows: list[Row]) -> Counter[int]:
    return Counter(i for row in rows for i, cell in enumerate(row) if _split_marks(cell, True))


def _split_marks(cell: str, strict: bool = False) -> list[str]:
    """The marks in a cell of a plain list, which may hold several, or a remark after one."""
    cell = cell.partition("#")[0].strip()
    words = cell.split()
    if len(words) > 1 and not _is_mark(cell):
        marks = [word for word in words if _is_mark(word) and not word.isalpha()]
        return marks if marks or strict else [cell]
    return [cell] if cell and (not strict or _is_mark(cell)) else []


def _is_list(rows: Sequence[Row]) -> bool:
    """Whether the rows are just marks, one or several a line, rather than a table."""
    rows = [row for row in rows if not _is_comment(row)]
    cells = [cell for row in rows for cell in row if cell]
    return len(cells) == len(rows) or all(_split_marks(cell, True) for cell in cells)


def _own_columns(header: Row, width: int) -> dict[int, str]:
    """Headings in lower case, each different. plane-alert's begin with $ or #."""
    names: dict[int, str] = {}
    for index in range(len(header) or width):
        name = (
            " ".join(header[index].lstrip("$#").lower().split())
            if header
            else f"column {index + 1}"
        )
        if header and header[index] == "$ICAO":
            name = "icao24"
        if name:
            names[index] = f"{name} {index + 1}" if name in names.values() else name
    return names


def _add_rows(
    fleet: Fleet, rows: Iterable[Row], column: int, kept: dict[int, str], prefix: str = ""
) -> None:
    width = max([column, *kept]) + 1
    values = itemgetter(*kept, column, column)  # always a tuple

    def pairs() -> Iterator[tuple[str, Iterable[str]]]:
        for row in rows:
            if len(row) < width:
                row += [""] * width
            mark = row[column]
            if prefix and mark.lstrip()[:1].isdigit() and "-" not in mark:
                mark = prefix + mark.lstrip()
            yield mark, values(row)[:-2]

    fleet.extend(kept.values(), pairs())


def _with_faa_types(rows: Iterable[Row], column: int, path: Path) -> Iterator[Row]:
    """Replace the FAA's model codes by names, from the file that comes with the register."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            files = [
                path for name in archive.namelist() if Path(name).name.lower() == FAA_TYPES.lower()
            ]
    else:
        files = [file for file in path.parent.iterdir() if file.name.lower() == FAA_TYPES.lower()]
    types = {
        row[0].strip(): f"{row[1].strip()} {row[2].strip()}"
        for file in files
        for row in tables.sheets(file, FAA_TYPES)[0]
        if len(row) > 2
    }
    for row in rows:
        if column < len(row):
            row[column] = types.get(row[column].strip(), "")
        yield row
