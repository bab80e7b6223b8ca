"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from marksight.cli.reports import Format

Kind = Annotated[str, Option("--kind", help="The kind of mark: aircraft.")]
Engine = Annotated[str, Option("--engine", help="The engine that reads: neural.")]
Fleet = Annotated[
    Path | None,
    Option(
        "--fleet", metavar="FILE", help="Expected marks: a list, CSV, workbook or registry file."
    ),
]
Model = Annotated[
    Path | None, Option("--model", metavar="DIR", help="A model made by `marksight train`.")
]
Crop = Annotated[bool, Option("--crop", help="Each picture holds one mark and little else.")]
Threads = Annotated[
    int | None,
    Option("--threads", min=1, max=1024, metavar="N", help="Cores to use.", show_default="all"),
]
Where = Annotated[
    list[str] | None,
    Option("--where", metavar="COLUMN=VALUE", help="Use only such rows. May be repeated."),
]
Output = Annotated[
    Format, Option("--format", case_sensitive=False, help="The form of the results.")
]
Draw = Annotated[
    Path | None,
    Option("--draw", metavar="DIR", help="Save each picture there with its marks drawn on."),
]
