"""`--scheduler`: spread the pictures over a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from marksight import extras
from marksight.errors import MarksightError

PATIENCE = 15  # seconds, for the scheduler and for a first worker
MIN_THREADS = 4  # that work is queued for, as workers may still be joining


@contextmanager
def workers(
    address: str | None, threads: int | None, reader: object
) -> Iterator[tuple[int | None, Executor | None]]:
    """The `threads` and the `executor` to read with."""
    if address is None:
        yield threads, None
        return
    extras.require("cluster", "--scheduler", "distributed")
    from distributed import Client
    from distributed.comm.addressing import resolve_address

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(resolve_address(address), timeout=PATIENCE, set_as_default=False)
    except Exception as error:  # an odd address raises nearly any type
        raise MarksightError("no Dask scheduler answers at that address") from error
    with client:
        try:
            client.wait_for_workers(1, PATIENCE)
            client.run(bool, reader)
        except Exception as error:  # whatever a worker raises comes back as it is
            raise MarksightError(f"the cluster's workers cannot read: {error}") from error
        try:
            yield (
                threads or max(sum(client.nthreads().values()), MIN_THREADS),
                client.get_executor(pure=False),
            )
        except CancelledError as error:
            raise ConnectionError("the scheduler was lost; --resume goes on from here") from error
