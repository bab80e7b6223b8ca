"""A folder into which a camera drops pictures."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
from PIL import ExifTags, Image

from marksight import folders, pictures
from marksight.errors import PictureError, describe
from marksight.watch import times
from marksight.watch.log.store import Origin
from marksight.watch.sources.frames import Fault, Frame, SourceError

SETTLE = 1.0  # seconds for which a new file is left alone, as it may still be written
UPLOAD = 30.0  # seconds for which a file that cannot be read yet is waited for
POLL = 0.5  # seconds
LISTING_SHARE = 0.05  # of the time, at most, goes to listing a large folder


class Stills:
    """Files are new by when they came into the folder, and are read in the order they were
    taken. `reached` is the arrival time up to which all have been given out."""

    def __init__(
        self, folder: Path, start: float | None, zone: times.Zone, live: bool, reached: float = 0.0
    ) -> None:
        self._folder, self._start, self._zone = folder, start, zone
        self.live, self.reached = live, reached
        self._shift = 0.0
        self._unfinished: set[str] = set()

    def frames(self, stop: Event) -> Iterator[Frame | Fault | None]:
        while not stop.is_set():
            began = time.time()
            horizon = began - SETTLE if self.live else np.inf
            try:
                files = self._arrivals(horizon)
            except SourceError as error:
                if not self.live:
                    raise
                yield Fault(str(error))
                stop.wait(POLL)
                continue
            rest = max((time.time() - began) / LISTING_SHARE if not files else 0, POLL)
            for taken, file, arrived in sorted((self._taken(f, a), f, a) for f, a in files.items()):
                if stop.is_set():
                    return
                yield self._frame(file, taken, arrived)
            if not self.live:
                if not files:
                    raise SourceError(f"{self._folder}: no pictures in this folder")
                return
            self.reached = horizon
            yield None
            stop.wait(rest)

    def _arrivals(self, horizon: float) -> dict[str, float]:
        if not self._folder.is_dir():
            raise SourceError(f"{self._folder}: the folder is gone")
        found = {}
        for name, source in folders.expand([self._folder]):
            if isinstance(source, PictureError):
                if name == str(self._folder):
                    raise SourceError(f"{name}: {source}")
                continue
            with suppress(OSError):  # the camera may delete old files at any moment
                arrived = os.stat(name).st_ctime
                if (self.reached < arrived or name in self._unfinished) and arrived <= horizon:
                    found[name] = arrived
        self._unfinished.clear()
        return found

    def _frame(self, file: str, taken: float, arrived: float) -> Frame | Fault | None:
        try:
            with open(file, "rb") as stream:
                data = pictures.drain(stream)
            grey = pictures.load(data)
        except (OSError, PictureError) as error:
            if self.live and time.time() - arrived < UPLOAD:
                self._unfinished.add(file)
                return None
            cause = describe(error) if isinstance(error, OSError) else error
            return Fault(f"{file}: {cause}", lost=False)
        if self._start is not None:
            self._shift, self._start = self._start - taken, None
        # A camera that has hung sends the same bytes again, so the name counts too.
        fingerprint = hashlib.sha256(os.fsencode(Path(file).name) + data).hexdigest()[:16]
        colour = partial(pictures.load, data, "RGB")
        return Frame(taken + self._shift, np.asarray(grey), colour, Origin(fingerprint, 0.0))

    def _taken(self, file: str, written: float) -> float:
        """From EXIF, or else the file's name, or else when it was written."""
        with suppress(OSError):
            written = os.stat(file).st_mtime
        moment = _exif_time(file) or times.in_name(Path(file).name)
        return times.nearest(moment, self._zone, written) if moment else written


def _exif_time(file: str) -> datetime | None:
    try:
        with Image.open(file, formats=pictures.FORMATS) as image:
            exif = image.getexif()
            tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
    except Exception:  # decoders raise nearly every type; loading the picture will say why
        return None
    names = ExifTags.Base
    day, fraction, offset = (
        str(tags.get(tag) or "").strip("\0 :")
        for tag in (names.DateTimeOriginal, names.SubsecTimeOriginal, names.OffsetTimeOriginal)
    )
    day = (day or str(tags.get(names.DateTime))).replace(":", "-", 2)
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{day}.{fraction or 0}{offset}")
        return moment if moment.year in times.YEARS else None
    return None
