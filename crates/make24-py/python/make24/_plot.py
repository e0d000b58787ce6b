"""The usual pictures of a census."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from make24._rows import Rows, needed

# Counts up to this get a bar each, and larger ones a logarithmic axis.
_MOST_BARS = 40
_BINS = 30
# More targets than this are drawn as a line.
_MOST_TARGET_BARS = 150
_MOST_TICKS = 12
_LONGEST_VALUE = 30
# A rate of 0 or of 100% would be hidden by the frame.
_RATE_AXIS = (-3, 103)
# A title leaves out the rules that are those of the standard game.
_STANDARD_RULES = {"ops": "add,sub,mul,div", "steps": "any", "use": "all"}
_SPREADS = {
    "solutions": "distinct solutions",
    "expressions": "expressions",
    "difficulty": "difficulty",
    "targets_made": "targets made",
    "cost": "cost",
}


def _figure(game: Mapping[str, object], width: float, panels: int = 1) -> Any:
    """The axes of a new figure, which has its game as its title."""
    pyplot = needed("matplotlib.pyplot", "plot", "make24[plot]")
    figure, grid = pyplot.subplots(
        1, panels, figsize=(width, 3.8), layout="constrained", squeeze=False
    )
    words = [
        f"{name} {value}" if len(str(value)) <= _LONGEST_VALUE else f"{name} {value:.20}…"
        for name, value in game.items()
        if _STANDARD_RULES.get(name) != value
    ]
    figure.suptitle(", ".join(words).replace("_", " ").capitalize(), wrap=True)
    return grid[0]


def _percents(
    rates: list[dict[str, Any]], weight: str | None
) -> tuple[dict[int, dict[int, float]], str]:
    """The rate of each size and target, and its label."""
    weights = [name for name in ("hand", "draw", "deal") if f"rate_by_{name}" in rates[0]]
    weight = weight or ("deal" if "deal" in weights else "hand")
    if weight not in weights:
        raise ValueError(f"this census has rates by {', '.join(weights)}, and none by {weight!r}")
    percents: dict[int, dict[int, float]] = {}
    for row in rates:
        percents.setdefault(row["cards"], {})[row["target"]] = 100 * row[f"rate_by_{weight}"]
    return percents, f"solvable {weight}s (%)"


def lines(rates: list[dict[str, Any]], game: Mapping[str, object], weight: str | None) -> Any:
    """Draws the rows of a table of rates, against their targets or else their sizes."""
    (percents, label), [axes] = _percents(rates, weight), _figure(game, width=9)
    targets = list(next(iter(percents.values())))
    if len(targets) == 1:
        axes.plot(list(percents), [of_size[targets[0]] for of_size in percents.values()], "o-")
    elif len(percents) == 1 and len(targets) <= _MOST_TARGET_BARS:
        axes.bar(targets, [*next(iter(percents.values())).values()])
    else:
        for cards, of_size in percents.items():
            axes.plot(targets, list(of_size.values()), linewidth=0.8, label=str(cards))
        if len(percents) > 1:
            axes.legend(title="cards", reverse=True, loc="upper left", bbox_to_anchor=(1, 1))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(xlabel="target" if len(targets) > 1 else "cards", ylabel=label, ylim=_RATE_AXIS)
    return axes


def heatmap(rates: list[dict[str, Any]], game: Mapping[str, object], weight: str | None) -> Any:
    """Draws the same rows as colours, with a row for each size and a column for each target."""
    (percents, label), [axes] = _percents(rates, weight), _figure(game, width=9)
    cells = [list(of_size.values()) for of_size in percents.values()]
    image = axes.imshow(
        cells, origin="lower", aspect="auto", vmin=0, vmax=100, interpolation="none"
    )
    axes.figure.colorbar(image, label=label)
    # Targets need not be evenly spaced, so each tick is labelled with the target of its column.
    targets = list(next(iter(percents.values())))
    step = -(-len(targets) // _MOST_TICKS)
    step = next(
        unit * 10**power for power in range(7) for unit in (1, 2, 5) if unit * 10**power >= step
    )
    first = next((at for at, target in enumerate(targets[:step]) if target % step == 0), 0)
    axes.set_xticks(range(first, len(targets), step), targets[first::step])
    axes.set_yticks(range(len(percents)), list(percents))
    axes.set(xlabel="target", ylabel="cards")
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


def spreads(rows: Rows, game: Mapping[str, object]) -> Any:
    """One picture for each column of counts or scores, in an array of axes."""
    table, names = rows._table, rows._table.names()
    shown = [name for name in _SPREADS if name in names]
    if not shown:
        raise ValueError(
            "the census has no rates of targets, and no counts or scores to plot; add columns="
        )
    panels = _figure(game, width=max(3.6 * len(shown), 6), panels=len(shown))
    for axes, name in zip(panels, shown, strict=True):
        numbers = [float(text) for text in table.texts(names.index(name)) if text]
        # An unsolvable hand has no place among the counts of solutions.
        is_count = name in ("solutions", "expressions")
        _spread(axes, [number for number in numbers if number or not is_count])
        axes.set(xlabel=_SPREADS[name])
    what = (
        "solutions" if "cost" in shown else "hands" if "targets_made" in shown else "solvable hands"
    )
    panels[0].set(ylabel=what)
    return panels
