"""`marksight train`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from marksight.cli import options
from marksight.errors import MarksightError
from marksight.parallel import cores


def train(
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Where the model goes. An unfinished run there resumes."),
    ],
    labels: Annotated[
        Path | None, typer.Argument(help="A table with the columns file and text.")
    ] = None,
    where: options.Where = None,
    minutes: Annotated[float, typer.Option(min=0.01, help="How long to train.")] = 10,
    base: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The model to fine-tune.", show_default="the shipped one"),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from random weights.")
    ] = False,
    backgrounds: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, help="Photos without marks to paint on. May be repeated."
        ),
    ] = None,
    fonts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="More fonts. May be repeated."
        ),
    ] = None,
    kind: options.Kind = "aircraft",
    threads: options.Threads = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds every random draw.")] = 0,
) -> None:
    """Fine-tune the neural engine on your own labelled pictures, or train it anew."""
    if not all(map(find_spec, ("torch", "cv2", "onnx"))):
        raise MarksightError("training needs the 'train' extra: pip install 'marksight[train]'")
    if base and from_scratch:
        raise MarksightError("give --base or --from-scratch, not both")
    from marksight.engines.neural.model import SHIPPED
    from marksight.training import run
    from marksight.training.plan import Plan, choose_examples

    run.log_to_terminal()
    fitted, aside = choose_examples(labels, kind, where or ())
    plan = Plan(
        out=out,
        kind=kind,
        base=None if from_scratch else base or SHIPPED / kind,
        fitted=fitted,
        aside=aside,
        backgrounds=tuple(backgrounds or ()),
        fonts=tuple(fonts or ()),
        minutes=minutes,
        threads=threads or cores(),
        seed=seed,
    )
    run.train(plan)
