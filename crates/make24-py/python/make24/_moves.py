"""The next steps from a hand, one or a batch at a time."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict, overload

from make24 import _native, _options
from make24._answers import is_collection, plain
from make24._calls import Watcher, keywords, spelled
from make24._hands import Hand, hand_text
from make24._options import Number

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Move(TypedDict):
    """One next step. `solvable` is None where the numbers left are too large to decide."""

    step: str
    left: str
    solvable: bool | None
    witness: str | None


class _Remarks(TypedDict, total=False):
    # A target that is a fraction, for which `target` is None.
    exact_target: str
    # `unary_depth` and `max_bits`, in a game that has such limits.
    limits: dict[str, int]


class Moves(_Remarks):
    """What `make24 moves --json` prints."""

    hand: str
    target: int | None
    solvable: bool | None
    easiest: bool
    moves: list[Move]


def _is_hand(item: object) -> bool:
    """Whether an item of a list is several cards, so that the list is a batch."""
    return bool(re.search(r"\S[ ,;]", item)) if isinstance(item, str) else is_collection(item)


@overload
def moves(  # type: ignore[overload-overlap]
    hand: str | Iterable[int], target: Number | None = None, **options: "Unpack[_options.OneHand]"
) -> Moves: ...
@overload
def moves(
    hand: Iterable[Hand],
    target: Number | Iterable[Number] | None = None,
    **options: "Unpack[_options.OneHand]",
) -> list[Moves]: ...
@_options.documented("moves", _options.OneHand)
def moves(
    hand: Any, target: Any = None, **options: "Unpack[_options.OneHand]"
) -> Moves | list[Moves]:
    """Each different next step, the winning ones first and the easiest of those first.

    Args:
        hand: One hand, such as `[4, 9, 10, 13]` or `"8/3 3 8"`; or a batch of them, which runs on
            all cores and gives a list.
        target: One target; for a batch, one for all or one for each hand.

    >>> moves([4, 4, 10])["moves"][0]
    {'step': '10 - 4 = 6', 'left': '4 6', 'solvable': True, 'witness': '6*4'}
    """
    hand, target = plain(hand), plain(target)
    items = [] if isinstance(hand, str) else [plain(item) for item in hand]
    is_batch = not isinstance(hand, str) and (not items or any(map(_is_hand, items)))
    hands = [hand_text(each) for each in items] if is_batch else [hand_text(items or hand)]
    targets = [plain(each) for each in target] if is_collection(target) else [target] * len(hands)
    if len(targets) != len(hands):
        sizes = f"{len(hands)} hands and {len(targets)} targets"
        raise ValueError(f"there are {sizes}; give one target for all, or one for each")
    puzzles = list(
        zip(hands, (None if each is None else spelled(each) for each in targets), strict=True)
    )
    with Watcher(enabled=True) as watcher:
        found: list[Moves] = _native.moves(puzzles, keywords(options), watcher)
    return found if is_batch else found[0]
