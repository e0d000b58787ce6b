"""Single hands."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, overload

from make24 import _native, _options
from make24._answers import plain
from make24._calls import PathLike, call
from make24._options import Number
from make24._rows import Rows

if TYPE_CHECKING:
    from typing_extensions import Unpack

Hand: TypeAlias = str | Iterable[Number]


class _Remarks(TypedDict, total=False):
    # Why an unsolvable hand has no `nearest`.
    nearest_omitted: str
    # A target that is a fraction, for which `target` is None.
    exact_target: str
    # `unary_depth` and `max_bits`, in a game that has such limits.
    limits: dict[str, int]
    # The `limits` and the `witness` of a solution that a brief search found past them.
    beyond_limits: dict[str, Any]


class Solved(_Remarks):
    """What `make24 solve --json` prints. Counts are None for a hand that was not counted."""

    hand: str
    target: int | None
    solvable: bool
    witness: str | None
    expressions: int | None
    solutions: int | None
    complexity: float | None
    difficulty: float | None
    listed: list[dict[str, Any]]
    nearest: dict[str, str] | None


class Reached(TypedDict):
    """One value of a hand. `fractions.Fraction` reads `value`."""

    value: str
    expressions: int
    witness: str


def hand_text(hand: Hand) -> str:
    hand = plain(hand)
    return hand if isinstance(hand, str) else " ".join(map(str, hand))


class Targets(Rows):
    """One hand's row for each target, as Arrow data. `summary` has the tally and the misses."""

    def _headlines(self) -> list[str]:
        tally = self.summary
        missed = [f"missed: {tally['missed'].replace(',', ', ')}"] * bool(tally["missed"])
        return [f"{tally['hand']} makes {tally['made']:,} of {tally['targets']:,} targets", *missed]


_Several: TypeAlias = range | list[Any] | tuple[Any, ...] | set[Any]


@overload
def solve(
    hand: Hand, target: Number | None = None, **options: "Unpack[_options.Solve]"
) -> Solved: ...
@overload
def solve(hand: Hand, target: _Several, **options: "Unpack[_options.Solve]") -> list[Solved]: ...
@overload
def solve(
    hand: Hand,
    target: Number | _Several | None = None,
    *,
    columns: _options.Names,
    **options: "Unpack[_options.Solve]",
) -> Targets: ...
@overload
def solve(
    hand: Hand,
    target: Number | _Several | None = None,
    *,
    out: PathLike,
    columns: _options.Names | None = None,
    **options: "Unpack[_options.Solve]",
) -> dict[str, Any]: ...
@_options.documented("solve", _options.Solve)
def solve(
    hand: Hand,
    target: Number | _Several | None = None,
    *,
    out: PathLike | None = None,
    columns: _options.Names | None = None,
    **options: "Unpack[_options.Solve]",
) -> Solved | list[Solved] | Targets | dict[str, Any]:
    """One hand's distinct solutions, the easiest first, with its counts and scores.

    Args:
        hand: `[3, 3, 8, 8]`, `"A J Q K"` or `[Fraction(8, 3), -4]`.
        target: 24, unless the game says otherwise. It may be a `Fraction`, or text such as `"1/6"`.
            More than one, as in `range(1, 101)`, give a list.
        columns: Return a table with a row for each target, and these columns of a census.
        out: Write that table here, and return the tally.

    >>> [each["witness"] for each in solve([2, 3], range(4, 7))]
    [None, '3+2', '3*2']
    """
    settings = {"target": target, "out": out, "columns": columns, **options}
    is_table = out is not None or columns is not None
    table, found = call(_native.solve, hand_text(hand), options=settings, progress=is_table)
    if is_table:
        return dict(found) if table is None else Targets(table, found)
    solved: list[Solved] = found
    if "--memory" in solved[0].get("nearest_omitted", ""):
        warnings.warn(solved[0]["nearest_omitted"], stacklevel=3)
    return solved[0] if len(solved) == 1 else solved


@_options.documented("reach", _options.Reach)
def reach(hand: Hand, **options: "Unpack[_options.Reach]") -> list[Reached]:
    """Every value that a hand reaches, ascending."""
    return list(call(_native.reach, hand_text(hand), options=options, progress=False)[1])
