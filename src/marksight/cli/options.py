"""Options that several commands share."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from marksight.cli.reports import Format

if TYPE_CHECKING:
    from marksight.reader import Reader

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


kind = click.option("--kind", default="aircraft", help="The kind of mark.")
threads = click.option(
    "--threads", type=click.IntRange(1, 1024), metavar="N", help="Cores to use, if not all."
)
where = click.option(
    "--where", metavar="COLUMN=VALUE", multiple=True, help="Use only such rows. May be repeated."
)
output = _together(
    click.option(
        "--format",
        "form",
        type=click.Choice(Format, case_sensitive=False),
        default="table",
        help="The form of the results.",
    ),
    click.option(
        "--draw", type=Path, metavar="DIR", help="Save each picture there with its marks drawn on."
    ),
)
# Each is named as the argument of `Reader` that it sets.
reader = _together(
    kind,
    click.option("--engine", default="neural", help="The engine that reads."),
    click.option(
        "--fleet",
        type=Path,
        metavar="FILE",
        help="Expected marks: a list, CSV, workbook or registry file.",
    ),
    click.option("--model", type=Path, metavar="DIR", help="A model made by `marksight train`."),
    click.option("--crop", is_flag=True, help="Each picture holds one mark and little else."),
)


def make_reader(choices: Mapping[str, Any]) -> "Reader":
    """A reader from the values of the `reader` options."""
    from marksight.reader import Reader

    return Reader(**choices)
