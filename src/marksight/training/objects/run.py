"""A whole training run of the object detector and the classifier."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.torch

from marksight.errors import ModelError, PictureError, TableError
from marksight.io import pictures
from marksight.models.folder import CLASSIFIER, OBJECTS, Model
from marksight.parallel.mapping import ordered_map
from marksight.training.export import load_weights
from marksight.training.fitting import Budget, fit, pick_device, prepare
from marksight.training.objects.classifying import fit_classifier
from marksight.training.objects.close_ups import close_ups
from marksight.training.objects.export import export, export_blank_classifier
from marksight.training.objects.labels import Row, cleaned, load_rows
from marksight.training.objects.network import ObjectNetwork
from marksight.training.objects.photos import Photo, cut_out
from marksight.training.objects.scenes import SceneSampler, Sprite
from marksight.training.plan import Plan
from marksight.training.run import exclusively

SIDE = 512  # pixels; photos are kept in memory at this size, at most
BACKBONE_RATE, FINE_TUNING_RATE = 3e-3, 5e-4
CLOSE_UPS_A_MINUTE, MAX_CLOSE_UPS = 600, 24_000  # they add about a tenth to the time
GPU_BATCH = 96  # pictures, of which about 14 are new

log = logging.getLogger(__name__)


def train_objects(plan: Plan, table: Path, backbone: Path | None) -> None:
    """Write the base model to `plan.out`, with a detector and a classifier that have learnt from
    the boxes in `table`. They start from the base's, or from a `backbone` of ImageNet weights."""
    assert plan.base
    base, rows = Model.load(plan.base), load_rows(table)
    if base.kind != "aircraft":
        raise ModelError(f"{base.folder} reads {base.kind}, and needs no object detector")
    workers = prepare(plan.threads, plan.seed)
    network = _network(base, backbone)
    with exclusively(plan):
        sampler = SceneSampler(*_samples(rows, plan.threads))
        fit(
            network,
            sampler.batches,
            plan.checkpoints / f"{OBJECTS}.pt",
            Budget(60 * plan.minutes, plan.steps),
            rate=BACKBONE_RATE if backbone else FINE_TUNING_RATE,
            size=None if pick_device().type == "cpu" else GPU_BATCH,
            seed=plan.seed,
            workers=workers,
        )
        base.copy_to(plan.out, without=OBJECTS)
        export(network, plan.out / f"{OBJECTS}.onnx")
        start = base.classifier
        if backbone:
            start = plan.checkpoints / start.name
            export_blank_classifier(safetensors.torch.load_file(backbone), start)
        count = min(math.ceil(plan.steps or CLOSE_UPS_A_MINUTE * plan.minutes), MAX_CLOSE_UPS)
        drawn = close_ups(sampler, np.random.default_rng(plan.seed))
        fit_classifier(start, islice(drawn, count), plan.out / f"{CLASSIFIER}.onnx")


def _network(base: Model, backbone: Path | None) -> ObjectNetwork:
    network = ObjectNetwork()
    if backbone is None:
        load_weights(network, base.objects.with_suffix(".npz"))
        return network
    try:
        network.backbone.adopt(safetensors.torch.load_file(backbone))
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{backbone} holds no weights of timm's mobilenetv3_large_100") from error
    return network


def _samples(rows: Mapping[Path, Sequence[Row]], threads: int) -> tuple[list[Photo], list[Sprite]]:
    def load(file: Path) -> tuple[Photo, list[Sprite]] | None:
        try:
            picture = pictures.load(file, "RGB")
        except PictureError as error:
            log.warning("%s is left out: %s", file, error)
            return None
        picture.thumbnail((SIDE, SIDE))
        sides = np.tile(picture.size, 2)
        placed = [replace(label, box=label.box * sides) for label in cleaned(rows[file])]
        photo = Photo(np.asarray(picture), placed)
        cut = ((label.name, cut_out(photo, label)) for label in photo.labels)
        return photo, [(name, sprite) for name, sprite in cut if sprite is not None]

    loaded = list(filter(None, ordered_map(load, rows, threads)))
    if not loaded:
        raise TableError("no row can be trained on")
    sprites = [sprite for _, own in loaded for sprite in own]
    log.info("%d pictures, and %d things cut out of them", len(loaded), len(sprites))
    return [photo for photo, _ in loaded], sprites
