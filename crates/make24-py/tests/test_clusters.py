import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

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


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            processes=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_worker_killed_mid_run_costs_no_rows(client, tmp_path):
    game = {"cards": 8, "values": range(1, 12), "columns": "expressions"}
    address, pid = next(iter(client.run(os.getpid).items()))
    killed = threading.Event()

    def kill_when_busy():
        while not (any(tmp_path.glob("*/*/received")) and client.processing()[address]):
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


@pytest.mark.skipif(not shutil.which("parallel") and "CI" not in os.environ, reason="no parallel")
def test_the_gnu_parallel_recipe_of_the_docs(tmp_path):
    recipe = re.search(r"```sh\n(parallel .*?)```", (ROOT / "docs/clusters.md").read_text(), re.S)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = recipe[1].replace("--cards 8", "--cards 6")
    subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
    )
    assert same_rows(tmp_path / "runs/eight", cards=6, columns="expressions")
