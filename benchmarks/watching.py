"""Measure `marksight watch` on synthetic footage, which is made once and kept in --cache.

python benchmarks/watching.py DATA MEASURE [--cache DIR] [--split train]

Needs Linux and the `dev` extra; `live` and `crashes` also need MediaMTX, ffmpeg and Mosquitto.
"""

import argparse
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for its servers and small scenes

import watching_accuracy as accuracy
import watching_endurance as endurance
import watching_speed as speed
from pass_sets import PassSets

MEASURES = (
    accuracy.passes, accuracy.shutter, accuracy.struts, accuracy.frames, accuracy.parked,
    accuracy.empty, accuracy.aiming, speed.speed, speed.live, speed.log,
    endurance.memory, endurance.crashes, endurance.disk,
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    choices = parser.add_subparsers(required=True)
    for measure in MEASURES:
        choice = choices.add_parser(measure.__name__, help=measure.__doc__)
        choice.add_argument("--cache", type=Path, default=Path("dist", "footage"))
        choice.add_argument("--split", default="test")
        choice.set_defaults(measure=measure)
    given = parser.parse_args()
    given.measure(PassSets(given.data, given.cache.resolve(), given.split))


if __name__ == "__main__":
    main()
