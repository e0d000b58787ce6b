"""The usual pictures of a census."""

from collections import Counter
from typing import Any

from make24._rows import Rows, needed

# Counts up to this get a bar each, and larger ones a logarithmic axis.
_MOST_BARS = 40
_BINS = 30
# More targets than this are drawn as a line.
_MOST_TARGET_BARS = 150
_SPREADS = {
    "solutions": "distinct solutions",
    "expressions": "expressions",
    "difficulty": "difficulty",
    "targets_made": "targets made",
    "cost": "cost",
}


def rates_by_target(targets: list[dict[str, Any]]) -> Any:
    """From the `targets` of a summary. Rates are by deal, where the deck has deals."""
    pyplot = needed("matplotlib.pyplot", "plot", "make24[plot]")
    weight = "deal" if "rate_by_deal" in targets[0] else "hand"
    points = sorted((each["target"], 100 * each[f"rate_by_{weight}"]) for each in targets)
    _, axes = pyplot.subplots(figsize=(9, 3.5), layout="constrained")
    draw = axes.bar if len(points) <= _MOST_TARGET_BARS else axes.plot
    draw(*zip(*points, strict=True), linewidth=0.8)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlabel="target", ylabel=f"solvable {weight}s (%)", ylim=(0, 100))
    return axes


def _spread(axes: Any, numbers: list[float]) -> None:
    most = max(numbers, default=0)
    if not all(number.is_integer() for number in numbers):
        axes.hist(numbers, bins=_BINS)
    elif most <= _MOST_BARS:
        counts = Counter(numbers)
        axes.bar(list(counts), list(counts.values()))
        axes.xaxis.get_major_locator().set_params(integer=True)
    elif min(numbers) > 0:
        axes.hist(numbers, bins=[2**power for power in range(int(most).bit_length() + 1)])
        axes.set_xscale("log", base=2)
    else:
        axes.hist(numbers, bins=_BINS)


def spreads(rows: Rows) -> Any:
    """One picture for each column of counts or scores, in an array of axes."""
    pyplot = needed("matplotlib.pyplot", "plot", "make24[plot]")
    table, names = rows._table, rows._table.names()
    shown = [name for name in _SPREADS if name in names]
    if not shown:
        raise ValueError("the census has one target and no counts or scores to plot; add columns=")
    _, grid = pyplot.subplots(
        1, len(shown), figsize=(3.6 * len(shown), 3.2), layout="constrained", squeeze=False
    )
    for axes, name in zip(grid[0], shown, strict=True):
        numbers = [float(text) for text in table.texts(names.index(name)) if text]
        # An unsolvable hand has no place among the counts of solutions.
        is_count = name in ("solutions", "expressions")
        _spread(axes, [number for number in numbers if number or not is_count])
        axes.set(xlabel=_SPREADS[name])
    what = (
        "solutions" if "cost" in shown else "hands" if "targets_made" in shown else "solvable hands"
    )
    grid[0][0].set(ylabel=what)
    return grid[0]
