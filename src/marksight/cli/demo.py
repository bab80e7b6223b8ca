"""`marksight demo`."""

from pathlib import Path

from marksight.cli import options
from marksight.cli.read import read
from marksight.cli.reports import Format

EXAMPLES = Path(__file__).parents[1] / "examples"


def demo(form: options.Output = Format.TABLE, draw: options.Draw = None) -> None:
    """Read the example pictures that come with marksight."""
    read([str(EXAMPLES)], form=form, draw=draw)
