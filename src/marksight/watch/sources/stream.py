"""A live RTSP or HTTP stream, which is kept up with and reconnected."""

import math
import time
from collections import deque
from collections.abc import Iterator
from threading import Condition, Event, Thread

import av

from marksight.watch import addresses
from marksight.watch.sources.frames import (
    Fault,
    Frame,
    SourceError,
    Thinner,
    from_video,
    reason,
    video_stream,
)
from marksight.watch.trouble import backed_off

SCHEMES = ("rtsp", "rtsps", "http", "https")
OPTIONS = {
    "rtsp_transport": "tcp",  # UDP loses packets, and with them whole seconds of picture
    "allowed_media_types": "video",
    "analyzeduration": "1000000",  # microseconds
    "tls_verify": "0",  # cameras sign their own certificates
    "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https,crypto",
}
BACKLOG = 4  # frames that may wait for the reader; older ones are dropped
MAX_LAG = 1.5  # seconds behind the camera, from which decoding skips to a later key frame
CLOCK_DRIFT = 0.002  # by how much a camera's clock may run slower than this computer's
STEADY = 10.0  # seconds that a connection must last for the back-off to start afresh
POLL = 0.25  # seconds


class Stream:
    live = True

    def __init__(self, url: str, stalled_after: float) -> None:
        addresses.split(url, SCHEMES, "the source")
        self._url, self._patience = url, stalled_after

    def frames(self, stop: Event) -> Iterator[Frame | Fault | None]:
        wait = 0.0
        while not stop.is_set():
            connection, began = _Connection(self._url, self._patience), time.monotonic()
            try:
                while not stop.is_set():
                    yield connection.take()
                return
            except SourceError as error:
                yield Fault(f"{addresses.shown(self._url)}: {error}")
            finally:
                connection.close()
            wait = backed_off(0 if connection.heard - began > STEADY else wait)
            stop.wait(wait)


class _Connection:
    """Decodes on a thread of its own, which can be abandoned if FFmpeg hangs."""

    def __init__(self, url: str, patience: float) -> None:
        self._url, self._patience = url, patience
        self._waiting: deque[Frame] = deque(maxlen=BACKLOG)
        self._changed, self._closed = Condition(), False
        self._fault: str | None = None
        self._silence = f"it sent no picture for {patience:g} s"
        self._opened_by = time.monotonic() + patience
        self.heard = 0.0  # when the last frame came
        self._thread = Thread(target=self._run, name="decoding", daemon=True)
        self._thread.start()

    def take(self) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._fault, POLL)
            if self._waiting:
                return self._waiting.popleft()
        if self._fault:
            raise SourceError(self._fault)
        if time.monotonic() - (self.heard or self._opened_by) > self._patience:
            raise SourceError(self._silence)
        return None

    def close(self) -> None:
        self._closed = True
        self._thread.join(2 * POLL)

    def _run(self) -> None:
        fault, began = "the stream ended", time.monotonic()
        try:
            with av.open(self._url, options=OPTIONS, timeout=self._patience) as container:
                self._decode(container)
        except Exception as error:  # whatever it is, the answer is to connect again
            fault = reason(error)
        # FFmpeg reports its own timeout as bad data, or as the end of the stream.
        if time.monotonic() - (self.heard or began) >= self._patience:
            fault = self._silence
        with self._changed:
            self._fault = fault
            self._changed.notify()

    def _decode(self, container: av.container.InputContainer) -> None:
        stream, thinner, pace = video_stream(container), Thinner(), Pace()
        if container.duration and (container.size or 0) > 0:
            raise SourceError("this is a file, not a live stream: download it and watch the copy")
        timed = stream.cctx.name != "mjpeg"  # whose time stamps are made up
        for packet in container.demux(stream):
            if self._closed:
                return
            if timed and packet.dts is not None and packet.time_base:
                pace.arrived(float(packet.dts * packet.time_base), packet.is_keyframe)
            if pace.skipping:
                continue
            try:
                frames = stream.decode(packet)
            except av.FFmpegError:
                continue
            for decoded in frames:
                self.heard, taken = time.monotonic(), time.time() - pace.lag
                if thinner.wants(taken):
                    with self._changed:
                        self._waiting.append(from_video(decoded, taken))
                        self._changed.notify()


class Pace:
    """How far decoding is behind the camera, judged by the packet that came soonest."""

    def __init__(self) -> None:
        self.lag, self.skipping = 0.0, False
        self._offset, self._then = math.inf, 0.0

    def arrived(self, stamp: float, key_frame: bool, now: float | None = None) -> None:
        now = time.monotonic() if now is None else now
        self._offset = min(self._offset + CLOCK_DRIFT * (now - self._then), now - stamp)
        self._then, lag = now, now - stamp - self._offset
        if not self.skipping:
            self.lag, self.skipping = lag, lag > MAX_LAG
        elif key_frame:
            if lag > max(self.lag - POLL, MAX_LAG):  # skipping gained nothing: its clock jumped
                self._offset, lag = now - stamp, 0.0
            self.lag, self.skipping = lag, lag > MAX_LAG
