"""Sets of puzzles, drawn from a game."""

import os
import re
from typing import TYPE_CHECKING, Any, overload

from make24 import _native, _options
from make24._calls import PathLike, call, named_values
from make24._frames import as_arrow
from make24._rows import Rows, game_line

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Sample(Rows):
    """A set of puzzles in memory, as Arrow data like a `Census`.

    `summary` holds what `make24 sample --json` prints, the seed included.
    """

    def _headlines(self) -> list[str]:
        totals = self.summary
        solvable = totals["solvable"]
        rate = f"{solvable:,} of {len(self):,} puzzles are solvable ({solvable / len(self):.2%})"
        sides = "".join(f"; {rows:,} {side}" for side, rows in totals.get("split", {}).items())
        return [game_line(totals["game"]), f"{rate}{sides}; seed {totals['seed']}"]

    def __repr__(self) -> str:
        return f"<Sample of {len(self):,} puzzles, seed {self.summary['seed']}>"


def _files_and_frames(exclude: object) -> tuple[list[object], list[object]]:
    sources = [] if exclude is None else exclude if isinstance(exclude, list | tuple) else [exclude]
    files = [source for source in sources if isinstance(source, str | os.PathLike)]
    frames = [source for source in sources if not isinstance(source, str | os.PathLike)]
    return [*files], [as_arrow(frame, "exclude") for frame in frames]


@overload
def sample(
    n: int,
    *,
    out: None = None,
    exclude: object = None,
    progress: bool = True,
    **options: "Unpack[_options.Sample]",
) -> Sample: ...
@overload
def sample(
    n: int,
    *,
    out: PathLike,
    exclude: object = None,
    progress: bool = True,
    **options: "Unpack[_options.Sample]",
) -> dict[str, Any]: ...
@_options.documented("sample", _options.Sample)
def sample(
    n: int,
    *,
    out: PathLike | None = None,
    exclude: object = None,
    progress: bool = True,
    **options: "Unpack[_options.Sample]",
) -> Sample | dict[str, Any]:
    """Draws `n` different puzzles from a game, with no census.

    Args:
        n: How many. If the game has fewer, `ValueError` says how many it found.
        out: Write the rows here and return the summary, in place of the rows. `x.xlsx` is a
            worksheet, and `"folder/"` gets a file for each side of `split`.
        exclude: A path or a data frame, or a list of them, whose hands are left out.
        progress: Show notes, and the progress of long work, on standard error.

    `cards` may be a range, and `split` and `keep` may be dicts, such as `{"level": "3..4"}`.

    >>> len(sample(100, cards=range(3, 6), split={"train": 90, "test": 10}, seed=7))
    100
    """
    named = {name: named_values(options.get(name)) for name in ("split", "keep")}
    if not re.fullmatch(r"\d{1,18}", str(n)):
        raise ValueError(f"n is a number of puzzles, not {n!r}")
    settings, excluded = {**options, **named, "out": out}, _files_and_frames(exclude)
    table, totals = call(_native.sample, int(n), *excluded, options=settings, progress=progress)
    return dict(totals) if table is None else Sample(table, totals)
