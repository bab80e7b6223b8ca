"""A video file, dated by what it says of itself."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

import av

from marksight.watch import times
from marksight.watch.log.store import Origin
from marksight.watch.sources.frames import (
    Fault,
    Frame,
    SourceError,
    Thinner,
    from_video,
    reason,
    video_stream,
)

logger = logging.getLogger(__name__)

FINGERPRINT_BYTES = 1 << 22  # from the start only, so that a file that grows stays the same one
USUAL_RATE = 25  # frames a second, for a bare stream that does not say
CUT_SHORT = 2.0  # seconds by which the frames may end before the stated length


class Recording:
    live = False

    def __init__(self, path: Path, start: float | None, zone: times.Zone) -> None:
        self._path, self._start, self._zone = path, start, zone

    def frames(self, stop: Event) -> Iterator[Frame | Fault]:
        try:
            with self._path.open("rb") as file:
                head = file.read(FINGERPRINT_BYTES)
            if not head:
                raise SourceError("the file is empty")
            options = {"protocol_whitelist": "file"}  # a playlist could name any address
            name = "file:" + os.fspath(self._path)
            with av.open(name, options=options, metadata_errors="replace") as container:
                yield from self._decode(container, hashlib.sha256(head).hexdigest()[:16], stop)
        except av.error.InvalidDataError as error:
            raise SourceError(f"{self._path}: not a video, or one that was not finished") from error
        except (av.FFmpegError, OSError, SourceError) as error:
            raise SourceError(f"{self._path}: {reason(error)}") from error

    def _decode(
        self, container: av.container.InputContainer, fingerprint: str, stop: Event
    ) -> Iterator[Frame | Fault]:
        stream, thinner = video_stream(container), Thinner()
        if container.format.name == "image2" or container.format.name.endswith("_pipe"):
            raise SourceError("this is a picture: use `marksight read`, or watch its folder")
        if container.format.name == "tty":  # FFmpeg would play a text file
            raise SourceError("not a video; a camera file's name must end in .toml")
        step = 1 / float(stream.average_rate or USUAL_RATE)
        start, elapsed, previous, damaged = self._dated(container), -step, None, 0
        for packet in container.demux(stream):
            if stop.is_set():
                return
            try:
                frames = stream.decode(packet)
            except av.error.InvalidDataError:
                damaged += 1
                continue
            for decoded in frames:
                stamp = None if decoded.pts is None else decoded.time
                known = stamp is not None and previous is not None and stamp > previous
                elapsed += stamp - previous if known else step  # type: ignore[operator]
                previous = stamp
                if thinner.wants(elapsed):
                    yield from_video(decoded, start + elapsed, Origin(fingerprint, elapsed))
        length = float((stream.duration or 0) * (stream.time_base or 0))
        if elapsed < 0:
            raise SourceError("no frame of it can be decoded")
        if elapsed + step < length - CUT_SHORT:
            yield Fault(f"{self._path}: cut short after {elapsed:.0f} of {length:.0f} s", False)
        elif damaged:
            yield Fault(f"{self._path}: {damaged} damaged frames were passed over", False)

    def _dated(self, container: av.container.InputContainer) -> float:
        if self._start is not None:
            return self._start
        tags = {name.lower(): value for name, value in container.metadata.items()}
        with suppress(ValueError):
            created = datetime.fromisoformat(tags.get("creation_time", ""))
            if created.year in times.YEARS:
                return created.replace(tzinfo=created.tzinfo or UTC).timestamp()
        begun = self._path.stat().st_mtime - (container.duration or 0) / av.time_base
        if named := times.in_name(self._path.name):
            return times.nearest(named, self._zone, begun)
        logger.warning(
            "%s has no date inside or in its name, so it is taken to end when the file was last "
            "written; give --start if that is wrong",
            self._path,
        )
        return begun
