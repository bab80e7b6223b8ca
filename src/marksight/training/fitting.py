"""Fit one network for a given time or number of steps, with checkpoints to resume from."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from marksight.io.atomic import replacing
from marksight.training.networks import Network
from marksight.training.optimiser import Muon
from marksight.training.replay import Replay

Batch = Any  # whatever the network's `loss` takes; it has `inputs`
Batches = Callable[[np.random.Generator], Iterator[Batch]]

WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 50
DECAY_SHARE = 0.75  # of the run, at its end, over which the learning rate falls to nothing
CHECKPOINT_SECONDS = 60
MAX_GRADIENT = 5.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Budget:
    """How long a run is. One that counts `steps`, and not the clock, repeats with its seed."""

    seconds: float
    steps: int | None = None

    def share(self, seconds: float, steps: int) -> float:
        return steps / self.steps if self.steps else seconds / self.seconds


class _Stream(IterableDataset[Batch]):
    def __init__(self, batches: Batches, seed: list[int]) -> None:
        self.batches, self.seed = batches, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.batches(np.random.default_rng([*self.seed, worker.id if worker else 0]))


def pick_device() -> torch.device:
    """The GPU, if there is one. Apple's have no CTC loss."""
    device = torch.accelerator.current_accelerator(check_available=True)
    return device if device and device.type != "mps" else torch.device("cpu")


def prepare(threads: int, seed: int) -> int:
    """Set this process up to train on so many threads. Returns how many of them should be workers
    that draw samples: most, if a GPU does the learning."""
    workers = threads // 3 if pick_device().type == "cpu" else threads - 1
    torch.set_num_threads(threads - workers)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    cv2.setNumThreads(1)
    return workers


def saved_outputs(checkpoint: Path) -> int:
    """How many outputs the network in a checkpoint has."""
    return len(torch.load(checkpoint, map_location="cpu")["network"]["head.bias"])


def fit(
    network: Network,
    batches: Batches,
    checkpoint: Path,
    budget: Budget,
    *,
    rate: float,
    size: int | None = None,
    until: float = 1.0,
    seed: int = 0,
    workers: int = 0,
) -> int:
    """Train until the share `until` of `budget` is spent, counting what `checkpoint` records.

    `workers` processes draw the batches; with none, this one does. Earlier samples fill each batch
    up to `size`. Returns the samples seen.
    """
    saved = torch.load(checkpoint, map_location="cpu") if checkpoint.exists() else None
    if saved:
        network.load_state_dict(saved["network"])
    device = pick_device()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    kernels = [p for p in network.body.parameters() if p.ndim == 4]
    rest = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    optimisers = [
        Muon(kernels, WEIGHT_DECAY),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01),
    ]
    spent, steps, samples = 0.0, 0, 0
    if saved:
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        spent, steps, samples = saved["seconds"], saved["steps"], saved["samples"]
    if (share := budget.share(spent, steps)) >= until:
        return samples

    network.train()
    torch.manual_seed(seed + steps)
    replay = Replay(size, device, np.random.default_rng([seed, steps])) if size else None
    losses: list[torch.Tensor] = []
    start, saved_at = time.monotonic() - spent, spent
    for fresh in DataLoader(_Stream(batches, [seed, steps]), batch_size=None, num_workers=workers):
        batch = replay(fresh) if replay else fresh
        steps, samples = steps + 1, samples + len(batch.inputs)
        network.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            loss = network.loss(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
        pace = min(steps / WARM_UP_STEPS, (1 - share) / DECAY_SHARE, 1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        losses.append(loss.detach())
        spent = time.monotonic() - start
        share = budget.share(spent, steps)
        done = share >= until
        if done or spent - saved_at > CHECKPOINT_SECONDS:
            state = {
                "network": network.state_dict(),
                "optimisers": [optimiser.state_dict() for optimiser in optimisers],
                "seconds": spent,
                "steps": steps,
                "samples": samples,
            }
            with replacing(checkpoint) as temporary, temporary.open("wb") as file:
                torch.save(state, file)
            log.info(
                "%s: %.0f%%, %d samples, loss %.3f",
                checkpoint.stem,
                100 * share,
                samples,
                torch.stack(losses).mean(),
            )
            losses, saved_at = [], spent
        if done:
            break
    return samples
