"""`marksight tag`."""

from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from marksight import extras
from marksight.cli import options
from marksight.cli.terminal import complain, printable, with_progress


@click.command()
@click.argument(
    "paths",
    metavar="FOLDER...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "--fleet", type=Path, metavar="FILE", help="Expected marks, with their type and operator."
)
@click.option(
    "--sidecar-style",
    type=click.Choice(["darktable", "digikam", "immich", "lightroom"], case_sensitive=False),
    default="darktable",
    help="New sidecars are named IMG_1.xmp for lightroom, and IMG_1.CR3.xmp for the others.",
)
@click.option(
    "--embed", is_flag=True, help="Write into JPEG, TIFF, PNG, HEIC and DNG files, with ExifTool."
)
@click.option("--dry-run", is_flag=True, help="Show the plan, and change nothing.")
@click.option("--undo", is_flag=True, help="Remove all that tagging added.")
@click.option("--model", type=Path, metavar="DIR", help="A model made by `marksight train`.")
@options.effort
@options.threads
def tag(
    paths: tuple[Path, ...],
    fleet: Path | None,
    sidecar_style: str,
    embed: bool,
    dry_run: bool,
    undo: bool,
    model: Path | None,
    effort: str,
    threads: int | None,
) -> None:
    """Write aircraft registrations into a photo library as keywords."""
    extras.require("tag", "tagging", "lxml")
    from marksight.reader import Reader
    from marksight.tagging.keywords import REVIEW
    from marksight.tagging.sidecars import Style
    from marksight.tagging.tagger import Library

    style = Style.LIGHTROOM if sidecar_style == Style.LIGHTROOM else Style.DARKTABLE
    counts = Counter[str]()
    with closing(Library(paths, dry_run)) as library:
        changes = (
            library.undo()
            if undo
            else library.tag(Reader(fleet=fleet, model=model, effort=effort), style, embed, threads)
        )
        for change in with_progress(changes, len(library)):
            if change.error:
                complain(f"{change.photo}: {change.error}")
                counts["failed"] += 1
            elif change.files:
                where = ", ".join(file.name for file in change.files)
                sign = "-" if undo else "+"
                print(
                    printable(
                        f"{change.photo}: {'  '.join(sign + k for k in change.keywords)}  ({where})"
                    ),
                    flush=True,
                )
                counts[
                    "untagged" if undo else "to review" if REVIEW in change.keywords else "tagged"
                ] += 1
            else:
                counts["left as they are" if change.skipped else "without a mark"] += 1
    summary = ", ".join(f"{count} {what}" for what, count in counts.most_common())
    complain(f"{summary or 'no photos found'}{'; a dry run changes nothing' * dry_run}")
    if counts["failed"]:
        raise SystemExit(1)
