"""A whole training run: find the labelled marks, fit both networks, export, calibrate."""

import json
import logging
import multiprocessing
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from marksight import __version__
from marksight.errors import MarksightError, PictureError
from marksight.evaluation.labels import Boxed, Example
from marksight.geometry import quads
from marksight.geometry.quads import Points
from marksight.io import atomic, folders, pictures
from marksight.kinds import kind_named
from marksight.lattice.grammar import HIDDEN, OTHER
from marksight.models.calibration import Calibration
from marksight.models.folder import CAPTIONS, CLASSIFIER, DESCRIPTION, OBJECTS, Model
from marksight.models.tensors import BOX_CHANNELS
from marksight.parallel.mapping import ordered_map
from marksight.reader import Reader
from marksight.training import validating
from marksight.training.calibrating import calibrate
from marksight.training.export import export, load_weights
from marksight.training.fitting import Budget, fit, pick_device, prepare, saved_outputs
from marksight.training.plan import Plan
from marksight.training.real_samples import RealSamples
from marksight.training.recipes import RECIPES

Boxes = list[list[tuple[str, Points]]]  # for each fitted picture, then each boxed one

# Shares of the time after which the marks are looked for again, with the better networks.
SCRATCH_STAGES = (0.08, 0.25, 0.5, 1.0)
FINE_TUNING_STAGES = (0.4, 1.0)
SCRATCH_RATE, FINE_TUNING_RATE = 3e-3, 5e-4
BRIEF_MINUTES = 10  # a longer run has the time to settle again, and may move faster
# The samples in a batch, and how many of them are new. A GPU learns far faster than they are drawn.
BATCHES = {"reader": (96, 32), "detector": (32, 11)}
GPU_BATCHES = {"reader": (768, 64), "detector": (256, 32)}
RANGE_BATCHES = 30  # that set the int8 ranges
MAX_DETECTOR_CROPS = 2000
MAX_BACKGROUNDS = 1000

log = logging.getLogger(__name__)


def train(plan: Plan, start_logging: Callable[[], None] | None = None) -> None:
    """`start_logging` is called in each process that the run starts."""
    with exclusively(plan):
        _train(plan, start_logging)


@contextmanager
def exclusively(plan: Plan) -> Iterator[None]:
    """Claim the plan's folder for one run, and remove its checkpoints when that has finished."""
    plan.out.mkdir(parents=True, exist_ok=True)
    with atomic.locked(plan.out):
        if (plan.out / DESCRIPTION).exists() and not plan.checkpoints.is_dir():
            raise MarksightError(
                f"{plan.out} holds a finished model: choose another --out, with --base to build "
                "on it"
            )
        plan.checkpoints.mkdir(exist_ok=True)
        yield
        shutil.rmtree(plan.checkpoints)
    log.info("done: read with --model %s", plan.out)


def _train(plan: Plan, start_logging: Callable[[], None] | None) -> None:
    alphabet = kind_named(plan.kind).alphabet + OTHER + HIDDEN
    base, recipe = Model.load(plan.base) if plan.base else None, RECIPES[plan.kind]
    if base and RECIPES[base.kind].script != recipe.script:
        raise MarksightError(f"{plan.base} reads {base.kind}, and cannot learn {plan.kind}")
    if base and base.kind != plan.kind:  # it lends its weights, but cannot read
        base = None
    model = (
        replace(base, folder=plan.out, alphabet=alphabet)
        if base
        else Model(plan.out, plan.kind, alphabet, recipe.strip, Calibration(), recipe.hints)
    )
    done = _resume(plan)
    if (checkpoint := plan.checkpoints / "detector.pt").exists():  # perhaps an earlier release's
        model = replace(model, hints=saved_outputs(checkpoint) > BOX_CHANNELS)
    log.info(
        "%d pictures to fit, %d kept aside; training on %s",
        len(plan.fitted),
        len(plan.aside),
        pick_device(),
    )

    if base and plan.aside:
        validating.merit(plan, base.folder, "the base")
    stages = FINE_TUNING_STAGES if base else SCRATCH_STAGES
    for share in [share for share in stages[:-1] if share > done] + [stages[-1]]:
        boxes = _find_boxes(plan, model if done else base)
        # A process each: small networks use two cores far better apart than together.
        with ProcessPoolExecutor(
            min(plan.threads, 2), multiprocessing.get_context("spawn"), start_logging
        ) as pool:
            samples = list(pool.map(partial(_fit_stage, plan, model, boxes, share), BATCHES))
        model.save()
        if plan.aside:
            validating.keep_if_best(plan, share)
        (plan.checkpoints / f"{share}.stage").touch()
        done = share

    if plan.aside:
        validating.restore_best(plan)
        reader = Reader(plan.kind, model=plan.out, crop=plan.crop)
        model = replace(model, calibration=calibrate(reader, plan.aside))
        model.save()
    record = {
        "marksight": __version__,
        "fine_tuned": base is not None,
        "minutes": plan.minutes,
        "seed": plan.seed,
        "pictures_fitted": len(plan.fitted),
        "boxes_found": sum(map(len, boxes)),
        "pictures_for_calibration": len(plan.aside),
        "samples": dict(zip(BATCHES, samples, strict=True)),
    }
    atomic.write_text(plan.out / "training.json", json.dumps(record, indent=2) + "\n")
    if base:
        for file in base.folder.iterdir():
            if file.stem in (OBJECTS, CLASSIFIER, CAPTIONS):
                shutil.copyfile(file, plan.out / file.name)


def _resume(plan: Plan) -> float:
    """The share of the run whose stages are finished. Empty files record it, and the plan."""
    own = plan.checkpoints / f"{plan.fingerprint}.plan"
    if any(plan.checkpoints.glob("*.pt")):
        if not own.exists():
            raise MarksightError(
                f"{plan.out} holds an unfinished run with other labels or another base: "
                "repeat its command, or choose another --out"
            )
        log.info("resuming from %s", plan.checkpoints)
    own.touch()
    return max((float(file.stem) for file in plan.checkpoints.glob("*.stage")), default=0.0)


def _find_boxes(plan: Plan, model: Model | None) -> Boxes:
    finder = RECIPES[plan.kind].finder(model) if model else None
    spelling = kind_named(plan.kind).spelling

    def find(example: Example) -> list[tuple[str, Points]]:
        texts = sorted(map(spelling, example.present))
        return finder.find(pictures.load(example.file), texts, plan.crop) if finder else []

    def refine(boxed: Boxed) -> list[tuple[str, Points]]:
        grey = pictures.load(boxed.file)
        boxes = [quads.rectangle(*box) * grey.size for box in boxed.boxes]
        return [("", finder.refine(grey, box) if finder else box) for box in boxes]

    boxes = list(ordered_map(find, plan.fitted, plan.threads))
    if finder:
        lost = [
            e.file.name
            for e, found in zip(plan.fitted, boxes, strict=True)
            if len(dict(found)) < len(e.texts)
        ]
        log.info(
            "found %d boxes; no box yet in %d pictures %s",
            sum(map(len, boxes)),
            len(lost),
            lost[:20] or "",
        )
    return boxes + list(map(refine, plan.boxed))


def _real_samples(plan: Plan, boxes: Boxes, name: str) -> RealSamples:
    real_samples, count = RealSamples(), len(plan.fitted)
    step = count // MAX_DETECTOR_CROPS + 1 if plan.crop and name == "detector" else 1
    for example, found in zip(plan.fitted[::step], boxes[:count:step], strict=True):
        (real_samples.add_crop if plan.crop else real_samples.add)(
            pictures.load(example.file), found
        )
    for boxed, found in zip(plan.boxed, boxes[count:], strict=True):
        real_samples.add(pictures.load(boxed.file), found)
    for file, _ in islice(folders.expand(plan.backgrounds), MAX_BACKGROUNDS):
        try:
            real_samples.add(pictures.load(Path(file)))
        except PictureError as error:
            log.warning("%s is left out: %s", file, error)
    return real_samples


def batch_sizes(name: str) -> tuple[int, int]:
    return (BATCHES if pick_device().type == "cpu" else GPU_BATCHES)[name]


def _fit_stage(plan: Plan, model: Model, boxes: Boxes, share: float, name: str) -> int:
    """Train one network up to `share` of its time and export it. Returns its samples so far."""
    workers = prepare(max(plan.threads // 2, 1), plan.seed)
    recipe = RECIPES[plan.kind]
    network = recipe.network(name, model)
    sampler = recipe.samplers(plan.fonts, _real_samples(plan, boxes, name), model.strip)[name]
    base = Model.load(plan.base) if plan.base else None
    tuning = base is not None and base.kind == plan.kind
    if base:
        load_weights(network, base.folder / f"{name}.npz", tuning, base.alphabet)
    size, fresh = batch_sizes(name)
    batches = partial(sampler.batches, fresh)
    times = {"reader": 1.0, "detector": recipe.detector_time}
    in_turn = sum(times.values()) if plan.threads == 1 else 1
    longer = max(plan.minutes / BRIEF_MINUTES, 1)
    samples = fit(
        network,
        batches,
        plan.checkpoints / f"{name}.pt",
        Budget(60 * plan.minutes * times[name] / in_turn, plan.steps),
        size=size,
        rate=min(FINE_TUNING_RATE * longer**0.5, SCRATCH_RATE) if tuning else SCRATCH_RATE,
        until=share,
        seed=plan.seed,
        workers=workers,
    )
    ranges = islice(batches(np.random.default_rng(plan.seed)), RANGE_BATCHES)
    export(network, (batch.inputs for batch in ranges), plan.out / f"{name}.onnx")
    return samples
