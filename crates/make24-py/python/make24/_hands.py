"""Single hands, and answers to them."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
from numbers import Number
from typing import Any, NamedTuple, TypeAlias, TypedDict, cast, overload

from make24 import _native
from make24._calls import Option, arguments, execute

Hand: TypeAlias = str | Iterable[int | str]


class Solved(TypedDict):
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
    return hand if isinstance(hand, str) else " ".join(map(str, hand))


def solve(hand: Hand, target: int | None = None, **options: Option) -> Solved:
    """One hand's distinct solutions, the easiest first, with its counts and scores.

    Args:
        hand: `[3, 3, 8, 8]` or `"A J Q K"`.
        target: 24, unless the game says otherwise.
        options: Those of a game; `limit` for the most solutions to list; `count=True` to count
            a hand of eight or more cards, which otherwise gets one solution at once.
    """
    solved = execute("solve", {"target": target, **options}, _text(hand), progress=False)
    if isinstance(solved, list):
        raise ValueError("solve takes one target; give target= a single number")
    return cast(Solved, solved)


def reach(hand: Hand, **options: Option) -> list[Reached]:
    """Every value that a hand reaches, ascending.

    Args:
        options: Those of a game; `whole=True` for whole numbers only; `range="1..100"`.
    """
    return list(execute("reach", options, _text(hand), progress=False)["values"])


@lru_cache(maxsize=64)
def _grader(*args: str) -> _native.Grader:
    return _native.Grader(args)


@overload
def grade(  # type: ignore[overload-overlap]
    hand: Hand, answer: str | None, target: int | None = None, **options: Option
) -> Verdict: ...
@overload
def grade(
    hand: Hand | Iterable[Hand],
    answer: Iterable[str | None],
    target: int | Iterable[int] | None = None,
    **options: Option,
) -> list[Verdict]: ...
def grade(hand: Any, answer: Any, target: Any = None, **options: Option) -> Verdict | list[Verdict]:
    """Judges one answer, or a batch of them. No answer raises an error; a bad hand does.

    Args:
        hand: One hand; for a batch, one for all or one for each answer.
        answer: The text, or an iterable of texts. Anything else, such as None, is no answer.
        target: One target; for a batch, one for all or one for each answer.
        options: The rules of a game.

    >>> grade([3, 3, 8, 8], "<answer>8 ÷ (3 − 8/3)</answer>")
    Verdict(valid=True, reason='ok', value='24')
    >>> [float(v.valid) for v in grade(["1 2 3 4", "1 2 7 7"], ["1*2*3*4", "7*7//2*1"])]
    [1.0, 0.0]
    """
    grader = _grader(*arguments("grade", options, "-"))
    single = isinstance(answer, str) or not isinstance(answer, Iterable)
    answers = [answer] if single else list(answer)

    hands = [hand] if single or isinstance(hand, str) else list(hand)
    if single or isinstance(hand, str):
        hands *= len(answers)
    elif hands and isinstance(hands[0], Number):
        hands = [_text(hands)] * len(answers)
    each_target = not single and isinstance(target, Iterable) and not isinstance(target, str)
    targets = list(target if each_target else repeat(target, len(answers)))
    if not len(hands) == len(targets) == len(answers):
        sizes = f"{len(hands)} hands, {len(answers)} answers and {len(targets)} targets"
        raise ValueError(f"there are {sizes}; give one hand and target for all, or one for each")

    items = [
        (_text(h), None if t is None else str(t), a if isinstance(a, str) else "")
        for h, t, a in zip(hands, targets, answers, strict=True)
    ]
    verdicts = list(map(Verdict._make, grader.grade(items)))
    return verdicts[0] if single else verdicts
