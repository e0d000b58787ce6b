"""Parquet from other writers comes out of `annotate` and `grade` as it went in."""

import datetime
import decimal
import json
import subprocess
import sys
import uuid
from pathlib import Path

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import make24

COMMAND = Path(sys.executable).with_name("make24")
PUZZLES = {"nums": [[4, 6], [1, 1]], "answer": ["4*6", "1+1"]}


def extend(source, out="out.parquet", command="annotate", status=0):
    out = source.with_name(out)
    run = subprocess.run([COMMAND, command, source, "--out", out, "--force"], capture_output=True)
    assert run.returncode == status, run.stderr
    return out if status == 0 else run.stderr.decode()


def assert_same(source, out, **reading):
    before, after = (pyarrow.parquet.ParquetFile(path, **reading) for path in (source, out))
    assert all(
        before.schema.column(at).equals(after.schema.column(at)) for at in range(len(before.schema))
    )
    own = after.read().select(before.schema_arrow.names)
    assert own.equals(before.read(), check_metadata=True)


@pytest.mark.parametrize("command", ["annotate", "grade"])
def test_every_type_and_all_metadata_are_kept(tmp_path, command):
    columns = {
        "id": pyarrow.array([uuid.uuid4().bytes, None], pyarrow.uuid()),
        "json": pyarrow.array(['{"a": 1}', None], pyarrow.json_()),
        "day": pyarrow.array([datetime.date(2024, 2, 29), None], pyarrow.date64()),
        "flag": pyarrow.array([True, False]).dictionary_encode(),
        "price": pyarrow.array([decimal.Decimal("1.10"), None]),
        "when": pyarrow.array([0, None], pyarrow.timestamp("s", "Asia/Tokyo")),
        "took": pyarrow.array([5, None], pyarrow.duration("ms")),
        "tags": pyarrow.array([[("a", 1)], None], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
        "half": pyarrow.array([1.5, None], pyarrow.float16()),
        "none": pyarrow.nulls(2),
    }
    features = json.dumps({"info": {"features": {"answer": {"dtype": "string", "_type": "Value"}}}})
    table = pyarrow.table(PUZZLES | columns, metadata={"huggingface": features})
    pyarrow.parquet.write_table(table, source := tmp_path / "in.parquet")
    out = extend(source, command=command)
    assert_same(source, out)
    assert pyarrow.parquet.read_metadata(out).metadata[b"huggingface"].decode() == features
    added = "solvable" if command == "annotate" else "valid"
    assert duckdb.read_parquet(str(out)).project(added).fetchall() == [(True,), (False,)]
    assert (
        json.loads(extend(source, "out.jsonl", command).read_text().split("\n")[0])["flag"] is True
    )


def test_pandas_gets_its_index_and_types_back(tmp_path):
    frame = pandas.DataFrame(PUZZLES, index=pandas.Index(["x", "y"], name="key"))
    frame["count"] = pandas.array([2**60 + 1, None], "Int64")
    frame["level"] = pandas.Categorical(["low", "high"], ["low", "high"], ordered=True)
    frame.to_parquet(source := tmp_path / "in.parquet")
    result = pandas.read_parquet(extend(source))
    pandas.testing.assert_frame_equal(result[frame.columns], pandas.read_parquet(source))
    assert result["solvable"].to_dict() == {"x": True, "y": False}


def test_polars_gets_its_types_back(tmp_path):
    frame = polars.DataFrame(PUZZLES).with_columns(
        none=None,
        kind=polars.lit("a", polars.Enum(["b", "a"])),
        group=polars.lit("c", polars.Categorical),
    )
    frame.write_parquet(source := tmp_path / "in.parquet")
    result = polars.read_parquet(extend(source))
    assert result[frame.columns].equals(frame) and result[frame.columns].schema == frame.schema


def test_int96_timestamps_keep_their_dates(tmp_path):
    last = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1)]
    columns = {"far": last, "fine": pyarrow.array([1, None], pyarrow.timestamp("ns"))}
    source = tmp_path / "in.parquet"
    for store_schema in True, False:
        pyarrow.parquet.write_table(
            pyarrow.table(PUZZLES | columns),
            source,
            use_deprecated_int96_timestamps=True,
            store_schema=store_schema,
        )
        assert_same(source, extend(source), coerce_int96_timestamp_unit="us")
        row = json.loads(extend(source, "out.jsonl").read_text().split("\n")[0])
        assert (row["far"], row["fine"]) == ("9999-12-31T00:00:00", "1970-01-01T00:00:00.000000001")


def test_an_interval_is_kept_or_refused_by_name(tmp_path):
    source = tmp_path / "in.parquet"
    duckdb.sql(
        f"copy (select '4 6' hand, interval '14 months 3 days' span, uuid() id) to '{source}'"
    )
    own = [
        duckdb.sql(f"select span::text, id, typeof(id) from '{path}'").fetchall()
        for path in (source, extend(source))
    ]
    assert own[0] == own[1] and own[0][0][0] == "1 year 2 months 3 days"
    assert 'the column "span" cannot be written as text' in extend(source, "out.csv", status=2)


def test_small_dictionaries_may_differ_between_row_groups(tmp_path):
    kind = pyarrow.dictionary(pyarrow.int8(), pyarrow.string())
    names = [[f"{group}-{at}" for at in range(100)] for group in range(3)]
    schema = pyarrow.schema({"hand": pyarrow.string(), "name": kind})
    with pyarrow.parquet.ParquetWriter(source := tmp_path / "in.parquet", schema) as writer:
        for some in [[], *names, []]:
            writer.write_table(
                pyarrow.table([["4 6"] * len(some), pyarrow.array(some, kind)], schema=schema)
            )
    out = pyarrow.parquet.read_table(extend(source))
    assert (out["name"].type, out["name"].to_pylist()) == (kind, sum(names, []))
    assert polars.read_csv(extend(source, "out.csv"))["name"].to_list() == sum(names, [])


@pytest.mark.parametrize("rows", [0, 120_001])
def test_added_columns_stay_beside_their_rows(tmp_path, rows):
    table = pyarrow.table(
        {
            "nums": pyarrow.array(
                [[at % 30, 24 - at % 23] for at in range(rows)], pyarrow.list_(pyarrow.int64())
            )
        }
    )
    pyarrow.parquet.write_table(table, source := tmp_path / "in.parquet", row_group_size=110_000)
    assert_same(source, out := extend(source))
    result = polars.read_parquet(out)
    assert result["hand"].to_list() == [
        " ".join(map(str, sorted(nums))) for nums in result["nums"].to_list()
    ]


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_nan_and_infinity_are_kept_in_json_lines(tmp_path):
    floats = [float("nan"), float("-inf")]
    columns = {"loss": floats, "steps": [floats, None], "fine": [0.1, None]}
    pyarrow.parquet.write_table(pyarrow.table(PUZZLES | columns), source := tmp_path / "in.parquet")
    out = tmp_path / "out.jsonl"
    run = subprocess.run([COMMAND, "grade", source, "--out", out], capture_output=True, text=True)
    assert 'NaN and Infinity in "loss", "steps" as' in run.stderr
    assert repr({name: [row[name] for row in rows_of(out)] for name in columns}) == repr(columns)


@pytest.mark.parametrize("binary", [pyarrow.binary(), pyarrow.large_binary(), pyarrow.binary(3)])
def test_bytes_are_read_as_text_and_decimals_as_numbers(tmp_path, binary):
    thousandths = pyarrow.decimal128(38, 3)
    columns = {
        "nums": pyarrow.array([[4, 6], [10, 100], [4, 6]], pyarrow.list_(thousandths)),
        "target": pyarrow.array([24, 1000, decimal.Decimal("24.001")], thousandths),
        "answer": pyarrow.array([b"4*6", b"\xff+1", b"4*6"], binary),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), source := tmp_path / "in.parquet")
    rows = rows_of(extend(source, "out.jsonl", "grade"))
    assert [row["reason"] for row in rows] == ["ok", "syntax", "wrong_value"]


@pytest.mark.parametrize(
    ("column", "change", "status", "said"),
    [
        ("solutions", lambda table: [999] * len(table), 0, "not checked in every row: solutions"),
        ("witness", lambda table: table["witness"].fill_null(""), 1, "`witness` is empty text"),
        ("expressions", lambda table: table["expressions"].to_numpy() + 0.5, 1, "no Int64"),
    ],
)
def test_verify_sees_what_another_tool_changed(tmp_path, column, change, status, said):
    path = tmp_path / "census.parquet"
    census = [COMMAND, "census", "--cards", "2", "--columns", "witness,expressions", "--out", path]
    subprocess.run(census, check=True, capture_output=True)
    table = pyarrow.parquet.read_table(path)
    columns = dict(zip(table.column_names, table.columns, strict=True)) | {column: change(table)}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=table.schema.metadata), path)
    run = subprocess.run([COMMAND, "verify", path], capture_output=True, text=True)
    assert said in run.stdout + run.stderr
    assert run.returncode == status


@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream"])
def test_a_column_of_128_bits_is_refused_by_name(tmp_path, capfd, write):
    frame = polars.DataFrame({"hand": ["3 8"]}).with_columns(wide=polars.lit(1, polars.Int128))
    getattr(frame, write)(tmp_path / "in")
    assert make24._native.run(["make24", "annotate", str(tmp_path / "in")]) == 2
    assert '"wide" of 128-bit integers' in capfd.readouterr().err
    nested = frame.with_columns(polars.concat_list("wide"))
    assert make24.annotate(nested)["solvable"].to_list() == [True]


def test_every_column_that_make24_writes_describes_itself(tmp_path):
    own = pyarrow.table({"puzzle": ["3 8"], "reply": ["3*8"], "label": [True]})
    make24.threshold(out=tmp_path / "thresholds.parquet")
    make24.census(columns="all", out=tmp_path / "census.parquet")
    tables = [
        *(pyarrow.parquet.read_table(path) for path in tmp_path.iterdir()),
        *(make24.census(cards="2..3", by=by, columns="all") for by in ("puzzle", "hand", "target")),
        make24.census(list=True),
        make24.compare(make24.census(), make24.census(steps="integer")),
        make24.solve("1 3", ["1/3", 4], columns="all"),
        make24.annotate(own, columns="all"),
        make24.grade_frame(own, columns="all", against="label")[0],
        *(
            make24.sample(9, columns="all", levels=2, split="a=1,b=1", layout=layout)
            for layout in ("trl", "verl")
        ),
    ]
    for field in (field for table in tables for field in pyarrow.table(table).schema):
        sentence = (field.metadata or {}).get(b"description", b"").decode()
        assert sentence.endswith(".") != (field.name in own.column_names), field.name
        assert field.name != "hand_id" or "only within one deck and hand size" in sentence
