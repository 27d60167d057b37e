"""Carry jobs out on a Dask cluster whose workers share no disk with this process."""

import logging
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import fairnb
from fairnb.errors import ClusterError
from fairnb.study.fitting.jobs import Job, Outcome, carry_out
from fairnb.tables.dataset import Dataset, Table

try:
    from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker
except ImportError as error:
    raise ClusterError(
        "A scheduler needs Dask: install fairnb with its `cluster` extra."
    ) from error

CONNECT_SECONDS = 5
# Thread limits and warning filters belong to a whole process, so it runs one job at a time.
_ONE_JOB = threading.Lock()


class _TableHolder(WorkerPlugin):
    """Dask gives a plugin once to each worker, and to those that join or restart later."""

    def __init__(self, table: Table) -> None:
        self.table = table

    def setup(self, worker: Any) -> None:
        rows = len(self.table.features)
        logging.getLogger("distributed.worker").info("fairnb received a table of %d rows", rows)


def _mismatch(worker: str, theirs: str, ours: str) -> ClusterError:
    return ClusterError(
        f"Worker {worker} has fairnb {theirs}, and this machine has {ours}. "
        "Install the same version on both."
    )


def _work(job: Job, holder: str, version: str) -> Outcome:
    worker: Any = get_worker()
    if version != fairnb.__version__:  # It joined after the first check.
        raise _mismatch(worker.address, fairnb.__version__, version)
    with _ONE_JOB:
        return carry_out(job, worker.plugins[holder].table)


def _disconnect(client: Client, holders: dict[Dataset, str]) -> None:
    if client.asynchronous:  # Garbage was collected on the client's own thread, which cannot wait.
        threading.Thread(target=_disconnect, args=(client, holders)).start()
        return
    with suppress(Exception):  # The scheduler may be gone, and the tables with it.
        if client.status == "running":
            for name in holders.values():
                client.unregister_worker_plugin(name)
    client.close()


class Cluster:
    """A connection. The tables that it sent are removed from the workers when it ends."""

    def __init__(self, address: str) -> None:
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ClusterError(f"No Dask scheduler answers at {address}: {error}") from error
        self._holders: dict[Dataset, str] = {}
        weakref.finalize(self, _disconnect, self._client, self._holders)

        # A lambda travels by value, so it also runs where fairnb is not installed.
        try:
            self._client.run_on_scheduler(lambda: __import__("fairnb").__version__)
        except ImportError as error:
            raise ClusterError(
                f"The scheduler at {address} cannot import fairnb ({error}), which it needs to "
                f"unpack jobs. Install fairnb {fairnb.__version__} there, as on the workers."
            ) from error
        versions = self._client.run(lambda: __import__("fairnb").__version__, on_error="return")
        for worker, version in versions.items():
            if version != fairnb.__version__:
                theirs = version if isinstance(version, str) else "not installed"
                raise _mismatch(worker, theirs, fairnb.__version__)
        if not versions:
            print(f"Waiting for workers to join {address}.", file=sys.stderr)

    def outcomes(self, work: list[tuple[Dataset, Job]]) -> Iterator[Outcome]:
        """Yield each job's outcome. Dask hands the job of a lost worker to another."""
        client = self._client
        for dataset in dict.fromkeys(dataset for dataset, _ in work):
            if dataset not in self._holders:
                name = self._holders[dataset] = f"fairnb-{client.id}-{len(self._holders)}"
                client.register_plugin(_TableHolder(dataset.load()), name=name)
        futures = [
            client.submit(
                partial(_work, job, self._holders[dataset], fairnb.__version__),
                pure=False,
                priority=-place,
            )
            for place, (dataset, job) in enumerate(work)
        ]
        try:
            for future in as_completed(futures, loop=client.loop):
                if future.cancelled():
                    raise ClusterError("The scheduler was lost. Finished results are kept.")
                yield future.result()
        except KilledWorker as error:
            raise ClusterError(
                "One job killed several workers in turn, most often for lack of memory. "
                "Finished results are kept."
            ) from error
        except ImportError as error:  # The worker joined after the first check.
            raise ClusterError(
                f"A worker cannot run fairnb ({error}). Install fairnb {fairnb.__version__} there. "
                "Finished results are kept."
            ) from error
        finally:
            if client.status == "running":
                client.cancel(futures)
