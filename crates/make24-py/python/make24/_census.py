"""Whole games: computing them, and reading them back."""

import json
from typing import TYPE_CHECKING, Any, overload

from make24 import _native
from make24._calls import Option, PathLike, Watcher, call, keywords

if TYPE_CHECKING:
    import pandas


class Census:
    """A census in memory, as Arrow data.

    `pyarrow.table(census)`, `polars.DataFrame(census)` and DuckDB read it with no copy, any
    number of times. `summary` holds what `make24 census --json` prints.
    """

    def __init__(self, table: _native.Batches, summary: dict[str, Any]) -> None:
        self._table = table
        self.summary = summary

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self._table.__arrow_c_schema__()

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        columns = ", ".join(self.summary["columns"])
        if "by" in self.summary:
            return f"<Census of {len(self):,} rows, by {self.summary['by']}: {columns}>"
        return f"<Census of {len(self):,} rows, {self.summary['solvable']:,} solvable: {columns}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame. This needs the extra `make24[pandas]`."""
        try:
            import pyarrow
        except ImportError as error:
            raise ImportError("to_pandas needs pyarrow; pip install 'make24[pandas]'") from error
        return pyarrow.table(self).to_pandas()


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
            `unary_depth`, `max_bits`, `holding`, `columns`, `by`, `method`, `threads` and
            `memory`; with `out`, also `force` and `shard`. `dry_run=True` returns the plan, and
            does no work.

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


def summary(path: PathLike, **options: Option) -> dict[str, Any]:
    """The rates, histograms and hardest hands of a finished census."""
    return dict(call(_native.summary, path, options, progress=False))


def verify(path: PathLike, *, progress: bool = True, **options: Option) -> dict[str, Any]:
    """Checks a finished census with independent code.

    The result's `ok` says whether it passed, `complete` whether every column of every row was
    checked, and `columns` how far each was. The options are `sample`, `seed` and `full`.
    """
    return dict(call(_native.verify, path, options, progress=progress))
