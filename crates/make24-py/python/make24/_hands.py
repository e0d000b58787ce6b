"""Single hands, and answers to them."""

import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from numbers import Number
from typing import Any, NamedTuple, TypeAlias, TypedDict, cast, overload

from make24 import _native
from make24._answers import answer_text, is_collection, is_message, plain
from make24._calls import Option, call, keywords

Hand: TypeAlias = str | Iterable[int | str]
Answer: TypeAlias = str | Mapping[str, Any] | None


class _Remarks(TypedDict, total=False):
    # Why an unsolvable hand has no `nearest`.
    nearest_omitted: str


class Solved(_Remarks):
    """What `make24 solve --json` prints. Counts are None for a hand that was not counted."""

    hand: str
    target: int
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


class Verdict(NamedTuple):
    """The verdict on one answer. It is true when the answer is valid."""

    valid: bool
    reason: str
    value: str | None

    def __bool__(self) -> bool:
        return self.valid


def _text(hand: Hand) -> str:
    hand = plain(hand)
    return hand if isinstance(hand, str) else " ".join(map(str, hand))


def solve(hand: Hand, target: int | None = None, **options: Option) -> Solved:
    """One hand's distinct solutions, the easiest first, with its counts and scores.

    Args:
        hand: `[3, 3, 8, 8]` or `"A J Q K"`.
        target: 24, unless the game says otherwise.
        options: Those of a game; `limit` for the most solutions to list; `count=True` to count
            a hand of eight or more cards, which otherwise gets one solution at once.
    """
    solved = call(_native.solve, _text(hand), {"target": target, **options}, progress=False)
    if "--memory" in solved.get("nearest_omitted", ""):
        warnings.warn(solved["nearest_omitted"], stacklevel=2)
    return cast(Solved, solved)


def reach(hand: Hand, **options: Option) -> list[Reached]:
    """Every value that a hand reaches, ascending.

    Args:
        options: Those of a game; `whole=True` for whole numbers only; `range="1..100"`.
    """
    return list(call(_native.reach, _text(hand), options, progress=False))


@lru_cache(maxsize=64)
def _grader(*options: tuple[str, str | bool]) -> _native.Grader:
    return _native.Grader(dict(options))


@overload
def grade(  # type: ignore[overload-overlap]
    hand: Hand, answer: Answer, target: int | None = None, **options: Option
) -> Verdict: ...
@overload
def grade(
    hand: Hand | Iterable[Hand],
    answer: Iterable[Answer | Iterable[Answer]],
    target: int | Iterable[int] | None = None,
    **options: Option,
) -> list[Verdict]: ...
def grade(hand: Any, answer: Any, target: Any = None, **options: Option) -> Verdict | list[Verdict]:
    """Judges one answer, or a batch of them. No answer raises an error; a bad hand does.

    Args:
        hand: One hand; for a batch, one for all or one for each answer.
        answer: One answer, or an iterable of them. An answer is text, an Arrow string, a chat
            message, or a list of those, which means its last assistant message. None and NaN are
            no answer, and so is any other type, with a warning.
        target: One target; for a batch, one for all or one for each answer.
        options: The rules of a game.

    >>> grade([3, 3, 8, 8], "<answer>8 ÷ (3 − 8/3)</answer>")
    Verdict(valid=True, reason='ok', value='24')
    >>> [float(v.valid) for v in grade(["1 2 3 4", "1 2 7 7"], ["1*2*3*4", "7*7//2*1"])]
    [1.0, 0.0]
    """
    grader = _grader(*keywords(options).items())
    hand, answer, target = plain(hand), plain(answer), plain(target)
    cards_or_hands = [] if isinstance(hand, str) else [plain(item) for item in hand]
    is_one_hand = isinstance(hand, str) or any(isinstance(item, Number) for item in cards_or_hands)
    each_target = is_collection(target)

    single = not is_collection(answer) or isinstance(answer, Mapping)
    answers = [answer] if single else [plain(item) for item in answer]
    if is_one_hand and not each_target and not single and answers and all(map(is_message, answers)):
        single, answers = True, [answers]

    if single or is_one_hand:
        hands = [_text(cards_or_hands or hand)] * len(answers)
    else:
        hands = [_text(each) for each in cards_or_hands]
    targets = list(
        map(plain, target) if each_target and not single else repeat(target, len(answers))
    )
    if not len(hands) == len(targets) == len(answers):
        sizes = f"{len(hands)} hands, {len(answers)} answers and {len(targets)} targets"
        raise ValueError(f"there are {sizes}; give one hand and target for all, or one for each")

    texts = map(answer_text, answers)
    items = list(zip(hands, (None if t is None else str(t) for t in targets), texts, strict=True))
    verdicts = list(map(Verdict._make, grader.grade(items)))
    return verdicts[0] if single else verdicts
