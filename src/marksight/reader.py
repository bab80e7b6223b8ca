"""The pipeline: picture, locate, read, resolve."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from marksight import folders, pictures, quads
from marksight.engines.engine import Engine, Locator, Sighting
from marksight.engines.neural.detection import Detector
from marksight.engines.neural.model import SHIPPED, Model, Network
from marksight.engines.neural.recognition import NeuralEngine
from marksight.errors import MarksightError, ModelError, PictureError
from marksight.kinds import kind_named
from marksight.parallel import ordered_map
from marksight.pictures import Source
from marksight.pyramid import Pyramid
from marksight.quads import Points
from marksight.resolve.fleet import Fleet
from marksight.resolve.resolver import Resolver, distinct
from marksight.results import Mark, Result

ENGINES = ("neural",)
# Round a box, in its own frame, that must lie in the picture: past its end, the gap to a next
# character must be seen to be empty.
IN_VIEW = quads.rectangle(0.01, 0.15, 1.03, 0.85)
AT_EDGE = "the picture's edge may cut it"
CROP_FILLS = (0.95, 0.6)  # shares of a crop's height that its mark is tried at

FilePath = str | os.PathLike[str]


class Reader:
    """Reads marks from pictures. Make one and keep it; several threads may share it.

    `fleet` is a list of expected marks, as a file, as strings or as a `Fleet`. `model` is a
    folder written by `marksight train`. `crop` says that each picture holds one mark and little else.
    """

    def __init__(
        self,
        kind: str = "aircraft",
        engine: str = "neural",
        fleet: FilePath | Iterable[str] | Fleet | None = None,
        *,
        model: FilePath | None = None,
        crop: bool = False,
    ) -> None:
        wanted = kind_named(kind)
        if engine not in ENGINES:
            raise MarksightError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
        trained = Model.load(SHIPPED / kind if model is None else Path(model))
        if trained.kind != kind:
            raise ModelError(f"{trained.folder}: the model reads {trained.kind}, not {kind}")
        if isinstance(fleet, str | os.PathLike):
            fleet = Fleet.load(fleet)
        elif fleet is not None and not isinstance(fleet, Fleet):
            fleet = Fleet(fleet)
        self.kind, self.fleet, self.crop = wanted, fleet, crop
        self.locator: Locator = Detector(Network(trained.folder / "detector.onnx"))
        self.engine: Engine = NeuralEngine(
            Network(trained.folder / "reader.onnx"), trained.alphabet, trained.strip
        )
        self.resolver = Resolver(wanted, trained.calibration, fleet)

    def read(self, source: Source) -> list[Mark]:
        """The marks in a file, bytes, PIL image or array, best first. Raises `PictureError`."""
        marks: list[Mark] = []
        for sighted in self.sweeps(pictures.load(source)):
            resolved = (
                self.resolver.resolve(sighting.lattices, _rounded(sighting.quad), doubt)
                for sighting, doubt in sighted
            )
            marks = distinct([*marks, *filter(None, resolved)])
            if marks and marks[0].status == "accepted":
                break
        return marks[:1] if self.crop else marks

    def read_many(
        self, paths: FilePath | Iterable[FilePath], threads: int | None = None
    ) -> Iterator[Result]:
        """A result for each file, and for each picture under each folder, in order.

        A picture that cannot be read gives a result with an `error`. All cores work by default.
        """
        named = folders.expand([paths] if isinstance(paths, str | os.PathLike) else paths)
        return ordered_map(lambda item: self.result(*item), named, threads)

    def result(self, name: str, source: Source | PictureError) -> Result:
        """As `read`, but a bad picture gives a result with an `error`."""
        if isinstance(source, PictureError):
            return Result(name, error=str(source))
        try:
            return Result(name, tuple(self.read(source)))
        except PictureError as error:
            return Result(name, error=str(error))

    def sweeps(self, grey: Image.Image) -> Iterator[list[tuple[Sighting, str | None]]]:
        """The lines that may be marks, each with any doubt that its place raises, sweep by sweep."""
        margin = min(grey.size) if self.crop else 0
        picture = Pyramid(_framed(grey, margin) if margin else grey)
        guesses = [_crop_box(grey.size, fill) + margin for fill in CROP_FILLS] if self.crop else []
        for boxes in self.locator.sweeps(picture):
            sightings = self.engine.read(picture, [*boxes, *guesses], self.resolver.promising)
            yield [
                (Sighting(s.quad - margin, s.lattices), _edge_doubt(s.quad, picture))
                for s in sightings
            ]
            guesses = []


def _framed(grey: Image.Image, margin: int) -> Image.Image:
    """A crop with its background carried on round it, as the networks expect."""
    pixels = np.asarray(grey)
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    return ImageOps.expand(grey, margin, int(np.median(rim)))


def _crop_box(size: tuple[int, int], fill: float) -> Points:
    inset = size[1] * (1 - fill) / 2
    return quads.rectangle(
        min(inset, size[0] / 4), inset, size[0] - min(inset, size[0] / 4), size[1] - inset
    )


def _edge_doubt(quad: Points, picture: Pyramid) -> str | None:
    corners = quads.place(quad, IN_VIEW)
    return AT_EDGE if (corners < 0).any() or (corners > picture.size).any() else None


def _rounded(quad: Points) -> tuple[tuple[float, float], ...]:
    return tuple((round(x, 1), round(y, 1)) for x, y in quad.tolist())
