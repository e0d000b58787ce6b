"""Each kind of Parquet file that make24 writes opens in old readers and in new ones."""

import datetime
import json
import subprocess
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

COMMAND = Path(sys.executable).with_name("make24")
OLD_READERS = Path(sys.prefix) / "old-readers"
RELEASED = Path(__file__).parents[2] / "make24/tests/format-1/hands.parquet"
ROWS_OF = {
    "polars": "polars.read_parquet(path).height",
    "pyarrow.parquet": "pyarrow.parquet.read_table(path).num_rows",
    "duckdb": "len(duckdb.read_parquet(path).project('columns(*)::text').fetchall())",
    "datafusion": "datafusion.SessionContext().read_parquet(path).to_arrow_table().num_rows",
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The path of each file, and its rows."""
    folder = tmp_path_factory.mktemp("outputs")
    own = {
        "nums": [[4, 6], [1, 1]],
        "answer": ["4*6", "1+1"],
        "score": pyarrow.array([0.5, float("nan")], pyarrow.float32()),
        "when": [datetime.datetime(2024, 2, 29), None],
    }
    pyarrow.parquet.write_table(
        pyarrow.table(own), folder / "own.parquet", use_deprecated_int96_timestamps=True
    )
    (folder / "own.jsonl").write_text('{"nums": [4, 6], "answers": ["4*6"], "scores": [0.5]}')
    jobs = {
        "census": 1820,
        "census --cards 2 --by target --target 1..3": 3,
        "census --cards 2 --by hand": 91,
        "census --cards 2 --values 4,6 --list": 1,
        "sample 5 --columns all,novice_difficulty": 5,
        "annotate own.parquet": 2,
        "grade own.parquet": 2,
        "annotate own.jsonl": 1,
        "grade own.jsonl --each-answer": 1,
        f"annotate {RELEASED}": 30,
        "compare 0.parquet whole/hands/part-000000.parquet": 16,
    }
    run = {"cwd": folder, "check": True, "capture_output": True}
    subprocess.run([COMMAND, "census", "--steps", "integer", "--out", "whole"], **run)
    rows = {str(folder / "whole/hands/part-000000.parquet"): 1820}
    for at, (job, count) in enumerate(jobs.items()):
        subprocess.run([COMMAND, *job.split(), "--out", f"{at}.parquet"], **run)
        rows[str(folder / f"{at}.parquet")] = count
    return rows


def rows_by(reader, paths, *, is_old):
    # With -S, the old readers' folder is the only one that has packages.
    script = f"import sys, {reader}; print([{ROWS_OF[reader]} for path in sys.argv[1:]])"
    flags = ["-S"] if is_old else []
    folder = OLD_READERS if is_old else None
    run = subprocess.run(
        [sys.executable, *flags, "-c", script, *paths], cwd=folder, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize("reader", ROWS_OF)
def test_old_readers_open_every_output(outputs, reader):
    if reader != "polars" and sys.version_info >= (3, 14):
        pytest.skip("its old version has no wheel for this Python")
    assert rows_by(reader, outputs, is_old=True) == list(outputs.values())


@pytest.mark.parametrize("reader", ["polars", "pyarrow.parquet", "duckdb"])
def test_new_readers_open_every_output(outputs, reader):
    assert rows_by(reader, outputs, is_old=False) == list(outputs.values())
