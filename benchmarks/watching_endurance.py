"""Memory over a million frames, and what survives `kill -9`, a broker outage and a full disk."""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import av
from measuring import Bench
from pass_sets import PassSets
from watch import parts
from watch.scenes import crossing, lettering, until, video
from watching_speed import playlist

from marksight.watch import MovementLog

WATCH = sys.executable, "-m", "marksight", "watch", "--format", "jsonl"
FRAMES, KILLS = 1_000_000, 50
MARKS = ("N482MS", "G-ABCD", "D-EMSA")
SMALL_DISK = 64_000_000  # bytes; a larger one is not filled


def _traffic(sets: PassSets) -> Path:
    """Three passes in fifteen seconds."""
    if not (file := sets.folder.parent / "traffic.mp4").exists():
        video(file, 15, *(crossing(text, 0.5 + 5 * n) for n, text in enumerate(MARKS)))
    return file


def _dated(source: Path, file: Path, hour: int) -> Path:
    with av.open(str(source)) as old, av.open(str(file), "w") as new:
        new.metadata["creation_time"] = f"2027-01-{1 + hour // 24:02}T{hour % 24:02}:00:00Z"
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux():
            if packet.dts is not None:
                packet.stream = stream
                new.mux(packet)
    return file


def memory(bench: Bench) -> None:
    """Eleven hours of 384 x 216 at 25 frames a second, with a clock and a pass every 5 minutes."""
    folder, clock = (
        bench.sets.folder.parent,
        lettering(lambda now: f"12:00:{int(now):02}", (20, 10)),
    )
    busy, quiet = folder / "long-busy.mp4", folder / "long-quiet.mp4"
    if not quiet.exists():
        form = {"rate": 25, "grain": False, "size": (384, 216)}
        video(busy, 20, crossing(MARKS[0]), clock, **form)
        video(quiet, 20, clock, **form)
    clips = [quiet if n % 15 else busy for n in range(FRAMES // 500)]
    with tempfile.TemporaryDirectory() as scratch:
        options = "--start", "2027-01-01T00:00Z", "--log", Path(scratch, "a.db")
        command = *WATCH, playlist(folder / "long.ffconcat", clips), *options
        with parts.running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            sizes = [_resident(process.pid) for _ in process.stdout]
    print(f"{len(sizes)} events of {clips.count(busy)} passes")
    print(
        "resident MB at each tenth:",
        *(round(sizes[len(sizes) * n // 10 - 2]) for n in range(1, 11)),
    )


def _resident(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text().partition("VmRSS:")[2]
    return int(status.split()[0]) / 1000 if status else 0


def crashes(bench: Bench) -> None:
    """The command is killed at fifty random moments; the broker is down for ten of them."""
    rng, printed, port = random.Random(1), set(), parts.free_port()
    with tempfile.TemporaryDirectory() as scratch, parts.Web() as web, ExitStack() as broker:
        folder, heard = Path(scratch), []
        files = [_dated(_traffic(bench.sets), folder / f"{n}.mp4", n) for n in range(KILLS + 1)]
        outputs = "--webhook", f"http://{web.address}", "--mqtt", f"mqtt://{parts.HOST}:{port}"
        options = "--log", folder / "a.db", *outputs

        def connect() -> None:
            broker.enter_context(parts.mosquitto(folder, port))
            heard.append(broker.enter_context(parts.subscriber(port, "marksight/events"))[1])

        connect()
        began = time.monotonic()
        subprocess.run([*WATCH, files[0], *options], check=True, stdout=subprocess.DEVNULL)
        whole, killed = time.monotonic() - began, 0
        for number, file in enumerate(files[1:]):
            if number == 20:
                time.sleep(1)  # for the subscriber to get what the broker has acknowledged
                broker.close()
            elif number == 30:
                connect()
            quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with parts.running(*WATCH, file, file, file, *options, **quiet) as process:
                time.sleep(rng.uniform(0.4, 1.0) * whole)
                killed += process.poll() is None
                process.kill()
                printed |= {json.loads(line)["id"] for line in process.stdout}
        with MovementLog(folder / "a.db") as log:
            survivors = {movement.first.id for movement in log.walk(merged=False)}
        subprocess.run([*WATCH, *files, *options], check=True, capture_output=True)
        time.sleep(1)
        with MovementLog(folder / "a.db") as log:
            events = [movement.first for movement in log.walk(merged=False)]
            pictures, sound = sum(bool(log.snapshot(e.id)) for e in events), _check(log)
    stored = {e.id for e in events}
    print(
        f"{killed} kills: {len(printed)} printed, {len(printed - survivors)} of them lost; {sound}"
    )
    print(
        f"after reading all {len(files)} files again: "
        f"{dict(Counter(e.text for e in events))}, {pictures} snapshots"
    )
    for name, messages in (
        ("webhook", web.posts),
        ("MQTT", [json.loads(m) for part in heard for m in part]),
    ):
        ids = [message["id"] for message in messages if message["type"] == "pass"]
        print(f"{name}: {len(stored - set(ids))} missing, {len(ids) - len(set(ids))} repeated")


def _check(log: MovementLog) -> str:
    return f"integrity {log.database.value('PRAGMA integrity_check')}"


def disk(bench: Bench) -> None:
    """Fills the log's disk for a while. Set TMPDIR to an empty file system of 8 to 64 MB."""
    if shutil.disk_usage(tempfile.gettempdir()).total > SMALL_DISK:
        sys.exit(disk.__doc__)
    recording = playlist(bench.sets.folder.parent / "traffic.ffconcat", [_traffic(bench.sets)] * 10)
    with tempfile.TemporaryDirectory() as scratch:
        folder, pipes = Path(scratch), {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = "--start", "2027-01-01T00:00Z", "--log", folder / "a.db"
        with parts.running(*WATCH, recording, *options, **pipes, text=True) as process:
            printed = [process.stdout.readline()]
            with (folder / "ballast").open("wb", buffering=0) as ballast:
                ballast.write(bytes(SMALL_DISK))
            print(until(process.stderr.readline), end="")
            time.sleep(1)
            (folder / "ballast").unlink()
            printed += process.stdout.readlines()
            print(process.stderr.read(), end="")
        with MovementLog(folder / "a.db") as log:
            stored = sum(bool(log.get(json.loads(line)["id"])) for line in printed)
            print(
                f"{len(printed)} events of {10 * len(MARKS)} passes, {stored} stored; {_check(log)}"
            )
