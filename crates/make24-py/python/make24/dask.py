"""Runs a census on a `dask.distributed` cluster. This needs the extra `make24[dask]`.

Workers need make24 installed, and no disk in common: each sends its shard back through Dask.
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import make24
from make24 import _native
from make24._calls import Option, PathLike, Watcher, arguments, spelled

try:
    from distributed import Client, as_completed
except ImportError as error:
    raise ImportError("make24.dask needs Dask; pip install 'make24[dask]'") from error

__all__ = ["census"]

_SETTINGS = "unfinished/settings.json"
# Marks a shard that arrived whole, so that a later call does not ask for it again.
_RECEIVED = "received"


def _share(run: Path, index: int) -> Path:
    return run / "unfinished" / f"share-{index}"


def _run_shard(
    index: int, count: int, settings: bytes, options: dict[str, Any]
) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory(prefix="make24-") as scratch:
        run = Path(scratch, "run")
        make24.census(out=run, shard=f"{index}/{count}", progress=False, **options)
        if (run / _SETTINGS).read_bytes() != settings:
            raise ValueError(
                f"a worker has make24 {make24.__version__}; install the client's there"
            )
        return {file.name: file.read_bytes() for file in _share(run, index).iterdir()}


def _receive(share: Path, files: dict[str, bytes]) -> None:
    shutil.rmtree(share, ignore_errors=True)
    share.mkdir()
    for name, content in files.items():
        (share / name).write_bytes(content)
    (share / _RECEIVED).touch()


def census(
    client: Client,
    out: PathLike,
    *,
    shards: int | None = None,
    retries: int = 3,
    force: bool = False,
    progress: bool = True,
    **options: Option,
) -> dict[str, Any]:
    """Runs the shards of a census on a cluster, merges them here, and returns the summary.

    If it is interrupted, the same call goes on from the shards that have arrived.

    Args:
        client: The cluster's client.
        out: The run directory, on the client's machine.
        shards: How many; by default two for each thread of the cluster, or what an unfinished
            run in `out` has.
        retries: How often a shard that raises is tried again. Dask itself reruns the shards of
            a worker that dies.
        force: Replace a finished run, or discard an unfinished one with other settings.
        progress: Show notes and progress on standard error.
        options: Those of `make24.census`. `threads` is for each shard, and defaults to 1, since
            Dask gives a task one thread. `memory` is for each shard, and for the merge.
    """
    run = Path(out)
    given: dict[str, Any] = {
        name: spelled(value) for name, value in options.items() if value is not None
    }
    if shards is None and (run / _SETTINGS).exists() and not force:
        shards = json.loads((run / _SETTINGS).read_bytes())["shards"]
    if shards is None:
        shards = 2 * max(1, sum(client.nthreads().values()))
    given.setdefault("threads", 1)

    with Watcher(progress) as watcher:
        start = {**given, "out": run, "shard": f"0/{shards}", "force": force}
        _native.begin(arguments("census", start), watcher)
        settings = (run / _SETTINGS).read_bytes()
        pending = {
            client.submit(_run_shard, i, shards, settings, given, retries=retries, pure=False): i
            for i in range(shards)
            if force or not (_share(run, i) / _RECEIVED).exists()
        }
        try:
            for future in as_completed(list(pending)):
                _receive(_share(run, pending[future]), future.result())
                del pending[future]
                future.release()
                watcher("shards", 1 - len(pending) / shards, [])
        finally:
            client.cancel(list(pending))
    return make24.merge(run, memory=given.get("memory"), progress=progress)
