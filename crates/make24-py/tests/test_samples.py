"""Samples, lists and comparisons, as a notebook uses them."""

import io
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas
import polars
import pyarrow
import pytest
from scipy.stats import chisquare

import make24

COMMAND = Path(sys.executable).with_name("make24")


def test_a_sample_is_that_of_the_command():
    sample = make24.sample(
        60, cards=range(3, 6), levels=3, split={"a": 2, "b": 1}, keep={"level": [1, 3]}, seed=5
    )
    options = "--cards 3..5 --levels 3 --split a=2,b=1 --keep level=1,3 --seed 5"
    printed = subprocess.check_output([COMMAND, "sample", "60", *options.split()])
    rows = polars.read_csv(io.BytesIO(printed))
    assert polars.DataFrame(sample).drop("nums").equals(rows.drop("nums"))
    assert sample.summary["split"] == {"a": 40, "b": 20}


def test_a_frame_is_excluded_as_a_file_is():
    first = make24.sample(1000, seed=1).to_pandas()
    rest = make24.sample(362, exclude=first[["nums"]]).to_pandas()
    assert pandas.concat([first, rest]).hand.nunique() == 1362
    with pytest.raises(ValueError, match="found only 362"):
        make24.sample(363, exclude=[first])


def test_every_value_of_a_deck_with_countless_hands_is_as_likely():
    game = {"cards": 30, "values": "1..400", "copies": "unlimited", "use": "any", "target": 1}
    rows = polars.DataFrame(make24.sample(1000, **game, weight="draw", seed=3))
    assert chisquare(rows["nums"].explode().value_counts()["count"]).pvalue > 0.001


@pytest.mark.parametrize("sides", [("train", "test"), ("easy", "val")])
def test_a_folder_loads_as_its_splits(tmp_path, sides):
    split = dict(zip(sides, (90, 10), strict=True))
    make24.sample(100, layout="trl", split=split, out=f"{tmp_path}/data/")
    script = f"""
import datasets
data = datasets.load_dataset("data")
assert data.num_rows == {split}, data
assert data["{sides[1]}"][0]["prompt"][0]["role"] == "user"
"""
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    command = [sys.executable, "-c", script]
    subprocess.run(command, cwd=tmp_path, env=os.environ | offline, check=True)


def test_a_worksheet_has_the_easiest_first_and_its_answers_apart(tmp_path):
    path = tmp_path / "sheet.xlsx"
    make24.sample(30, values="1..10", columns="difficulty", unsolvable=0.1, seed=2, out=path)
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Puzzles", "Answers"]
    puzzles, answers = (
        [row for row in sheet.values if isinstance(row[0], int)] for sheet in book.worksheets
    )
    assert [row[:3] for row in puzzles] == [row[:3] for row in answers]
    assert {cell for row in puzzles for cell in row[3:]} == {None}
    _, hands, targets, texts, scores = zip(*answers, strict=True)
    claims = [text.split("; nearest")[0] for text in texts]
    assert all(verdict.valid for verdict in make24.grade(hands, claims, targets))
    scores = [round(score, 6) for score in scores if score is not None]
    assert (len(scores), scores) == (27, sorted(scores))


def test_a_worksheet_has_a_page_for_each_level(tmp_path):
    path = tmp_path / "sheet.xlsx"
    make24.sample(30, levels=3, unsolvable=0.1, columns="steps", seed=2, out=path)
    puzzles, answers = openpyxl.load_workbook(path).worksheets
    levels = [row[3] for row in puzzles.values]
    assert [levels[end.id - 1 : end.id + 1] for end in puzzles.row_breaks.brk] == [[1, 2], [2, 3]]
    assert "Name" in puzzles["A1"].value and "Date" in puzzles["A1"].value
    assert puzzles.print_title_rows == "$1:$3" and puzzles["B4"].font.size >= 14
    assert not any("*" in str(cell) for row in answers.values for cell in row)


@pytest.mark.parametrize("name", ["run", "one.parquet", "one.csv", "one.jsonl"])
@pytest.mark.parametrize("rows", [{}, {"by": "hand"}, {"by": "target"}, {"columns": "needs,game"}])
def test_read_gives_back_the_census_and_its_game(tmp_path, name, rows):
    game = {"cards": 3, "values": "1..6", "target": "6,24"}
    make24.census(**game, **rows, out=tmp_path / name)
    stored = make24.read(tmp_path / name, **(game if name.endswith(("csv", "jsonl")) else {}))
    fresh = make24.census(**stored.game, **rows)
    assert pyarrow.table(stored).equals(pyarrow.table(fresh))
    assert stored.game == make24.census(**game).game


def test_lists_comparisons_and_summaries_are_frames(tmp_path):
    paths = [tmp_path / name for name in ("plain.parquet", "factorial.parquet", "list.parquet")]
    make24.census(cards=3, out=paths[0])
    make24.census(cards=3, ops="add,sub,mul,div,factorial", out=paths[1])
    rates = polars.DataFrame(make24.summary(paths[:2]))
    rescued = polars.DataFrame(make24.compare(*paths[:2]))
    assert len(rescued) == rates["solvable"].diff()[1] > 0
    assert rescued["witness_b"].str.contains("!").all()

    listed = polars.DataFrame(make24.census(list=True))
    make24.census(list=True, out=paths[2])
    assert len(listed) == 3017
    assert listed.equals(polars.DataFrame(make24.read(paths[2])))
