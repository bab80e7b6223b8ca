"""Time marksight beside the peer, and measure its memory. Needs Linux and an idle machine.

python benchmarks/run.py DATA --peer .peer/bin/python [--only speed memory ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from PIL import Image

from marksight import Fleet, Mark, Reader, Result, pictures
from marksight.evaluation.scoring import Outcome, figures
from marksight.kinds import kind_named
from marksight.labels import load_labels
from marksight.tuning.specimens import photographed

MARKSIGHT = [str(Path(sys.executable).with_name("marksight"))]
ROUNDS = 3  # in each, the peer reads a third of the photos and marksight all, to share any noise


@dataclass(frozen=True)
class Run:
    first: float  # seconds from the start to the first result
    rest: float  # and from there to the last
    results: list[dict]
    peaks: list[float]  # the peak resident megabytes so far, at each result


def run(program: Sequence[str], paths: Sequence[Path], *options: str) -> Run:
    command = [*program, "read", "--format", "jsonl", *options, *map(str, paths)]
    start, times, results, peaks = time.perf_counter(), [], [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            times.append(time.perf_counter() - start)
            results.append(json.loads(line))
            status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
            peaks.append(int(status.split()[0]) / 1000 if status else peaks[-1] if peaks else 0)
    if process.returncode:
        sys.exit(f"{program} failed")
    return Run(times[0], times[-1] - times[0], results, peaks)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


class Benchmarks:
    def __init__(self, data: Path, peer: str) -> None:
        self.data, self.peer = data, [peer, str(Path(__file__).with_name("peer.py"))]
        labels = data / "aircraft" / "labels.csv"
        self.examples = load_labels(labels, kind_named("aircraft"), ["split=test"])
        self.files = [example.file for example in self.examples]

    def speed(self) -> None:
        """The test photos, file to result, after start-up; and what each program read."""
        entrants = {
            "peer, 1 thread": (self.peer, "1"),
            "marksight, 1 thread": (MARKSIGHT, "1"),
            "marksight, 2 threads": (MARKSIGHT, "2"),
        }
        runs: dict[str, list[Run]] = {name: [] for name in entrants}
        for part in range(ROUNDS):
            for name, (program, threads) in entrants.items():
                files = self.files[part::ROUNDS] if program is self.peer else self.files
                runs[name].append(run(program, files, "--threads", threads))
        each = {}
        for name, parts in runs.items():
            each[name] = sum(part.rest for part in parts) / sum(len(p.results) - 1 for p in parts)
            marks = {Path(r["source"]): r["marks"] for part in parts for r in part.results}
            outcomes = [
                Outcome(
                    e,
                    Result(
                        "", tuple(Mark(m["text"], 1, m["status"], None, ()) for m in marks[e.file])
                    ),
                )
                for e in self.examples
            ]
            accuracy = ", ".join(f"{key} {share}" for key, share in figures(outcomes).items())
            print(f"{name}: {1000 * each[name]:.1f} ms a photo; {accuracy}")
        peer, one, two = each.values()
        print(f"against the peer: {peer / one:.1f}x; two threads against one: {one / two:.2f}x")

    def start(self) -> None:
        """From starting the command to its first result; the median over five photos."""
        ours, peer = (
            statistics.median(
                run(program, [file], "--threads", "1").first for file in self.files[:5]
            )
            for program in (MARKSIGHT, self.peer)
        )
        print(f"first result: {ours:.2f} s, the peer {peer:.2f} s, ratio {ours / peer:.2f}")

    def fleet(self) -> None:
        """A world-wide list, through the library."""
        file = self.data / "registry" / "registrations.txt.gz"
        loading, fleet = seconds(Fleet.load, file), Fleet.load(file)
        readers = Reader(), Reader(fleet=fleet)
        times = [[seconds(reader.read, photo) for reader in readers] for photo in self.files]
        without, with_list = map(statistics.mean, zip(*times, strict=True))
        print(
            f"{len(fleet)} marks load in {loading:.2f} s; a read takes {1000 * without:.1f} ms "
            f"without them and {1000 * with_list:.1f} ms with ({with_list / without - 1:+.1%})"
        )

    def sizes(self) -> None:
        """Small to large JPEGs through the library, with and without a mark, beside decoding."""
        reader = Reader()
        with tempfile.TemporaryDirectory() as folder:
            for width in (320, 1920, 6000, 12000):
                files = self._resized(Path(folder), width)
                marked, empty, floor = (
                    1000 * min(seconds(work, file) for _ in range(3))
                    for work, file in zip(
                        (reader.read, reader.read, pictures.load), (*files, files[0]), strict=True
                    )
                )
                peer = 1000 * run(self.peer, [files[0], *files]).rest / 2
                print(
                    f"{width} x {width * 2 // 3}: {marked:.0f} ms with a mark, {empty:.0f} ms with "
                    f"none; decoding {floor:.0f} ms; the peer {peer:.0f} ms"
                )

    def zoning(self) -> None:
        """Cutting and classifying the test marks, once they are located; and whole photos."""
        reader = Reader(engine="zoning")
        strips = [line.strip for line in photographed(self.examples, 1) if line.text]
        times = [1000 * seconds(reader.engine.lattice, strip) for strip in strips]
        whole = 1000 * statistics.mean(seconds(reader.read, file) for file in self.files)
        print(
            f"zoning: {statistics.mean(times):.2f} ms a mark "
            f"(median {statistics.median(times):.2f}) "
            f"over {len(strips)} marks; {whole:.0f} ms a photo"
        )

    def memory(self) -> None:
        """10,000 photos on two threads. Two in each hundred, side by side, have 24 megapixels."""
        with tempfile.TemporaryDirectory() as folder:
            large, batch = self._resized(Path(folder), 6000), Path(folder) / "batch"
            batch.mkdir()
            for index, file in enumerate(islice(cycle(self.files), 10_000)):
                source = large[index // 100 % 2] if index % 100 < 2 else file
                (batch / f"{index:05}.jpg").symlink_to(source.resolve())
            peaks = run(MARKSIGHT, [batch], "--threads", "2").peaks
        print(
            "peak memory:",
            ", ".join(f"{peaks[n - 1]:.0f} MB by photo {n}" for n in (1000, 5000, 10_000)),
        )

    def _resized(self, folder: Path, width: int) -> list[Path]:
        """A photo with a mark and one without, at the given width."""
        files = []
        for source in (
            self.data / "everyday" / "large.jpg",
            self.data / "backgrounds" / "airports" / "0000.jpg",
        ):
            files.append(folder / f"{width}-{source.name}")
            Image.open(source).resize((width, width * 2 // 3)).save(files[-1], quality=90)
        return files


def main() -> None:
    names = ["speed", "start", "fleet", "sizes", "zoning", "memory"]
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds aircraft/ and registry/")
    parser.add_argument("--peer", required=True, help="the Python of the peer's environment")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    benchmarks = Benchmarks(arguments.data, arguments.peer)
    for name in arguments.only:
        getattr(benchmarks, name)()


if __name__ == "__main__":
    main()
