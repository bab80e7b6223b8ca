"""Time the HTTP API beside the library and the command. Needs Linux and an idle machine.

python benchmarks/serving.py DATA [--only overhead clients million]
"""

import argparse
import http.client
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from run import MARKSIGHT, run, seconds

from marksight import Reader
from marksight.kinds import kind_named
from marksight.labels import load_labels
from marksight.watch import Event, MovementLog

CLIENTS, ROUNDS = 32, 4
HEAD = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'


@contextmanager
def server(*options: object) -> Iterator[tuple[int, int]]:
    """Gives its port and its process id."""
    command = [*MARKSIGHT, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r":(\d+)/", process.stderr.readline())[1]), process.pid
        finally:
            process.terminate()


def ask(connection: http.client.HTTPConnection, path: str, file: Path | None = None) -> bytes:
    body = file and HEAD + file.read_bytes() + b"\r\n--b--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=b"} if file else {}
    connection.request("POST" if file else "GET", path, body, headers)
    response = connection.getresponse()
    content = response.read()
    assert response.status == 200, content
    return content


def overhead(files: list[Path]) -> None:
    """Each photo through the library and then over HTTP, so that both share any noise."""
    reader = Reader()
    with server("--threads", 1) as (port, _):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        ask(connection, "/v1/read", files[0])
        times = [(seconds(reader.read, f), seconds(ask, connection, "/v1/read", f)) for f in files]
    library, served = (1000 * statistics.mean(column) for column in zip(*times, strict=True))
    print(f"the library: {library:.1f} ms; HTTP: {served:.1f} ms ({served - library:+.1f})")


def clients(files: list[Path]) -> None:
    """The clients share the server's cores."""

    def client(own: list[Path]) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for file in own:
            ask(connection, "/v1/read", file)

    batch, served, peaks = 0.0, 0.0, []
    with server() as (port, pid), ThreadPoolExecutor(CLIENTS) as pool:
        client(files[:1])
        for _ in range(ROUNDS):
            batch += run(MARKSIGHT, files).rest / (len(files) - 1)
            shares = [files[index::CLIENTS] for index in range(CLIENTS)]
            served += seconds(lambda own: list(pool.map(client, own)), shares) / len(files)
            status = Path(f"/proc/{pid}/status").read_text()
            peaks.append(int(status.partition("VmHWM:")[2].split()[0]) // 1000)
    print(
        f"{CLIENTS} clients: {ROUNDS / served:.1f} photos a second and no errors; the command "
        f"{ROUNDS / batch:.1f}; {batch / served:.0%}. Peak MB after each {len(files)}: {peaks}"
    )


def million(_: list[Path]) -> None:
    """Ten years of 20,000 aircraft at three cameras; one pass in fifty waits for review."""
    rng, start = random.Random(0), time.time() - 3650 * 86_400
    marks = ["G-" + "".join(rng.choices("ABCDEFGHIJKLMNOPRSTUVWXYZ", k=4)) for _ in range(20_000)]
    with tempfile.TemporaryDirectory() as folder:
        with MovementLog(Path(folder) / "log.db") as log:
            log.database.run("PRAGMA synchronous = OFF")
            log.database.run("PRAGMA journal_mode = OFF")
            for index in range(1_000_000):
                moment, status = start + 315 * index, "accepted" if index % 50 else "uncertain"
                way = rng.choice(["arrival", "departure"])
                log.add(
                    Event(
                        str(index),
                        rng.choice("ABC"),
                        moment,
                        moment + 5,
                        rng.choice(marks),
                        0.95,
                        status,
                        way,
                    )
                )
        with server("--log", Path(folder) / "log.db") as (port, _):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            middle = time.strftime("%Y-%m", time.gmtime(start + 315 * 500_000))
            for query in (
                "movements", f"movements?after={start + 315 * 9000}_9000",
                f"movements?search={marks[7]}",
                "movements?search=AB", "movements?search=A", "movements?search=QQ",
                f"movements?search=ABC&since={middle}&until={middle}",
                "movements?camera=B&direction=arrival",
                "movements/days", "events?status=uncertain&status=unread&limit=200",
            ):  # fmt: skip
                times = [1000 * seconds(ask, connection, f"/v1/{query}") for _ in range(5)]
                print(
                    f"{query}: first {times[0]:.0f} ms, then {statistics.median(times[1:]):.0f} ms"
                )


def main() -> None:
    parts = {part.__name__: part for part in (overhead, clients, million)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds aircraft/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    labels = args.data / "aircraft" / "labels.csv"
    files = [e.file for e in load_labels(labels, kind_named("aircraft"), ["split=test"])]
    for name in args.only:
        parts[name](files)


if __name__ == "__main__":
    main()
