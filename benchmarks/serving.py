"""The HTTP API beside the library and the command."""

import http.client
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import MARKSIGHT, Bench, ask, peak, run, seconds, server

from marksight import Reader
from marksight.watch import Event, MovementLog

CLIENTS, ROUNDS = 32, 4


def overhead(bench: Bench) -> None:
    """Each photo through the library and then over HTTP, so that both share any noise."""
    reader, files = Reader(), bench.files
    with server("--threads", 1) as (port, _):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        ask(connection, "/v1/read", files[0])
        times = [(seconds(reader.read, f), seconds(ask, connection, "/v1/read", f)) for f in files]
    library, served = (1000 * statistics.mean(column) for column in zip(*times, strict=True))
    print(f"the library: {library:.1f} ms; HTTP: {served:.1f} ms ({served - library:+.1f})")


def clients(bench: Bench) -> None:
    """The clients share the server's cores."""

    def client(own: list[Path]) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for file in own:
            ask(connection, "/v1/read", file)

    files, batch, served, peaks = bench.files, 0.0, 0.0, []
    with server() as (port, pid), ThreadPoolExecutor(CLIENTS) as pool:
        client(files[:1])
        for _ in range(ROUNDS):
            batch += run(MARKSIGHT, files).rest / (len(files) - 1)
            shares = [files[index::CLIENTS] for index in range(CLIENTS)]
            served += seconds(lambda own: list(pool.map(client, own)), shares) / len(files)
            peaks.append(round(peak(pid)))
    print(
        f"{CLIENTS} clients: {ROUNDS / served:.1f} photos a second and no errors; the command "
        f"{ROUNDS / batch:.1f}; {batch / served:.0%}. Peak MB after each {len(files)}: {peaks}"
    )


def million(_: Bench) -> None:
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
