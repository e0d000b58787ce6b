"""Whole games: computing them, and reading them back."""

import json
import os
from collections.abc import Iterable
from typing import Any, overload

from make24 import _native
from make24._calls import Option, PathLike, Watcher, call, keywords
from make24._rows import Rows, collect


class Census(Rows):
    """A census in memory, as Arrow data.

    `pyarrow.table(census)`, `polars.DataFrame(census)` and DuckDB read it with no copy, any
    number of times. `summary` holds what `make24 census --json` prints.
    """

    @property
    def game(self) -> dict[str, Any]:
        """The keywords that give the same game, as in `census(**other.game)`."""
        return dict(self.summary["game"])

    def __repr__(self) -> str:
        columns = ", ".join(self.summary["columns"])
        if "solution" in self.summary["columns"]:
            return f"<Census of {len(self):,} solutions: {columns}>"
        if "by" in self.summary:
            return f"<Census of {len(self):,} rows, by {self.summary['by']}: {columns}>"
        return f"<Census of {len(self):,} rows, {self.summary['solvable']:,} solvable: {columns}>"


class Comparison(Rows):
    """The rows in which two censuses differ, as Arrow data like a `Census`.

    `summary` holds what `make24 compare --json` prints.
    """

    def __repr__(self) -> str:
        return f"<Comparison: {len(self):,} of {self.summary['shared_rows']:,} rows differ>"


@overload
def census(*, out: None = None, progress: bool = True, **options: Option) -> Census: ...
@overload
def census(*, out: PathLike, progress: bool = True, **options: Option) -> dict[str, Any]: ...
def census(
    *, out: PathLike | None = None, progress: bool = True, **options: Option
) -> Census | dict[str, Any]:
    """Solves every hand of a game.

    Args:
        out: Write the rows here and return the summary, in place of the rows. `x.parquet`,
            `x.csv`, `x.tsv` or `x.jsonl` is one file, and a plain name a run directory that
            resumes if interrupted.
        progress: Show notes, and the progress of long work, on standard error.
        options: `game`, `cards`, `deck`, `values`, `copies`, `target`, `ops`, `steps`, `use`,
            `order`, `unary_depth`, `max_bits`, `holding`, `columns`, `by`, `method`, `threads` and
            `memory`; with `out`, also `force` and `shard`. `dry_run=True` returns the plan, and
            does no work. `list=True` gives one row for each distinct solution.

    >>> len(census(cards=5, values=range(1, 11), columns=["witness"]))
    1992
    """
    if out is not None or options.get("dry_run"):
        return dict(call(_native.write_census, out, options, progress=progress))
    if options.get("shard") is not None:
        raise ValueError("a shard is written to a run directory; give out= a path")
    with Watcher(progress) as watcher:
        table, totals = _native.collect_census(keywords(options), watcher)
    return Census(table, json.loads(totals))


def merge(path: PathLike, *, progress: bool = True, **options: Option) -> dict[str, Any]:
    """Puts the shards in a run directory together, and returns the summary."""
    return dict(call(_native.merge, path, options, progress=progress))


def read(path: PathLike, *, progress: bool = True, **options: Option) -> Census:
    """Opens a finished census, a file or a run directory, and checks that its rows are its game's.

    A text file does not name its game, so give that as `options`.
    """
    return collect(Census, _native.read, path, options, progress=progress)


@overload
def summary(path: PathLike, **options: Option) -> dict[str, Any]: ...  # type: ignore[overload-overlap]
@overload
def summary(path: Iterable[PathLike], **options: Option) -> list[dict[str, Any]]: ...
def summary(
    path: PathLike | Iterable[PathLike], **options: Option
) -> dict[str, Any] | list[dict[str, Any]]:
    """The rates, histograms and hardest hands of a finished census.

    A list of paths gives a row of rates for each game and target, which a data frame takes.
    """
    if isinstance(path, str | os.PathLike):
        return dict(call(_native.summary, path, options, progress=False))
    return list(call(_native.rates, list(path), options, progress=False))


@overload
def compare(
    a: PathLike, b: PathLike, *, out: None = None, progress: bool = True, **options: Option
) -> Comparison: ...
@overload
def compare(
    a: PathLike, b: PathLike, *, out: PathLike, progress: bool = True, **options: Option
) -> dict[str, Any]: ...
def compare(
    a: PathLike,
    b: PathLike,
    *,
    out: PathLike | None = None,
    progress: bool = True,
    **options: Option,
) -> Comparison | dict[str, Any]:
    """The rows in which two stored censuses differ: in `solvable`, or in any of `columns`.

    With `out`, it writes them there and returns the summary.
    """
    if out is not None:
        return dict(call(_native.write_comparison, (a, b, out), options, progress=progress))
    return collect(Comparison, _native.collect_comparison, (a, b), options, progress=progress)


def verify(path: PathLike, *, progress: bool = True, **options: Option) -> dict[str, Any]:
    """Checks a finished census with independent code.

    The result's `ok` says whether it passed, `complete` whether every column of every row was
    checked, and `columns` how far each was. The options are `sample`, `seed` and `full`.
    """
    return dict(call(_native.verify, path, options, progress=progress))
