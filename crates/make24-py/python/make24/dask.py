"""Runs a census on a `dask.distributed` cluster. This needs the extra `make24[dask]`.

Workers need make24 installed, and no disk in common: each sends its shard back through Dask.
"""

import tempfile
import time
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any

import make24
from make24 import _native, _options
from make24._calls import Keywords, PathLike, Watcher, keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack

try:
    from distributed import Client, as_completed, get_worker
except ImportError as error:
    raise ImportError("make24.dask needs Dask; pip install 'make24[dask]'") from error

__all__ = ["census"]

# A worker pauses at 80% of its limit.
_SHARE_OF_WORKER = 0.75
# What a job may take, against its budget.
_MOST_OVERRUN = 1.25
# With more shards than threads, a slow worker holds up less of the run.
_SHARDS_PER_THREAD = 2
_POLL_SECONDS = 0.2


def _budget(worker: Any) -> int | None:
    """What one of a worker's threads may use, if the worker has a limit."""
    limit = worker.memory_manager.memory_limit
    if not limit:
        return None
    # Measured before the first shard, so that a running one does not shrink the next one's.
    idle = vars(worker).setdefault("make24_idle_bytes", worker.monitor.get_process_memory())
    free = _SHARE_OF_WORKER * limit - idle
    return max(1, int(free / _MOST_OVERRUN / worker.state.nthreads))


def _run_shard(ticket: str, index: int, options: Keywords) -> list[tuple[str, bytes]]:
    worker = get_worker()
    key = worker.get_current_task()

    def stop_if_cancelled(_status: str, _notes: list[str]) -> None:
        # Dask cannot stop a thread. It only marks the task, and throws its result away.
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled":
            raise CancelledError(key)

    options = {**keywords({"memory": _budget(worker)}), **options}
    # Dask clears this folder away even if the worker is killed.
    with tempfile.TemporaryDirectory(prefix="make24-", dir=worker.local_directory) as scratch:
        return _native.run_shard(ticket, index, scratch, options, stop_if_cancelled)


def _threads_of(client: Client, watcher: Watcher) -> int:
    """The cluster's threads once a worker has come, counting workers that it has asked for."""
    # An adaptive cluster starts no worker until there is a task.
    probe = client.submit(int, pure=False)
    while not probe.done():
        watcher("waiting for workers", [])
        time.sleep(_POLL_SECONDS)
    threads = client.nthreads().values()
    asked_for = len(getattr(client.cluster, "plan", ()))
    return max(sum(threads), asked_for * max(threads, default=1), 1)


@_options.documented("census", _options.Shard)
def census(
    client: Client,
    out: PathLike,
    *,
    shards: int | None = None,
    retries: int = 3,
    force: bool = False,
    progress: bool = True,
    **options: "Unpack[_options.Shard]",
) -> dict[str, Any]:
    """Runs the shards of a census on a cluster, merges them here, and returns the summary.

    If it is interrupted, the same call goes on from the shards that have arrived whole.

    Args:
        client: The cluster's client.
        out: The run directory, on the client's machine.
        shards: How many; by default two for each thread of the cluster, or what an unfinished
            run in `out` has. To count the threads, the call waits for a first worker.
        retries: How often a shard that raises is tried again. Dask itself reruns the shards of
            a worker that dies.
        force: Replace a finished run, or discard an unfinished one with other settings.
        progress: Show notes and progress on standard error.

    `threads` and `memory` are for each shard, and for the merge. By default a shard has one thread,
    and its share of its worker's memory limit.
    """
    given = keywords(options)
    limits: dict[str, Any] = {name: given[name] for name in ("threads", "memory") if name in given}
    for_shard = {"threads": "1", **limits, **keywords({"method": given.get("method")})}

    with Watcher(progress) as watcher:
        usual_shards = shards or _SHARDS_PER_THREAD * _threads_of(client, watcher)
        start = {**given, **keywords({"force": force})}
        ticket, shards, missing = _native.begin_shards(out, shards, usual_shards, start, watcher)
        pending = {
            client.submit(_run_shard, ticket, i, for_shard, retries=retries, pure=False): i
            for i in missing
        }
        try:
            for future in as_completed(list(pending), loop=client.loop):
                _native.receive_shard(out, pending[future], future.result())
                del pending[future]
                future.release()
                watcher(f"{shards - len(pending)} of {shards} shards", [])
        finally:
            client.cancel(list(pending))
    return make24.merge(out, progress=progress, **limits)
