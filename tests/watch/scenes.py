"""Small synthetic scenes, and shortcuts for watching them."""

import time
from functools import cache

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from marksight.watch import Camera, Event, Site, Watcher

SIZE, RATE = (640, 360), 8
NOON = 1_798_891_200.0  # 2027-01-02T12:00Z
PATIENCE = 90  # seconds; only a test that fails waits this long


@cache
def ground():
    blotches = np.random.default_rng(1).integers(60, 170, (18, 32), np.uint8)
    return Image.fromarray(blotches).resize(SIZE, Image.Resampling.NEAREST).filter(ImageFilter.BLUR)


@cache
def aircraft(text, length=260):
    """A pale fuselage with windows, a fin and a wheel."""
    sprite = Image.new("LA", (length, 110))
    pen = ImageDraw.Draw(sprite)
    pen.rounded_rectangle((0, 40, length - 1, 92), 18, (232, 255))
    pen.polygon([(length - 60, 42), (length - 25, 0), (length - 5, 0), (length - 5, 42)], (20, 255))
    for left in (14, 38):
        pen.rectangle((left, 48, left + 16, 62), (30, 255))
    pen.ellipse((50, 88, 72, 109), (15, 255))
    pen.text(
        (length * 0.6, 68), text, (25, 255), ImageFont.load_default(27), "mm", stroke_width=0.6
    )
    return sprite


def going(text, *stops, y=130, length=260):
    """A layer that moves an aircraft through (time, x) stops, and leaves it at the last."""

    def draw(canvas, now):
        x = np.interp(now, *zip(*stops, strict=True))
        canvas.paste(aircraft(text, length), (round(x), y), aircraft(text, length))

    return draw


def crossing(text, start=0.5, leftward=False, seconds=3, **place):
    ends = (SIZE[0], -260) if leftward else (-260, SIZE[0])
    return going(text, (start, ends[0]), (start + seconds, ends[1]), **place)


def lettering(text, place, size=22):
    def draw(canvas, now):
        words = text(now) if callable(text) else text
        pen, font = ImageDraw.Draw(canvas), ImageFont.load_default(size)
        pen.rectangle(np.add(pen.textbbox(place, words, font), (-14, -7, 14, 7)).tolist(), 15)
        pen.text(place, words, 245, font)

    return draw


def frame(now, *layers):
    canvas = ground().copy()
    for layer in layers:
        layer(canvas, now)
    return canvas


def video(file, seconds, *layers, rate=RATE, dated=True, grain=True, size=SIZE):
    """A little flicker stands in for a sensor's noise, without which a view counts as frozen."""
    with av.open(str(file), "w") as container:
        if dated:
            container.metadata["creation_time"] = "2027-01-02T12:00:00Z"
        options = {"preset": "ultrafast", "crf": "18", "g": str(rate)}
        stream = container.add_stream("libx264", rate, options)
        stream.cctx.width, stream.cctx.height, stream.cctx.thread_count = *size, 1
        for index in range(round(seconds * rate)):
            pixels = np.asarray(frame(index / rate, *layers)).clip(0, 250) + grain * (index % 5)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray")))
        container.mux(stream.encode())
    return file


def watched(reader, source, camera=None, **site):
    """The events of a recording or a folder."""
    events = []
    cameras = (Camera("east", str(source), **(camera or {})),)
    watcher = Watcher(Site(cameras, **site), reader, follow=False)
    watcher.subscribe(events.append)
    with watcher:
        assert watcher.wait(PATIENCE)
        assert watcher.states()[0].state == "stopped"
    return events


def gist(events):
    return [(event.text, event.status, event.direction) for event in events]


def event(text="G-ABCD", after=0.0, camera="east", **fields):
    """An accepted pass, so many seconds after noon."""
    usual = {"status": "accepted", "confidence": 0.99} if text else {}
    name, start = f"{camera}-{text}-{after}", NOON + after
    return Event(name, camera, start, start + 3, text, **(usual | fields))


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result
