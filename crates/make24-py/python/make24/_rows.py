"""Rows in memory, which any reader of Arrow can take, and which a notebook shows as a table."""

import html
import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from make24 import _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_SHOWN_ROWS = 10
_SHOWN_CHARACTERS = 50
_SHOWN_DECIMALS = 4


def needed(module: str, user: str, package: str) -> Any:
    """Imports an optional library, or says how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"{user} needs {module}; pip install '{package}'") from error


def _shortened(cell: str) -> str:
    whole, _, decimals = cell.partition(".")
    if whole.lstrip("-").isdecimal() and decimals.isdecimal() and len(decimals) > _SHOWN_DECIMALS:
        return f"{float(cell):.{_SHOWN_DECIMALS}f}"
    cell = " ".join(cell.split())
    return cell if len(cell) <= _SHOWN_CHARACTERS else cell[: _SHOWN_CHARACTERS - 1] + "…"


class Rows:
    """Arrow data, with what its command prints under `--json` as `summary`. It pickles.

    `pyarrow.table(rows)`, `polars.DataFrame(rows)` and DuckDB read it with no copy, any number of
    times.
    """

    _shown_rows = _SHOWN_ROWS

    def __init__(self, table: _native.Batches, summary: dict[str, Any]) -> None:
        self._table = table
        self.summary = summary

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self._table.__arrow_c_schema__()

    def __len__(self) -> int:
        return len(self._table)

    def head(self, n: int = 5) -> "Rows":
        """The first `n` rows, with no summary."""
        if n < 0:
            raise ValueError(f"head takes a number of rows from 0, not {n}")
        first = Rows(self._table.head(n), {})
        first._shown_rows = n
        return first

    def to_arrow(self) -> "pyarrow.Table":
        """The rows as a table of pyarrow."""
        return needed("pyarrow", "to_arrow", "pyarrow").table(self)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame. This needs the extra `make24[pandas]`."""
        return needed("pyarrow", "to_pandas", "make24[pandas]").table(self).to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        """The rows as a data frame of polars."""
        frame: polars.DataFrame = needed("polars", "to_polars", "polars").DataFrame(self)
        return frame

    def _headlines(self) -> list[str]:
        """The lines above the table."""
        return []

    def _shown(self) -> tuple[list[list[str]], list[str]]:
        """The header and the first rows, and the lines below them."""
        first = self._table.head(self._shown_rows)
        columns = [
            [name, *map(_shortened, first.texts(at))] for at, name in enumerate(first.names())
        ]
        more = len(self) - len(first)
        return [list(row) for row in zip(*columns, strict=True)], [f"and {more:,} more rows"] * (
            more > 0
        )

    def __str__(self) -> str:
        rows, below = self._shown()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
        return "\n".join([*self._headlines(), *lines, *below])

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: list[str]) -> str:
            # A notebook would read the text between two dollar signs as mathematics.
            return "".join(
                f"<{tag}>{html.escape(text).replace('$', '&#36;')}</{tag}>" for text in texts
            )

        (header, *rows), below = self._shown()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        table = (
            f"<table><thead><tr>{tagged('th', header)}</tr></thead><tbody>{body}</tbody></table>"
        )
        return tagged("div", self._headlines()) + table + tagged("div", below)


def game_line(game: Mapping[str, object]) -> str:
    """A game as the keywords that give it."""
    return "game: " + ", ".join(f"{name}={_shortened(str(value))}" for name, value in game.items())
