"""What a notebook does with a census, and the example notebook."""

import pickle
from pathlib import Path

import matplotlib
import nbclient
import nbformat
import pytest

import make24

matplotlib.use("agg")


def pictures(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


def test_the_example_notebook_runs_and_is_stored_with_its_outputs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "examples/census.ipynb", as_version=4)
    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    stored = pictures(notebook)
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="python3", timeout=600)
    assert pictures(notebook) == stored == 4


def test_rows_show_themselves_convert_and_pickle():
    census, sample = make24.census(), make24.sample(20, seed=1, prompt="<{nums}>")
    assert "1,362 of 1,820 hands are solvable: 74.84% by hand" in str(census)
    assert "<td>1 1 1 8</td>" in census._repr_html_() and "and 1,810 more rows" in str(census)
    assert "20 of 20 puzzles" in sample._repr_html_() and "<td>&lt;" in sample._repr_html_()
    for rows in (
        census,
        sample,
        make24.census(list=True),
        make24.solve("2 3", [5, 7], columns="all"),
    ):
        copy = pickle.loads(pickle.dumps(rows))
        assert (type(copy), copy.summary, str(copy)) == (type(rows), rows.summary, str(rows))
        assert copy.to_arrow().equals(rows.to_arrow(), check_metadata=True)
        assert rows.head(2).to_polars().equals(rows.to_polars().head(2))


def test_a_census_in_memory_is_summarised_compared_and_verified(tmp_path):
    census, whole = make24.census(), make24.census(steps="integer")
    make24.census(out=tmp_path / "four.parquet")
    assert make24.summary(census) == make24.summary(tmp_path / "four.parquet")
    assert [row["solvable"] for row in make24.summary([census, whole])] == [1362, 1346]
    assert len(make24.compare(tmp_path / "four.parquet", whole)) == 16
    assert make24.verify(whole)["ok"]
    edited = census.to_pandas()
    edited.loc[7, "expressions"] += 1
    assert not make24.verify(edited)["ok"]
    make24.summary([census, whole], out=tmp_path / "rates.md")
    assert "| `--steps integer` | 24 | 1,820 | 1,346 |" in (tmp_path / "rates.md").read_text()


def test_threshold_and_several_targets():
    assert make24.threshold(values="1..10")["threshold"] == 7
    assert [each["solvable"] for each in make24.solve([2, 3], range(4, 7))] == [False, True, True]
    assert make24.solve([2, 3], range(4, 9), columns="witness").summary["missed"] == "4,7..8"
    assert make24.solve([9, 8], 1.125)["witness"] == "9/8" and make24.grade([9, 8], "9/8", 1.125)


def test_a_plot_has_the_numbers_of_its_census():
    by_target = make24.census(target=range(23, 26), by="target").plot()
    assert by_target.patches[1].get_height() == pytest.approx(100 * 217_817 / 270_725)
    spreads = make24.census().plot()
    assert [axes.get_xlabel() for axes in spreads] == [
        "distinct solutions",
        "expressions",
        "difficulty",
    ]
    assert all(sum(bar.get_height() for bar in axes.patches) == 1362 for axes in spreads)
    with pytest.raises(ValueError, match="no counts or scores"):
        make24.census(columns="witness").plot()


def test_several_sizes_are_one_table_with_a_line_or_a_row_of_colours_each(tmp_path):
    sizes = make24.census(cards=range(3, 8), target=range(20, 25), by="target")
    assert sizes.to_polars().columns[:2] == ["size", "target"] and len(sizes) == 25
    assert len(make24.census(**sizes.game, by="target")) == 25 and "3..7 cards" in repr(sizes)
    assert make24.verify(sizes)["ok"] and len(make24.summary(sizes)) == 25
    assert make24.summary(sizes, grid=True)[4]["cards 4"] == 1362 / 1820

    axes = sizes.plot()
    assert [line.get_label() for line in axes.lines] == list("34567")
    assert axes.lines[1].get_ydata()[4] == pytest.approx(100 * 217_817 / 270_725)
    assert max(axes.lines[4].get_ydata()) == 100 < axes.get_ylim()[1]
    assert axes.figure.get_suptitle().startswith("Cards 3..7, values 1..13")
    assert sizes.plot(weight="hand").lines[1].get_ydata()[4] == pytest.approx(100 * 1362 / 1820)
    with pytest.raises(ValueError, match="by hand, draw, and none by 'deal'"):
        make24.census(copies="unlimited", target="1..2", by="target").plot(weight="deal")
    cells = sizes.plot(kind="heatmap").images[0].get_array()
    assert cells[1].tolist() == list(axes.lines[1].get_ydata())
    assert list(make24.census(cards="2..4").plot().lines[0].get_xdata()) == [2, 3, 4]

    make24.census(cards="3..7", target="20..24", by="target", out=tmp_path / "sizes.parquet")
    assert make24.read(tmp_path / "sizes.parquet").to_arrow() == sizes.to_arrow()


def test_kept_rows_and_a_table_of_thresholds(tmp_path):
    unsolvable = make24.census(keep={"solvable": False})
    assert len(unsolvable) == 458 and "458 rows with solvable=false" in str(unsolvable)
    with pytest.raises(ValueError, match="rows that passed"):
        make24.summary(unsolvable)
    assert len(make24.census(keep="solutions=1").plot()) == 3
    make24.threshold(target=[7, 8], out=tmp_path / "thresholds.csv")
    assert (tmp_path / "thresholds.csv").read_text().endswith("8,7,7,1 12 12 12 13 13\n")
