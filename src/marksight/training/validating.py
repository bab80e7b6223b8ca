"""Judge each stage of a run on the pictures that were kept aside, and keep the best."""

import logging
import math
import shutil
from pathlib import Path

from marksight.evaluation.scoring import Outcome, figures
from marksight.io.atomic import write_text
from marksight.reader import Reader
from marksight.training.plan import Plan

WRONG_COST = 3  # right marks that one wrong one outweighs
NETWORKS = ("reader.*", "detector.*")

log = logging.getLogger(__name__)


def merit(plan: Plan, model: Path, name: str) -> int:
    reader = Reader(plan.kind, model=model, crop=plan.crop)
    shares = figures([Outcome(each, reader.result("", each.file)) for each in plan.aside])
    told = ", ".join(f"{key} {share}" for key, share in shares.items() if share.of)
    log.info("%s, on the pictures kept aside: %s", name, told)
    return shares["right"].count - WRONG_COST * (shares["wrong"].count + shares["phantom"].count)


def keep_if_best(plan: Plan, share: float) -> None:
    """Of the networks in `plan.out`. A later stage wins unless it is clearly worse."""
    own, best = merit(plan, plan.out, f"after {share:.0%} of the run"), plan.checkpoints / "best"
    record = best / "merit"
    noise = math.sqrt(len(plan.aside)) / 2
    if not record.exists() or own >= int(record.read_bytes()) - noise:
        best.mkdir(exist_ok=True)
        _copy(plan.out, best)
        write_text(record, str(own))


def restore_best(plan: Plan) -> None:
    _copy(plan.checkpoints / "best", plan.out)


def _copy(source: Path, target: Path) -> None:
    for file in (file for pattern in NETWORKS for file in source.glob(pattern)):
        shutil.copyfile(file, target / file.name)
