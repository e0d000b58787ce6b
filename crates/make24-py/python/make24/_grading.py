"""Answers, one or a batch at a time."""

import warnings
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import repeat
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, overload

from make24 import _native, _options
from make24._answers import answer_cell, is_collection, is_one_reply, plain
from make24._calls import keywords, spelled
from make24._hands import Hand, hand_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

Answer: TypeAlias = str | Mapping[str, Any] | None

_TRACE = ("extracted", "detail", "bad_step", "losing_step", "left")


class Verdict(NamedTuple):
    """The verdict on one answer. It is true when the answer is valid."""

    valid: bool
    reason: str
    value: str | None

    def __bool__(self) -> bool:
        return self.valid


class TracedVerdict(Verdict):
    """A verdict with the text that was judged, what is wrong with it, and where it went wrong."""

    extracted: str
    detail: str | None
    bad_step: int | None = None
    losing_step: int | None = None
    left: str | None = None

    def __repr__(self) -> str:
        shown = _TRACE if self.left else _TRACE[:2]
        more = "".join(f", {name}={getattr(self, name)!r}" for name in shown)
        return f"{super().__repr__()[:-1]}{more})"


@lru_cache(maxsize=64)
def _grader(*options: tuple[str, str | None]) -> _native.Grader:
    return _native.Grader(dict(options))


@overload
def grade(  # type: ignore[overload-overlap]
    hand: Hand,
    answer: Answer,
    target: _options.Number | None = None,
    **options: "Unpack[_options.Grade]",
) -> Verdict: ...
@overload
def grade(
    hand: Hand | Iterable[Hand],
    answer: Iterable[Answer | Iterable[Answer]],
    target: _options.Number | Iterable[_options.Number] | None = None,
    **options: "Unpack[_options.Grade]",
) -> list[Verdict]: ...
@_options.documented("grade", _options.Grade)
def grade(
    hand: Any, answer: Any, target: Any = None, **options: "Unpack[_options.Grade]"
) -> Verdict | list[Verdict]:
    """Judges one answer, or a batch of them. No answer raises an error; a bad hand does.

    Args:
        hand: One hand; for a batch, one for all or one for each answer.
        answer: One answer, or an iterable of them. An answer is whatever `make24 grade` reads
            in a cell: text, a chat message, a chat, or the response of an API. Inside a batch, a
            list of strings is the steps of one answer. None and NaN are no answer, and so is any
            other type or an object of no known shape, with a warning.
        target: One target; for a batch, one for all or one for each answer.

    With `trace` or `columns`, a verdict is a `TracedVerdict`. One traced answer always says where
    it went wrong.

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

    single = not is_collection(answer)
    answers = [answer] if single else [plain(item) for item in answer]
    if is_one_hand and not each_target and not single and is_one_reply(answers):
        single, answers = True, [answers]

    if single or is_one_hand:
        hands = [hand_text(cards_or_hands or hand)] * len(answers)
    else:
        hands = [hand_text(each) for each in cards_or_hands]
    targets = list(
        map(plain, target) if each_target and not single else repeat(target, len(answers))
    )
    if not len(hands) == len(targets) == len(answers):
        sizes = f"{len(hands)} hands, {len(answers)} answers and {len(targets)} targets"
        raise ValueError(f"there are {sizes}; give one hand and target for all, or one for each")

    texts = map(answer_cell, answers)
    if options.get("target_last") and any(each is not None for each in targets):
        raise ValueError("target and target_last both give the target; leave one out")
    items = list(
        zip(hands, (None if t is None else spelled(t) for t in targets), texts, strict=True)
    )
    verdicts: list[Verdict] = []
    for fields, trace, warning in grader.grade(items):
        if warning:
            warnings.warn(warning, stacklevel=3)
        verdict = (TracedVerdict if trace else Verdict)(*fields)
        if trace:
            vars(verdict).update(zip(_TRACE, trace, strict=True))
        verdicts.append(verdict)
    return verdicts[0] if single else verdicts
