import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pyarrow
import pyarrow.parquet
import pytest
from distributed import Client, LocalCluster

import make24
import make24.dask

ROOT = Path(__file__).parents[3]


def same_rows(run, **game):
    expected = pyarrow.table(make24.census(progress=False, **game))
    return pyarrow.parquet.read_table(run / "hands").to_pylist() == expected.to_pylist()


@contextlib.contextmanager
def cluster_client(workers, **options):
    with (
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **options,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_the_number_of_shards_waits_for_the_workers(tmp_path, monkeypatch):
    counts, begin = [], make24._native.begin_shards

    def counted(out, shards, usual_shards, *rest):
        counts.append(usual_shards)
        return begin(out, shards, usual_shards, *rest)

    monkeypatch.setattr(make24._native, "begin_shards", counted)
    with cluster_client(0) as client:
        client.cluster.scale(3)
        make24.dask.census(client, tmp_path / "run", cards=3, progress=False)
    assert counts == [6]
    assert same_rows(tmp_path / "run", cards=3)


@pytest.fixture(scope="module")
def client():
    with cluster_client(2) as client:
        yield client


def scratch_folders(client):
    def folders(dask_worker):
        return [path.name for path in Path(dask_worker.local_directory).glob("make24-*")]

    return [name for names in client.run(folders).values() for name in names]


def test_a_worker_killed_mid_run_costs_no_rows(client, tmp_path):
    game = {"cards": 8, "values": range(1, 12), "columns": "expressions"}
    address, pid = next(iter(client.run(os.getpid).items()))
    killed = threading.Event()

    def kill_when_busy():
        while not (any(tmp_path.glob("*/*/join.totals")) and client.processing()[address]):
            killed.wait(0.01)
        os.kill(pid, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_when_busy, daemon=True).start()
    make24.dask.census(client, tmp_path, shards=8, **game)
    assert killed.is_set()
    assert same_rows(tmp_path, **game)


def test_shards_by_hand_come_back_too(client, tmp_path):
    assert make24.dask.census(client, tmp_path, cards=5)["solvable"] == 6_095
    assert same_rows(tmp_path, cards=5)
    with pytest.raises(ValueError, match="already exists"):
        make24.dask.census(client, tmp_path, cards=5)


def test_a_damaged_shard_is_asked_for_again(client, tmp_path, monkeypatch):
    game = {"cards": 6, "columns": "expressions"}
    merges = []
    with monkeypatch.context() as patch:
        patch.setattr(make24, "merge", lambda _, **options: merges.append(options))
        make24.dask.census(
            client, tmp_path, shards=3, threads=1, memory="1GB", progress=False, **game
        )
    assert merges == [{"progress": False, "threads": "1", "memory": "1GB"}]

    saved = next(tmp_path.glob("*/share-1/join.totals"))
    saved.write_bytes(saved.read_bytes()[:-1])
    make24.dask.census(client, tmp_path, **game)
    assert same_rows(tmp_path, **game)


def test_cancelled_shards_stop_and_leave_nothing(client, tmp_path):
    def interrupt():
        while not scratch_folders(client):
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        # Five billion rows, which no test could wait for.
        make24.dask.census(client, tmp_path, shards=2, values="1..600", columns="expressions")
    for address in client.nthreads():
        assert client.submit(abs, -1, workers=[address], pure=False).result(timeout=60) == 1
    assert not scratch_folders(client)


def test_shards_keep_within_a_workers_limit(tmp_path):
    def resident():
        return psutil.Process().memory_info().rss

    game = {"cards": 8, "columns": "expressions"}
    with cluster_client(1, memory_limit="600MB") as client:
        with pytest.raises(ValueError, match="needs up to about"):
            make24.dask.census(client, tmp_path / "ten", cards=10, columns="expressions", retries=0)
        assert not scratch_folders(client)

        [before] = client.run(resident).values()
        summary = make24.dask.census(client, tmp_path / "eight", shards=2, **game)
        [after] = client.run(resident).values()
    assert summary["expressions"] == make24.census(**game).summary["expressions"]
    # A shard takes about 100 MB while it runs.
    assert after - before < 50e6


@pytest.mark.skipif(not shutil.which("parallel") and "CI" not in os.environ, reason="no parallel")
def test_the_gnu_parallel_recipe_of_the_docs(tmp_path):
    recipe = re.search(r"```sh\n(parallel .*?)```", (ROOT / "docs/clusters.md").read_text(), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = recipe[1].replace("--cards 8", "--cards 6")
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    assert same_rows(tmp_path / "runs/eight", cards=6, columns="expressions")
