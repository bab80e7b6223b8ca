"""Measure watching on scenes of cut-out aircraft and vehicles, and on real footage.

    python benchmarks/scenes draw DATA FOOTAGE BOXES
    python benchmarks/scenes score
    python benchmarks/scenes real DATA FOOTAGE

DATA holds aircraft/, backgrounds/ and footage/. FOOTAGE holds the whole real sequences. BOXES is
the teacher's table for the photos and backgrounds. Tune on `--set fit`, and report
`measure`. Drawing needs the `train` extra; scoring runs with any release on PYTHONPATH.
"""

import argparse
import json
import os
import zlib
from collections import Counter
from dataclasses import asdict
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_THREAD_LIMIT"] = "1"

from scoring import Truth, is_exact, judge, real_sequences, watch

from marksight import Reader

COLUMNS = {
    "scenes": "scenes",
    "aircraft": "movements",
    "once": "of them with exactly one event",
    "lost": "with no event and no alert",
    "astray": "with a wrong direction",
    "marked": "with a legible mark",
    "right": "of those, accepted once and right",
    "wrong": "movements accepted with a wrong mark",
    "occasions": "vehicles, weather and moves of the camera",
    "false": "events for those",
    "billed": "accepted ones",
    "parked": "parked aircraft with a legible mark",
    "known": "of them accepted once, as parked",
    "misparked": "accepted as parked, but not parked or with a wrong mark",
}
FAULTS = ("lost", "astray", "wrong", "false", "misparked")
PAIRS = (("aircraft", "once"), ("marked", "right"), ("parked", "known"))


def draw(given: argparse.Namespace, folder: Path) -> None:
    """Scenes that are there already are kept."""
    import cv2
    import numpy as np
    from cases import CASES, Stage, legible
    from cutouts import Stock
    from filming import film

    cv2.setNumThreads(1)
    folder.mkdir(parents=True, exist_ok=True)
    stock = Stock(given.set, given.data, given.footage, given.boxes, folder)
    listed = (given.data / "aircraft" / "fleet.csv").read_text().splitlines()[1:]
    marks = {line.split(",")[0] for line in listed} | {one.text for one in stock.aircraft}
    (folder / "fleet.txt").write_text("\n".join(sorted(filter(None, marks))))
    for case, count in CASES.items():
        name = case.__name__
        if given.cases and name not in given.cases:
            continue
        for number in range(given.rounds * (count or 2 * len(legible(stock)))):
            if not (file := folder / f"{name}-{number:04}.json").exists():
                rng = np.random.default_rng([zlib.crc32(f"{given.set} {name}".encode()), number])
                scene = case(stage := Stage(stock, number, rng))
                stage.truth.source = film(scene, rng, file.with_suffix("")).name
                stage.truth.seconds = float(scene.times[-1])
                file.write_text(json.dumps(asdict(stage.truth)))
        print(f"{name}: {' '.join(case.__doc__.split())}", flush=True)


def score(given: argparse.Namespace, folder: Path) -> None:
    cases: dict[str, list[Path]] = {}
    for file in sorted(folder.glob("*.json")):
        cases.setdefault(file.stem.partition("-")[0], []).append(file)
    if "passes" in cases:
        cases["listed"] = cases["passes"]  # the same, with a fleet list
    if not cases or not set(given.cases) <= set(cases):
        raise SystemExit(f"draw the scenes first: {folder} has {', '.join(cases) or 'none'}")
    reader, rows = Reader(model=given.model), {}
    print(f"{'':12}" + "".join(f"{name:>10}" for name in (*COLUMNS, "speed")))
    for name in given.cases or cases:
        rows[name] = row = Counter()
        for file in cases[name][: given.first]:
            truth = Truth.load(file)
            fleet = folder / "fleet.txt" if name == "listed" else None
            tally = judge(truth, outcome := watch(folder / truth.source, reader, fleet))
            row.update(tally, seconds=truth.seconds, processor=outcome.processor)
            faulty = any(tally[f] for f in FAULTS) or any(tally[a] > tally[b] for a, b in PAIRS)
            if given.verbose and faulty:
                moves = [
                    f"{a.text} {a.direction} {a.start:.0f}-{a.end:.0f}" for a in truth.movements
                ]
                wanted = moves + [f"{aircraft.text} parked" for aircraft in truth.parked]
                print(f"  {truth.source}: wanted {'; '.join(wanted) or 'nothing'}, got {outcome}")
        cells = "".join(f"{row[column]:>10}" for column in COLUMNS)
        print(f"{name:12}{cells}{row['seconds'] / row['processor']:>9.1f}x", flush=True)
    summarise(rows)


def summarise(rows: dict[str, Counter[str]]) -> None:
    def share(tally: Counter[str], part: str, whole: str) -> str:
        return f"{tally[part]} of {tally[whole]} ({tally[part] / max(tally[whole], 1):.1%})"

    total = sum((row for name, row in rows.items() if name != "listed"), Counter())
    print(f"\nAircraft with exactly one event: {share(total, 'once', 'aircraft')}")
    print(f"Lost without an alert: {total['lost']}")
    print(f"Events for other occasions: {share(total, 'false', 'occasions')}", end="")
    print(f", {total['billed']} accepted")
    print(f"Parked aircraft accepted: {share(total, 'known', 'parked')}")
    titles = {"passes": "Passes", "listed": "Passes with a fleet list"}
    for title, row in (*((titles[n], rows[n]) for n in titles if n in rows), ("All", total)):
        print(f"{title}: right {share(row, 'right', 'marked')}", end="")
        print(f", wrong {share(row, 'wrong', 'aircraft')}")
    if busy := rows.get("busy"):
        print(f"Busy 1080p: {busy['seconds'] / busy['processor']:.1f}x real time on one core")


def real(given: argparse.Namespace, _folder: Path) -> None:
    reader, exact = Reader(model=given.model), []
    for source, marks in real_sequences(given.data, given.footage).items():
        exact.append(is_exact(marks, outcome := watch(source, reader)))
        verdict = "exact" if exact[-1] else f"{len(outcome.moving)} for {len(marks)} movements"
        print(f"{source}: {verdict}: {outcome}", flush=True)
    print(f"Real sequences with exactly their movements: {sum(exact)} of {len(exact)}")


def main() -> None:
    plain = argparse.RawDescriptionHelpFormatter
    legend = "\n".join(f"{name:11}{meaning}" for name, meaning in COLUMNS.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=legend, formatter_class=plain)
    commands = parser.add_subparsers(required=True)
    for run, paths in ((draw, "data footage boxes"), (score, ""), (real, "data footage")):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        for name in paths.split():
            command.add_argument(name, type=Path)
        command.add_argument("--set", choices=("fit", "measure"), default="measure")
        command.add_argument("--cache", type=Path, default=Path("dist", "cache", "scenes"))
        if run is not real:
            command.add_argument("--cases", nargs="+", default=[], help="only these kinds of scene")
        if run is draw:
            command.add_argument("--rounds", type=int, default=1, help="times as many scenes")
        else:
            command.add_argument("--model", type=Path, help="a trained model's folder")
        if run is score:
            command.add_argument("--first", type=int, help="only so many scenes of each kind")
            command.add_argument("--verbose", "-v", action="store_true", help="list each fault")
    given = parser.parse_args()
    given.run(given, given.cache / given.set)


if __name__ == "__main__":
    main()
