"""`marksight explain`."""

from pathlib import Path
from typing import Any

import click

from marksight.cli import options
from marksight.cli.terminal import complain
from marksight.errors import PictureError


@click.command()
@click.argument("picture", type=Path)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page, if not NAME.explained.html here.",
)
@options.reader
def explain(picture: Path, out: Path | None, **choices: Any) -> None:
    """Write one HTML page that shows how a picture was read, stage by stage."""
    from marksight.explaining import page

    out = out or Path(f"{picture.stem}.explained.html")
    if out.exists() and out.is_file() and out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"{out} exists and is not a web page: choose another --out")
    try:
        html = page.explain(options.make_reader(choices), picture, picture.name)
    except PictureError as error:
        complain(f"{picture}: {error}")
        raise SystemExit(1) from None
    out.write_text(html, encoding="utf-8", errors="backslashreplace")
    click.echo(out)
