"""The `marksight` command. Each subcommand imports its heavy libraries when it runs."""

import io
import os
import sys
import warnings

import typer

from marksight import __version__
from marksight.cli import demo, evaluate, read, train
from marksight.cli.terminal import complain
from marksight.errors import MarksightError, describe

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("read")(read.read)
app.command("eval")(evaluate.evaluate)
app.command("train")(train.train)
app.command("demo")(demo.demo)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"marksight {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Read aircraft registrations from photos."""


def main() -> None:
    # Work is spread by picture; NumPy's own threads would only break the promise of --threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    warnings.filterwarnings("ignore", module=r"PIL\.")  # odd metadata is no concern of the user's
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="marksight")
    except MarksightError as error:
        complain(str(error))
        sys.exit(2)
    except OSError as error:
        complain(f"{error.filename}: {describe(error)}" if error.filename else describe(error))
        sys.exit(1)
