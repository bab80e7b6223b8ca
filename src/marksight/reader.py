"""The pipeline: picture, locate, read, resolve."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from marksight import folders, pictures
from marksight.engines.engine import Engine, Sighting
from marksight.engines.neural.model import SHIPPED, Model
from marksight.errors import MarksightError, ModelError, PictureError
from marksight.kinds import kind_named
from marksight.locating import Locator, Scene
from marksight.parallel import ordered_map
from marksight.pictures import Source
from marksight.quads import Points
from marksight.resolve.calibration import Calibration
from marksight.resolve.fleet import Fleet
from marksight.resolve.resolver import Resolver, distinct
from marksight.results import Mark, Result

ENGINES = ("neural", "zoning")
AT_EDGE = "the picture's edge may cut it"
BLANK_RANGE = 8  # grey levels; a crop that spans fewer is blank

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Trace:
    """All that reading one picture went through."""

    scene: Scene
    boxes: list[Points]
    sightings: list[Sighting]
    marks: list[Mark]


class Reader:
    """Reads marks from pictures. Make one and keep it; several threads may share it.

    `fleet` lists the expected marks, as a file, as strings or as a `Fleet`; with `fleet_only` no
    other mark is reported. `model` is a folder written by `marksight train`. `crop` says that each
    picture holds one mark and little else. The zoning engine takes a `metric` file written by
    `marksight tune`, or the `paper`'s, and further `fonts` for its patterns.
    """

    def __init__(
        self,
        kind: str = "aircraft",
        engine: str = "neural",
        fleet: FilePath | Iterable[str] | Fleet | None = None,
        *,
        fleet_only: bool = False,
        model: FilePath | None = None,
        crop: bool = False,
        metric: FilePath | None = None,
        paper: bool = False,
        fonts: Sequence[FilePath] = (),
    ) -> None:
        self.kind, self.crop = kind_named(kind), crop
        if engine not in ENGINES:
            raise MarksightError(f"unknown engine {engine!r}: choose from {', '.join(ENGINES)}")
        if engine != "zoning" and (metric or paper or fonts):
            raise MarksightError("--metric, --paper and --font are for --engine zoning")
        if fleet_only and fleet is None:
            raise MarksightError("--fleet-only needs a list: give --fleet")
        trained = Model.load(SHIPPED / kind if model is None else Path(model))
        if trained.kind != kind:
            raise ModelError(f"{trained.folder}: the model reads {trained.kind}, not {kind}")
        neural = trained.engine()
        self.engine, calibration = (
            _zoning(metric, paper, fonts) if engine == "zoning" else (neural, trained.calibration)
        )
        self.locator = Locator(trained.detector(), None if self.engine is neural else neural)
        self.fleet = _fleet(fleet)
        self.resolver = Resolver(self.kind, calibration, self.fleet, fleet_only)

    def read(self, source: Source) -> list[Mark]:
        """The marks in a file, bytes, PIL image or array, best first. Raises `PictureError`."""
        return self.trace(pictures.load(source)).marks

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
            grey = pictures.load(source)
        except PictureError as error:
            return Result(name, error=str(error))
        if self.crop and _is_blank(grey):
            return Result(name, note="the crop is blank: there is nothing to read")
        note = "only the first page was read" if grey.info.get(pictures.MORE_PAGES) else None
        return Result(name, tuple(self.trace(grey).marks), note=note)

    def trace(self, grey: Image.Image) -> Trace:
        """Read a loaded picture. Finer sweeps are made only until a mark is accepted."""
        scene = Scene.of(grey, self.crop)
        boxes: list[Points] = []
        sightings: list[Sighting] = []
        marks: list[Mark] = []
        for found in self.locator.sweeps(scene):
            seen = self.engine.read(scene.picture, found, self.resolver.promising)
            resolved = [
                self.resolver.resolve(
                    s.lattices, scene.displayed(s.quad), AT_EDGE if scene.at_edge(s.quad) else None
                )
                for s in seen
            ]
            boxes, sightings = boxes + found, sightings + seen
            marks = distinct([*marks, *filter(None, resolved)])
            if marks and marks[0].status == "accepted":
                break
        return Trace(scene, boxes, sightings, marks[:1] if self.crop else marks)


def _zoning(
    metric: FilePath | None, paper: bool, fonts: Sequence[FilePath]
) -> tuple[Engine, Calibration]:
    from marksight.engines.zoning.metric import Metric
    from marksight.engines.zoning.patterns import ZONING, font_face
    from marksight.engines.zoning.recognition import ZoningEngine

    if metric and paper:
        raise MarksightError("give --metric or --paper, not both")
    tuned = Metric.load(Path(metric or ZONING / ("paper.json" if paper else "metric.json")))
    return ZoningEngine(tuned, [font_face(Path(font)) for font in fonts]), tuned.calibration


def _fleet(given: FilePath | Iterable[str] | Fleet | None) -> Fleet | None:
    if isinstance(given, str | os.PathLike):
        return Fleet.load(given)
    return given if given is None or isinstance(given, Fleet) else Fleet(given)


def _is_blank(grey: Image.Image) -> bool:
    pixels = np.asarray(grey)
    return int(pixels.max()) - int(pixels.min()) < BLANK_RANGE
