"""`marksight read`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marksight import folders
from marksight.cli import form_reports, options
from marksight.cli.reports import Format, Report
from marksight.cli.terminal import complain, with_progress
from marksight.errors import PictureError, describe
from marksight.parallel import ordered_map
from marksight.results import Result

if TYPE_CHECKING:
    from marksight.pages import Page
    from marksight.pictures import Source

STANDARD_INPUT = "-"
MAX_STEM = 50  # characters of a drawing's name, so that it fits any file system


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.reader
@click.option(
    "--fields",
    type=Path,
    metavar="FILE",
    help="Read forms: a table of their regions' names and kinds.",
)
@options.threads
@options.output
def read(
    paths: Sequence[str],
    fields: Path | None,
    threads: int | None,
    form: Format,
    draw: Path | None,
    **choices: Any,
) -> None:
    """Read the marks in pictures, PDF files and folders. PATH - is standard input."""
    if fields:
        problems = _read_forms(paths, fields, threads, form, draw, choices)
    else:
        problems = _read_marks(paths, threads, form, draw, choices)
    if sum(problems):
        raise SystemExit(1)


def _read_marks(
    paths: Sequence[str],
    threads: int | None,
    form: Format,
    draw: Path | None,
    choices: dict[str, Any],
) -> Iterator[bool]:
    """Yields whether each picture failed."""
    reader = options.make_reader(choices)
    name_drawing = _DrawingNames()
    jobs = ((page, name_drawing(page) if draw else "") for page in _pages(paths, reader.documents))
    if draw:
        draw.mkdir(parents=True, exist_ok=True)

    def work(job: tuple["Page", str]) -> Result:
        page, drawing = job
        result = reader.result(*page)
        return _save_drawing(page, result, draw / drawing) if draw and not result.error else result

    columns = reader.fleet.columns if reader.fleet is not None else None
    report = Report(form, columns, any(kind.name != "aircraft" for kind in reader.kinds))
    _print(report.header())
    for result in ordered_map(work, jobs, threads):
        _print(report.lines(result))
        if remark := result.error or result.note:
            complain(f"{result.place}: {remark}")
        yield bool(result.error)


def _read_forms(
    paths: Sequence[str],
    fields: Path,
    threads: int | None,
    form: Format,
    draw: Path | None,
    choices: dict[str, Any],
) -> Iterator[bool]:
    from marksight.forms import FormReader

    if draw or choices.pop("crop") or tuple(choices.pop("kind")) != ("aircraft",):
        raise click.UsageError(
            "--fields gives the kinds and regions: leave out --kind, --crop and --draw"
        )
    reader = FormReader(fields, **choices)
    _print(form_reports.header(form, [field.name for field in reader.fields]))
    for filled in reader.forms(_pages(paths, folders.DOCUMENTS), threads):
        _print([form_reports.line(form, filled)])
        if filled.error or filled.missing:
            remark = filled.error or f"nothing found for {', '.join(filled.missing)}"
            complain(f"{Result(filled.source, page=filled.page).place}: {remark}")
        yield bool(filled.error)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, flush=True)


def _pages(paths: Sequence[str], also: tuple[str, ...]) -> Iterator["Page"]:
    from marksight import pages

    inputs = list(_inputs(paths, also))
    return pages.split(with_progress(inputs, len(inputs)))


def _inputs(
    paths: Sequence[str], also: tuple[str, ...]
) -> Iterator[tuple[str, "Source | PictureError"]]:
    from marksight.pictures import drain

    for path in paths:
        if path == STANDARD_INPUT:
            try:
                yield path, drain(sys.stdin.buffer)
            except PictureError as error:
                yield path, error
        elif found := list(folders.expand([path], also)):
            yield from found
        else:
            complain(f"{path}: no pictures in this folder")


class _DrawingNames:
    """Names that differ from each other, and from any picture's own, in whatever folder."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = {}

    def __call__(self, page: "Page") -> str:
        stem = "stdin" if page.name == STANDARD_INPUT else Path(page.name).stem[:MAX_STEM]
        name = stem = f"{stem}-page-{page.number}" if (page.number or 1) > 1 else stem
        while name.casefold() in self._taken:
            name = f"{stem}-{next(self._numbers.setdefault(stem, count(2)))}"
        self._taken.add(name.casefold())
        return name + folders.DRAWING


def _save_drawing(page: "Page", result: Result, file: Path) -> Result:
    from marksight import drawing

    try:
        picture = page.load("RGB")
        drawing.draw_marks(picture, result.marks)
        picture.save(file, quality=90)
    except (OSError, PictureError) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        return replace(result, error=f"cannot save {file}: {cause}")
    return result
