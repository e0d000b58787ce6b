"""Single hands."""

import warnings
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeAlias, TypedDict, cast

from make24 import _native
from make24._answers import plain
from make24._calls import Option, call

Number: TypeAlias = int | Fraction | str
Hand: TypeAlias = str | Iterable[Number]


class _Remarks(TypedDict, total=False):
    # Why an unsolvable hand has no `nearest`.
    nearest_omitted: str
    # A target that is a fraction, for which `target` is None.
    exact_target: str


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


def solve(hand: Hand, target: Number | None = None, **options: Option) -> Solved:
    """One hand's distinct solutions, the easiest first, with its counts and scores.

    Args:
        hand: `[3, 3, 8, 8]`, `"A J Q K"` or `[Fraction(8, 3), -4]`.
        target: 24, unless the game says otherwise. It may be a `Fraction`, or text such as `"1/6"`.
        options: Those of a game; `limit` for the most solutions to list; `count=True` to count
            a hand of eight or more cards, which otherwise gets one solution at once.
    """
    solved = call(_native.solve, hand_text(hand), {"target": target, **options}, progress=False)
    if "--memory" in solved.get("nearest_omitted", ""):
        warnings.warn(solved["nearest_omitted"], stacklevel=2)
    return cast(Solved, solved)


def reach(hand: Hand, **options: Option) -> list[Reached]:
    """Every value that a hand reaches, ascending.

    Args:
        options: Those of a game; `whole=True` for whole numbers only; `range="1..100"`.
    """
    return list(call(_native.reach, hand_text(hand), options, progress=False))
