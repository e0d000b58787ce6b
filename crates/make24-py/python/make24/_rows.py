"""Rows in memory, which any reader of Arrow can take."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from make24 import _native
from make24._calls import Keywords, Watcher, keywords

if TYPE_CHECKING:
    import pandas


class Rows:
    """Arrow data, with what its command prints under `--json` as `summary`."""

    def __init__(self, table: _native.Batches, summary: dict[str, Any]) -> None:
        self._table = table
        self.summary = summary

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self._table.__arrow_c_schema__()

    def __len__(self) -> int:
        return len(self._table)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame. This needs the extra `make24[pandas]`."""
        try:
            import pyarrow
        except ImportError as error:
            raise ImportError("to_pandas needs pyarrow; pip install 'make24[pandas]'") from error
        return pyarrow.table(self).to_pandas()


Kind = TypeVar("Kind", bound=Rows)


def collect(
    kind: type[Kind],
    operation: Callable[[Any, Keywords, Watcher], tuple[_native.Batches, str]],
    operand: object,
    options: Mapping[str, object],
    *,
    progress: bool,
) -> Kind:
    """Runs an operation of the native module that returns rows and their totals."""
    with Watcher(progress) as watcher:
        table, totals = operation(operand, keywords(options), watcher)
    return kind(table, json.loads(totals))
