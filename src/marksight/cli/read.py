"""`marksight read`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from marksight import folders
from marksight.cli import options
from marksight.cli.reports import Format, Report
from marksight.cli.terminal import complain, with_progress
from marksight.errors import PictureError, describe
from marksight.parallel import ordered_map
from marksight.results import Result

if TYPE_CHECKING:
    from marksight.pictures import Source

STANDARD_INPUT = "-"
MAX_STEM = 50  # characters of a drawing's name, so that it fits any file system


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.reader
@options.threads
@options.output
def read(
    paths: Sequence[str], threads: int | None, form: Format, draw: Path | None, **choices: Any
) -> None:
    """Read the marks in pictures and folders. PATH - is a picture on standard input."""
    reader = options.make_reader(choices)
    inputs = list(_inputs(paths))
    if draw:
        draw.mkdir(parents=True, exist_ok=True)

    def work(job: tuple[tuple[str, "Source | PictureError"], str]) -> Result:
        (name, source), drawing = job
        result = reader.result(name, source)
        if draw and not result.error and not isinstance(source, PictureError):
            return _save_drawing(source, result, draw / drawing)
        return result

    report = Report(form, reader.fleet.columns if reader.fleet is not None else None)
    _print(report.header())
    failed = False
    jobs = zip(inputs, _drawing_names(name for name, _ in inputs), strict=True)
    for result in with_progress(ordered_map(work, jobs, threads), len(inputs)):
        _print(report.lines(result))
        failed |= bool(result.error)
        if remark := result.error or result.note:
            complain(f"{result.source}: {remark}")
    if failed:
        raise SystemExit(1)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, flush=True)


def _inputs(paths: Sequence[str]) -> Iterator[tuple[str, "Source | PictureError"]]:
    from marksight.pictures import drain

    for path in paths:
        if path == STANDARD_INPUT:
            try:
                yield path, drain(sys.stdin.buffer)
            except PictureError as error:
                yield path, error
        elif found := list(folders.expand([path])):
            yield from found
        else:
            complain(f"{path}: no pictures in this folder")


def _drawing_names(sources: Iterable[str]) -> Iterator[str]:
    """Names that differ from each other, and from any picture's own, in whatever folder."""
    taken: set[str] = set()
    numbers: dict[str, Iterator[int]] = {}
    for source in sources:
        name = stem = "stdin" if source == STANDARD_INPUT else Path(source).stem[:MAX_STEM]
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, count(2)))}"
        taken.add(name.casefold())
        yield name + folders.DRAWING


def _save_drawing(source: "Source", result: Result, file: Path) -> Result:
    from marksight import drawing, pictures

    try:
        picture = pictures.load(source, "RGB")
        drawing.draw_marks(picture, result.marks)
        picture.save(file, quality=90)
    except (OSError, PictureError) as error:
        cause = describe(error) if isinstance(error, OSError) else error
        return replace(result, error=f"cannot save {file}: {cause}")
    return result
