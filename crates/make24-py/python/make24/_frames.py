"""Census columns and verdicts for a user's own data frame."""

import os
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeVar, cast

from make24 import _native, _options
from make24._calls import call

if TYPE_CHECKING:
    from typing_extensions import Unpack

Frame = TypeVar("Frame")


@_options.documented("annotate", _options.Annotate)
def annotate(
    frame: Frame, *, progress: bool = True, **options: "Unpack[_options.Annotate]"
) -> Frame:
    """Returns `frame` with census columns after its own, which stay as they are.

    A row that cannot be read is kept, with the cause in the column `error`. A new column whose
    name is taken gets the prefix `make24_`.

    Args:
        frame: A pandas or polars data frame, which gives one of the same kind; or anything else
            with `__arrow_c_stream__`, which gives a pyarrow table.
        progress: Show notes, and the progress of long work, on standard error.
    """
    source = as_arrow(frame, "annotate")
    return _like(frame, call(_native.annotate, source, options=options, progress=progress)[0])


@_options.documented("grade", _options.GradeFrame)
def grade_frame(
    frame: Frame,
    *,
    puzzles: object = None,
    progress: bool = True,
    **options: "Unpack[_options.GradeFrame]",
) -> tuple[Frame, dict[str, Any]]:
    """Returns `frame` with verdicts after its own columns, and what `grade --json` prints.

    Args:
        frame: As for `annotate`.
        puzzles: A frame or a path from which hands and targets are taken, by the keys in `on`.
        progress: Show notes, and the progress of long work, on standard error.
    """
    source = as_arrow(frame, "grade_frame")
    if puzzles is not None and not isinstance(puzzles, str | os.PathLike):
        puzzles = as_arrow(puzzles, "puzzles=")
    table, totals = call(_native.grade_table, source, puzzles, options=options, progress=progress)
    return _like(frame, table), totals


def _libraries(frame: object) -> set[str]:
    return {kind.__module__.split(".")[0] for kind in type(frame).__mro__}


def as_arrow(frame: object, caller: str) -> Any:
    libraries = _libraries(frame)
    source: Any = frame
    if "pandas" in libraries:
        source = _from_pandas(frame)
    elif "polars" in libraries and hasattr(frame, "hstack"):
        source = _from_polars(frame)
    if not hasattr(source, "__arrow_c_stream__"):
        raise TypeError(
            f"{caller} takes a data frame or an Arrow table, not {type(frame).__name__}"
        )
    return source


def _like(frame: Frame, table: _native.Batches) -> Frame:
    """`table`, which is `frame` with more columns, as a frame of the same kind."""
    libraries = _libraries(frame)
    if "polars" in libraries:
        import polars

        added = polars.DataFrame(table).get_columns()[cast(Any, frame).width :]
        return cast(Frame, cast(Any, frame).hstack(added))
    import pyarrow

    whole = pyarrow.table(table)
    return cast(Frame, _beside_pandas(frame, whole) if "pandas" in libraries else whole)


def _text(cell: object) -> str:
    """A list would show its fractions as `Fraction(8, 3)`."""
    if isinstance(cell, list | tuple) and any(isinstance(item, Fraction) for item in cell):
        return " ".join(map(str, cell))
    return str(cell)


def _from_polars(frame: Any) -> Any:
    """Arrow rejects polars' type of nulls and its integers of 128 bits, so those go as text."""
    import polars

    def readable(dtype: Any) -> Any:
        if dtype == polars.Null or str(dtype) in ("Int128", "UInt128"):
            return polars.String
        if isinstance(dtype, polars.List):
            return polars.List(readable(dtype.inner))
        if isinstance(dtype, polars.Array):
            return polars.Array(readable(dtype.inner), dtype.size)
        if isinstance(dtype, polars.Struct):
            return polars.Struct({field.name: readable(field.dtype) for field in dtype.fields})
        return dtype

    def column(series: Any) -> Any:
        # Arrow has no type for this.
        if series.dtype == polars.Object:
            return polars.Series(
                series.name, [None if c is None else _text(c) for c in series], str
            )
        return series.cast(readable(series.dtype))

    return polars.DataFrame([column(series) for series in frame.get_columns()])


def _from_pandas(frame: Any) -> Any:
    """Column by column, so that one of mixed types becomes text and stops nothing."""
    import pandas
    import pyarrow

    def text(cell: Any) -> str | None:
        cell = cell.tolist() if hasattr(cell, "tolist") else cell
        return None if pandas.isna(cell) is True else _text(cell)

    def array(column: Any) -> Any:
        try:
            return pyarrow.array(column, from_pandas=True)
        except (pyarrow.ArrowException, OverflowError):
            return pyarrow.array([text(cell) for cell in column], pyarrow.string())

    if not isinstance(frame, pandas.DataFrame):
        raise TypeError(f"annotate takes a data frame, not {type(frame).__name__}")
    names = [str(name) for name in frame.columns]
    return pyarrow.table([array(column) for _, column in frame.items()], names=names)


def _beside_pandas(frame: Any, whole: Any) -> Any:
    import pandas
    import pyarrow

    # A null must not turn counts into floats, which would round those past 2^53.
    nullable = {pyarrow.int64(): pandas.Int64Dtype(), pyarrow.bool_(): pandas.BooleanDtype()}
    added = whole.select(range(frame.shape[1], whole.num_columns))
    result = frame.copy(deep=False)
    for name, column in added.to_pandas(types_mapper=nullable.get).items():
        result[name] = column.array
    return result
