"""`marksight reproduce`."""

from pathlib import Path

import click

from marksight.cli import options
from marksight.cli.terminal import progress_bar


@click.group()
def reproduce() -> None:
    """Repeat a paper's experiment."""


@reproduce.command()
@click.option(
    "--out",
    type=Path,
    metavar="DIR",
    default="zoning-reproduction",
    help="Where the tables and plots go.",
)
@options.data
@options.where
@click.option("--runs", type=click.IntRange(2, 1000), default=100, help="Runs of each scheme.")
@click.option("--generations", type=click.IntRange(1, 100_000), default=1000)
@options.threads
@options.seed
def zoning(
    out: Path,
    data: Path | None,
    where: tuple[str, ...],
    runs: int,
    generations: int,
    threads: int | None,
    seed: int,
) -> None:
    """Berlanga et al. (2004): evolve the metric, then identify marks against a closed list.

    The marks are synthetic unless --data gives photos.
    """
    from marksight.kinds.aircraft import aircraft
    from marksight.labels import load_labels
    from marksight.tuning import experiment, report

    options.check_where(where, data)
    examples = load_labels(data, aircraft(), where) if data else None
    out.mkdir(parents=True, exist_ok=True)
    marks = experiment.gather_marks(examples, seed, threads)
    design = experiment.Design(runs, generations, seed, threads)
    with progress_bar(design.total_generations) as advance:
        evolved = design.evolve(advance)
    click.echo(report.write(evolved, marks, out))
    click.echo(f"Wrote report.md, figure-6.png and figure-8.png to {out}", err=True)
