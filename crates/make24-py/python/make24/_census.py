"""Whole games: computing them, and reading them back."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast, overload

from make24 import _native, _options, _plot
from make24._calls import PathLike, call, named_values
from make24._frames import as_arrow
from make24._rows import Rows, game_line

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Census(Rows):
    """A census in memory, as Arrow data. `summary` holds what `make24 census --json` prints."""

    @property
    def game(self) -> dict[str, Any]:
        """The keywords that give the same game, as in `census(**other.game)`."""
        return dict(self.summary["game"])

    def plot(
        self,
        kind: Literal["line", "heatmap"] = "line",
        weight: Literal["hand", "draw", "deal"] | None = None,
    ) -> Any:
        """Draws the solvable rate, and returns the axes. This needs the extra `make24[plot]`.

        Several targets give a line for each hand size, or with `kind="heatmap"` a row of colours
        for each. One target and several sizes give the rate by size. Any other census gives the
        spread of each count and of `difficulty`, and an array with the axes of each.

        `weight` chooses the rate. The default is by deal, or by hand if copies are unlimited.
        """
        if kind not in ("line", "heatmap"):
            raise ValueError(f"kind is 'line' or 'heatmap', not {kind!r}")
        is_whole = "keep" not in self.summary and "solution" not in self.summary["columns"]
        rates = summary([self]) if is_whole else []
        if len(rates) > 1 and rates[0]["target"] is not None:
            return (_plot.lines if kind == "line" else _plot.heatmap)(rates, self.game, weight)
        if kind == "heatmap" or weight:
            asked = "a weight" if weight else "a heat map"
            raise ValueError(f"{asked} needs the rates of several targets or hand sizes")
        return _plot.spreads(self, self.game)

    def _contents(self) -> str:
        totals, rows = self.summary, f"{len(self):,} rows"
        if "solution" in totals["columns"]:
            return f"{len(self):,} solutions"
        if "keep" in totals:
            return f"{rows} with {' and '.join(totals['keep'])}"
        if "by" in totals:
            return f"{rows}, by {totals['by']}"
        if "solvable" in totals:
            return f"{rows}, {totals['solvable']:,} solvable"
        return f"{rows}, of {self.game['cards']} cards"

    def _headlines(self) -> list[str]:
        totals, game = self.summary, game_line(self.game)
        if "rate_by_hand" not in totals:
            return [game, self._contents()]
        what = "hands" if totals["rows"] == totals["hands"] else "puzzles"
        weights = [weight for weight in ("hand", "draw", "deal") if f"rate_by_{weight}" in totals]
        rates = ", ".join(f"{totals[f'rate_by_{weight}']:.2%} by {weight}" for weight in weights)
        return [game, f"{totals['solvable']:,} of {totals['rows']:,} {what} are solvable: {rates}"]

    def __repr__(self) -> str:
        return f"<Census of {self._contents()}: {', '.join(self.summary['columns'])}>"


class Comparison(Rows):
    """The rows in which two censuses differ, as Arrow data like a `Census`.

    `summary` holds what `make24 compare --json` prints.
    """

    def _headlines(self) -> list[str]:
        return [f"{len(self):,} of {self.summary['shared_rows']:,} rows differ"]

    def __repr__(self) -> str:
        return f"<Comparison: {len(self):,} of {self.summary['shared_rows']:,} rows differ>"


Stored: TypeAlias = PathLike | Census


def _located(census: Stored) -> object:
    """A path as it is, and rows as Arrow data."""
    return census if isinstance(census, str | os.PathLike) else as_arrow(census, "this function")


@overload
def census(
    *, out: None = None, progress: bool = True, **options: "Unpack[_options.Census]"
) -> Census: ...
@overload
def census(
    *, out: PathLike, progress: bool = True, **options: "Unpack[_options.Census]"
) -> dict[str, Any]: ...
@_options.documented("census", _options.Census)
def census(
    *, out: PathLike | None = None, progress: bool = True, **options: "Unpack[_options.Census]"
) -> Census | dict[str, Any]:
    """Solves every hand of a game.

    Args:
        out: Write the rows here and return the summary, in place of the rows. `x.parquet`,
            `x.csv`, `x.tsv` or `x.jsonl` is one file, and a plain name a run directory that
            resumes if interrupted.
        progress: Show notes, and the progress of long work, on standard error.

    `cards` may be a range, which gives one table with a column `size`. `keep` may be a dict, such
    as `{"solvable": False}`.

    >>> len(census(cards=5, values=range(1, 11), columns=["witness"]))
    1992
    """
    if (
        out is None
        and not options.get("dry_run")
        and (options.get("shard") or options.get("force"))
    ):
        raise ValueError("shard and force are for a census that is written; give out= a path")
    settings = {**options, "keep": named_values(options.get("keep")), "out": out}
    table, totals = call(_native.census, options=settings, progress=progress)
    return dict(totals) if table is None else Census(table, totals)


@_options.documented("merge", _options.Limits)
def merge(
    path: PathLike, *, progress: bool = True, **options: "Unpack[_options.Limits]"
) -> dict[str, Any]:
    """Puts the shards in a run directory together, and returns the summary."""
    return dict(call(_native.merge, path, options=options, progress=progress)[1])


@_options.documented("summary", _options.Game)
def read(path: PathLike, *, progress: bool = True, **options: "Unpack[_options.Game]") -> Census:
    """Opens a finished census, a file or a run directory, and checks that its rows are its game's.

    A text file does not name its game, so give that as `options`.
    """
    return Census(*call(_native.read, path, options=options, progress=progress))


@overload
def summary(path: Stored, *, out: None = None, **options: "Unpack[_options.Summary]") -> Any: ...
@overload
def summary(
    path: Stored | Iterable[Stored],
    *,
    out: PathLike | None = None,
    **options: "Unpack[_options.Summary]",
) -> list[dict[str, Any]]: ...
@_options.documented("summary", _options.Summary)
def summary(
    path: Stored | Iterable[Stored],
    *,
    out: PathLike | None = None,
    **options: "Unpack[_options.Summary]",
) -> dict[str, Any] | list[dict[str, Any]]:
    """The rates, histograms and hardest hands of a finished census, on disk or in memory.

    A list of censuses, or a table of several sizes, gives a row of rates for each game and target,
    which a data frame takes. `grid` gives a row for each target, with a rate for each game. `out`
    also writes either table to a `.csv`, `.md` or `.tex` file.
    """
    is_one = isinstance(path, str | os.PathLike) or hasattr(path, "__arrow_c_stream__")
    censuses = [_located(each) for each in cast(Iterable[Stored], [path] if is_one else path)]
    settings = {**options, "out": out, "table": not is_one and not options.get("grid")}
    found = call(_native.summary, censuses, options=settings, progress=False)[1]
    return found if isinstance(found, list) else dict(found)


@overload
def compare(
    a: Stored,
    b: Stored,
    *,
    out: None = None,
    progress: bool = True,
    **options: "Unpack[_options.Compare]",
) -> Comparison: ...
@overload
def compare(
    a: Stored,
    b: Stored,
    *,
    out: PathLike,
    progress: bool = True,
    **options: "Unpack[_options.Compare]",
) -> dict[str, Any]: ...
@_options.documented("compare", _options.Compare)
def compare(
    a: Stored,
    b: Stored,
    *,
    out: PathLike | None = None,
    progress: bool = True,
    **options: "Unpack[_options.Compare]",
) -> Comparison | dict[str, Any]:
    """The rows in which two censuses, on disk or in memory, differ.

    With `out`, it writes them there and returns the summary.
    """
    both = (_located(a), _located(b))
    table, totals = call(_native.compare, both, options={**options, "out": out}, progress=progress)
    return dict(totals) if table is None else Comparison(table, totals)


@_options.documented("verify", _options.Verify)
def verify(
    path: Stored, *, progress: bool = True, **options: "Unpack[_options.Verify]"
) -> dict[str, Any]:
    """Checks a finished census, on disk or in memory, with independent code.

    The result's `ok` says whether it passed, `complete` whether every column of every row was
    checked, and `columns` how far each was. A table of several sizes gives `ok` and `complete` for
    the whole, and the report of each in `sizes`.
    """
    return dict(call(_native.verify, _located(path), options=options, progress=progress)[1])


@_options.documented("threshold", _options.Threshold)
def threshold(
    *, out: PathLike | None = None, progress: bool = True, **options: "Unpack[_options.Threshold]"
) -> Any:
    """The least hand size at which every hand is solvable, as `make24 threshold --json` prints it.

    Several targets give a list. `out` also writes a row for each target to that file.

    >>> threshold(values="1..10")["threshold"]
    7
    """
    found = call(_native.threshold, options={**options, "out": out}, progress=progress)[1]
    return found[0] if len(found) == 1 else found
