import doctest
import json
import math
import os
import shutil
import signal
import struct
import subprocess
import sys
import threading
import warnings
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
import xxhash

import make24

COMMAND = Path(sys.executable).with_name("make24")


@pytest.mark.parametrize(
    "module", [make24, make24._census, make24._grading, make24._sample, make24.rewards]
)
def test_docstrings(module):
    failed, tried = doctest.testmod(module, extraglobs=vars(make24))
    assert (failed, tried > 0) == (0, True)


def test_keywords_take_ranges_lists_and_strings():
    spelled = make24.census(cards=3, values="1..10,25x1", target="18,24", columns="witness")
    built = make24.census(
        cards=3, values=[range(1, 11), {25: 1}], target=(24, 18), columns=["witness"]
    )
    assert pyarrow.table(spelled).equals(pyarrow.table(built))
    assert len(built) == 2 * 275


def test_holding_by_and_questions():
    game = {"cards": 3, "target": range(20, 30), "holding": ["1:11..13", "0..1:1,2"]}
    puzzles = polars.DataFrame(make24.census(columns=["needs", "distance"], **game))
    assert puzzles["hand"].n_unique() == 3 * (55 - 3)
    assert puzzles.filter("solvable")["distance"].max() == 0
    assert puzzles.filter(hand="3 4 12", target=24)["needs"].to_list() == [["mul"]]
    by_hand = polars.DataFrame(make24.census(by="hand", **game))
    by_target = polars.DataFrame(make24.census(by="target", **game))
    solvable = puzzles["solvable"].sum()
    assert by_hand["targets_made"].sum() == by_target["hands_solvable"].sum() == solvable
    frame = polars.DataFrame({"hand": ["3 3 8 8"]})
    assert make24.annotate(frame, columns="cards_used", use="any")["cards_used"][0] == 2


def test_readers_share_the_buffers():
    census = make24.census()
    first, second = (pyarrow.table(census)["expressions"].chunk(0) for _ in range(2))
    assert first.buffers()[1].address == second.buffers()[1].address
    assert polars.DataFrame(census)["expressions"].sum() == 86_699
    assert duckdb.sql("select sum(solutions) from census").fetchall() == [(3_017,)]
    assert census.to_pandas()["solvable"].sum() == 1_362


@pytest.mark.parametrize(("out", "rows"), [("a.parquet", "a.parquet"), ("run", "run/hands")])
def test_four_libraries_read_the_same_rows(tmp_path, out, rows):
    game = {"cards": 4, "target": range(20, 27)}
    make24.census(out=tmp_path / out, **game)
    path = tmp_path / rows
    glob = f"{path}/*.parquet" if path.is_dir() else str(path)
    expected = pyarrow.table(make24.census(**game)).to_pylist()
    assert pyarrow.parquet.read_table(path).to_pylist() == expected
    assert pyarrow.Table.from_pandas(pandas.read_parquet(path)).to_pylist() == expected
    assert polars.read_parquet(path).to_dicts() == expected
    assert duckdb.read_parquet(glob).fetchall() == [tuple(row.values()) for row in expected]


def test_the_game_is_in_both_kinds_of_metadata(tmp_path):
    make24.census(out=tmp_path / "a.parquet", cards=2)
    file = pyarrow.parquet.ParquetFile(tmp_path / "a.parquet")
    for metadata in file.metadata.metadata, file.schema_arrow.metadata:
        header = json.loads(metadata[b"make24"])
        assert (header["format_version"], header["game"]["cards"]) == (5, 2)


def test_the_digest_is_in_every_reader_and_is_as_documented(tmp_path):
    game, path = {"cards": 2, "target": range(1100)}, tmp_path / "a.parquet"
    digest, census = make24.census(out=path, **game)["digest"], make24.census(**game)
    footer = pyarrow.parquet.read_metadata(path).metadata
    table = pyarrow.table(census)
    for metadata in footer, pyarrow.parquet.read_table(path).schema.metadata, table.schema.metadata:
        stated = json.loads(metadata[b"make24"])
        assert (stated["digest"], stated["version"]) == (digest, make24.__version__)
    assert census.summary["digest"] == make24.verify(path, full=True)["digest"] == digest

    def spelt(cell):
        if isinstance(cell, str):
            return b"\1" + cell.encode() + b"\0"
        kind = {bool: "<?", int: "<q", float: "<d"}.get(type(cell))
        return b"\1" + struct.pack(kind, cell) if kind else b"\0"

    names = [name for name in table.column_names if name not in ("cards", "difficulty")]
    once = [name for name in names if name in ("hand_id", "hand", "orderings", "deals")]
    rows, total = table.to_pylist(), 0
    for first in range(0, len(rows), 1100):
        for piece in rows[first : first + 1024], rows[first + 1024 : first + 1100]:
            cells = [piece[0][name] for name in once]
            cells += [row[name] for row in piece for name in names if name not in once]
            total += xxhash.xxh3_128_intdigest(b"".join(map(spelt, cells)))
    whole = ",".join(names).encode() + (total % 2**128).to_bytes(16, "little")
    assert xxhash.xxh3_128_hexdigest(whole) == digest


def test_verify_fails_on_a_rewritten_file(tmp_path):
    table = pyarrow.table(make24.census(cards=3))
    witnesses = [row["witness"] if row["hand"] != "1 3 8" else "8*3+1" for row in table.to_pylist()]
    altered = table.set_column(table.column_names.index("witness"), "witness", [witnesses])
    for changed, ok in (table, True), (altered, False), (table.slice(1), False):
        pyarrow.parquet.write_table(changed, tmp_path / "a.parquet")
        assert make24.verify(tmp_path / "a.parquet")["ok"] is ok


def test_errors_carry_the_command_lines_messages(tmp_path):
    refused = subprocess.run([COMMAND, "census", "--values=9..1"], capture_output=True, text=True)
    with pytest.raises(ValueError) as raised:
        make24.census(values="9..1")
    assert (refused.returncode, refused.stderr) == (2, f"make24: {raised.value}\n")
    with pytest.raises(ValueError, match="unexpected argument .crads."):
        make24.census(crads=5)
    with pytest.raises(OSError, match="cannot read"):
        make24.summary(tmp_path / "absent.parquet")


def test_ctrl_c_stops_a_run_that_then_resumes(tmp_path):
    game = {"cards": 8, "values": "1..11", "columns": "expressions", "progress": False}

    def interrupt():
        # This thread could not run at all if the census held the GIL.
        while not (tmp_path / "unfinished/share-0/lock").exists():
            threading.Event().wait(0.005)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        make24.census(out=tmp_path, threads=1, **game)
    assert not (tmp_path / "hands").exists()
    resumed = make24.census(out=tmp_path, **game)
    assert resumed["expressions"] == make24.census(**game).summary["expressions"]


def test_single_hands():
    assert make24.solve("A 2 3 4")["expressions"] == 242
    assert make24.solve([1, 1], target=3)["nearest"] == {"value": "2", "witness": "1+1"}
    values = [Fraction(reached["value"]) for reached in make24.reach([2, 3], range=range(0, 2))]
    assert values == [Fraction(2, 3), 1]


def test_grade_takes_one_answer_or_many():
    assert make24.grade([4, 6], "4×6") and not make24.grade([4, 6], "4+6")
    answers = ["4*6", None, math.nan, "\ud800"]
    reasons = [verdict.reason for verdict in make24.grade([4, 6], answers)]
    assert reasons == ["ok", "no_answer", "no_answer", "syntax"]
    many = make24.grade([[4, 6], "3 8"] * 2_000, ["4*6", "3+8"] * 2_000, [24, 11] * 2_000)
    assert len(many) == 4_000 and all(many)
    assert make24.grade("1 5", "5^1", 5, ops="pow").valid
    with pytest.raises(ValueError, match="2 hands, 1 answers"):
        make24.grade(["4 6", "3 8"], ["4*6"])


def test_grade_reads_arrow_strings_and_chat_messages():
    hand, right, wrong = [3, 3, 8, 8], "8/(3-8/3)", "3+3+8+8"
    asked = {"role": "user", "content": right}

    def said(content):
        return {"role": "assistant", "content": content}

    chat = [asked, said(wrong), asked, said(right)]
    one_answer = [
        pyarrow.scalar(right),
        pyarrow.scalar(right, pyarrow.large_string()),
        right.encode(),
        said(right),
        said([{"type": "image"}, {"type": "text", "text": right}]),
        [said(right)],
        chat,
        pyarrow.scalar(chat),
        SimpleNamespace(**said(right)),
    ]
    for answer in one_answer:
        assert make24.grade(hand, answer) == (True, "ok", "24"), answer
    assert make24.grade(hand, [asked]).reason == "no_answer"

    batches = [
        pyarrow.array([right, wrong, None]),
        pyarrow.chunked_array([[right], [wrong, None]]),
        polars.Series([right, wrong, None]),
        pandas.Series([right, wrong, pandas.NA], dtype="string"),
        [chat, [said(wrong)], []],
        pyarrow.array([chat, [said(wrong)], None]),
        polars.Series([chat, [said(wrong)], None]),
        pyarrow.table({"chat": [chat, [said(wrong)], None]}).to_pandas()["chat"],
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for answers in batches:
            for hands in hand, pyarrow.array([hand] * 3), pyarrow.array(["3 3 8 8"] * 3):
                reasons = [v.reason for v in make24.grade(hands, answers, pyarrow.array([24] * 3))]
                assert reasons == ["ok", "wrong_value", "no_answer"], answers
    assert all(make24.grade([hand, "4 6"], [said(right), said("4*6")]))


@pytest.mark.parametrize("answer", [24, object(), [24]])
def test_grade_warns_of_a_type_that_it_cannot_read(answer):
    with pytest.warns(UserWarning, match="cannot read an answer of type"):
        verdict = make24.grade([4, 6], [answer])
    assert verdict == [(False, "no_answer", None)]


def test_a_budget_that_drops_the_nearest_value_warns():
    assert make24.solve("2 3 5 7 11 13", 100_003)["nearest"]["value"] == "30030"
    with pytest.warns(UserWarning, match="nearest value is left out"):
        assert make24.solve("2 3 5 7 11 13", 100_003, memory="16MB")["nearest"] is None


def test_a_dry_run_and_a_forced_method():
    plan = make24.census(cards=9, columns="expressions", memory="64GB", dry_run=True)
    assert (plan["method"], plan["rows"], plan["budget"]) == ("join", 270_270, 64 * 10**9)
    joined, searched = (make24.census(columns="expressions", method=m) for m in ("join", "search"))
    assert pyarrow.table(joined).equals(pyarrow.table(searched))
    with pytest.raises(ValueError, match="with out= the rows go to a file"):
        make24.census(game="countdown", memory="200MB")


@pytest.mark.skipif(not shutil.which("readelf"), reason="it reads ELF")
def test_the_module_takes_no_static_tls():
    dynamic = subprocess.check_output(["readelf", "--dynamic", make24._native.__file__], text=True)
    assert "NEEDED" in dynamic and "STATIC_TLS" not in dynamic


def test_annotate_looks_past_empty_and_short_batches():
    rows = pyarrow.table({"input": ["", "4 6", "5 5"], "output": [None, 10, 25]})
    batches = [rows.to_batches()[0].slice(*span) for span in [(0, 0), (0, 1), (1, 2)]]
    reader = pyarrow.RecordBatchReader.from_batches(rows.schema, batches)
    result = make24.annotate(reader, columns="witness", progress=False)
    assert result["witness"].to_pylist() == [None, "4+6", "5*5"]


def test_annotate_takes_polars_columns_of_nulls():
    frame = polars.DataFrame(
        {"hand": ["4 6"], "none": [None], "list": [[None]], "nested": [{"a": None}]}
    )
    frame = frame.with_columns(wide=polars.lit(1, polars.Int128))
    result = make24.annotate(frame, columns="witness", progress=False)
    assert result[frame.columns].equals(frame) and result[frame.columns].schema == frame.schema
    assert result["witness"].to_list() == ["4*6"]


def test_annotate_returns_the_kind_of_frame_it_was_given():
    data = {"nums": [[8, 3, 8, 3], [1, 1]], "target": [24.0, 24.0], "witness": ["mine", "too"]}
    for make in pandas.DataFrame, polars.DataFrame, pyarrow.table:
        frame = make(data)
        result = make24.annotate(frame, columns="witness", progress=False)
        assert type(result) is type(frame)
        table = pyarrow.table(result)
        assert table["witness"].to_pylist() == ["mine", "too"]
        assert table["make24_witness"].to_pylist() == ["8/(3-8/3)", None]


def test_annotate_keeps_a_pandas_index_and_bad_rows():
    frame = pandas.DataFrame({"Puzzles": ["4 6", [3, 8], "?", None]}, index=[7, 7, 5, 1])
    result = make24.annotate(frame, progress=False)
    assert result[["Puzzles"]].equals(frame) and list(frame.columns) == ["Puzzles"]
    assert result["expressions"].tolist() == [2, 2, pandas.NA, pandas.NA]
    assert result["error"].notna().tolist() == [False, False, True, True]


def test_the_middle_of_a_search_can_be_asked_about():
    state = [Fraction(8, 3), 3, -8]
    assert make24.solve(state, 0)["hand"] == "-8 8/3 3"
    assert make24.solve([2, 3, 4], Fraction(1, 6))["exact_target"] == "1/6"
    assert [one["value"] for one in make24.reach(state, target=[Fraction(-1, 9), 99])] == ["-1/9"]
    assert make24.grade(state, "8/3 * 3 + -8", 0)
    assert make24.grade([[2, 3, 4]], ["2/3/4"], [Fraction(1, 6)])[0]
    frame = pandas.DataFrame({"nums": [state, [1, 2]], "goal": [0, Fraction(1, 2)]})
    assert make24.annotate(frame).solvable.tolist() == [True, True]
    assert make24.grade([4, 6], "6*4", order="fixed").reason == "wrong_order"
