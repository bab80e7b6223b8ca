"""A whole training run of the caption recognizer."""

from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from marksight.errors import ModelError
from marksight.kinds.numbers.captions.lexicon import ALPHABET
from marksight.models.folder import CAPTIONS, SHIPPED, Model
from marksight.models.tensors import PRINT_FRAMES
from marksight.training import run
from marksight.training.captions.letters import LetterFonts
from marksight.training.captions.strips import CaptionStrips
from marksight.training.export import export, load_weights
from marksight.training.fitting import Budget, fit, prepare
from marksight.training.networks import Recognizer
from marksight.training.plan import Plan
from marksight.training.synthesis.print.fonts import PrintFontSet

CHANNELS = (48, 80, 144)


def caption_network() -> Recognizer:
    return Recognizer(ALPHABET, CHANNELS, PRINT_FRAMES)


def train_captions(plan: Plan) -> None:
    """Write the base model, or the shipped one, to `plan.out` with a new caption recognizer."""
    base = Model.load(plan.base or SHIPPED / plan.kind)
    if base.kind != plan.kind:
        raise ModelError(f"{base.folder} reads {base.kind}, and needs no captions")
    workers = prepare(plan.threads, plan.seed)
    network = caption_network()
    if plan.base:
        load_weights(network, base.captions.with_suffix(".npz"))
    with run.exclusively(plan):
        sampler = CaptionStrips(LetterFonts(PrintFontSet(plan.fonts)))
        size, fresh = run.batch_sizes("reader")
        fit(
            network,
            partial(sampler.batches, fresh),
            plan.checkpoints / f"{CAPTIONS}.pt",
            Budget(60 * plan.minutes, plan.steps),
            rate=run.FINE_TUNING_RATE if plan.base else run.SCRATCH_RATE,
            size=size,
            seed=plan.seed,
            workers=workers,
        )
        base.copy_to(plan.out, without=CAPTIONS)
        export_captions(network, sampler, plan.out, plan.seed)


def export_captions(network: Recognizer, sampler: CaptionStrips, folder: Path, seed: int) -> None:
    batches = sampler.batches(run.BATCHES["reader"][1], np.random.default_rng(seed))
    ranges = (batch.inputs for batch in islice(batches, run.RANGE_BATCHES))
    export(network, ranges, folder / f"{CAPTIONS}.onnx")
