"""`marksight demo`."""

from pathlib import Path

import click

from marksight.cli import options
from marksight.cli.read import read
from marksight.cli.reports import Format

EXAMPLES = Path(__file__).parents[1] / "examples"


@click.command()
@options.output
@click.pass_context
def demo(context: click.Context, form: Format, draw: Path | None) -> None:
    """Read the example pictures that come with marksight."""
    context.invoke(read, paths=[str(EXAMPLES)], form=form, draw=draw)
