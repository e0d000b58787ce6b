"""The keywords of each function, with their types.

A function declares `**options: Unpack[Keywords]`, which is what type checkers and editors read.
`documented` then gives it the same keywords in its signature, refuses any other, and puts the
command's own help for each in its docstring. A test holds these classes to the commands' options.
"""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, wraps
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict, TypeVar, cast

from make24 import _native

Whole: TypeAlias = SupportsIndex | str
Number: TypeAlias = SupportsIndex | Fraction | float | str
Names: TypeAlias = str | Iterable[str]
Pattern: TypeAlias = str | re.Pattern[str]


class Limits(TypedDict, total=False):
    threads: Whole | None
    memory: Whole | None


class Rules(Limits, total=False):
    """A game of any hand size, but for its target, which some functions take by position."""

    game: Literal["24", "countdown", "krypto", "make-10"] | None
    deck: Literal["standard", "ten", "faces-ten", "faces-one", "jokers", "digits"] | None
    values: Whole | Iterable[Whole | range] | Mapping[Any, Whole] | None
    copies: Whole | None
    ops: Names | None
    steps: Literal["any", "integer", "natural", "positive"] | None
    use: Literal["all", "any"] | None
    order: Literal["any", "fixed"] | None
    unary_depth: Whole | None
    max_bits: Whole | None
    max_value: Whole | None


class Targeted(Rules, total=False):
    target: Number | Iterable[Number | range] | None


class OneHand(Rules, total=False):
    cards: Whole | None


class Game(Targeted, total=False):
    cards: Whole | Iterable[Whole] | None
    holding: Names | None


class Shard(Game, total=False):
    columns: Names | None
    by: Literal["puzzle", "hand", "target"] | None
    method: Literal["join", "bits", "search", "sweep"] | None


class Census(Shard, total=False):
    keep: Names | Mapping[str, object] | None
    list: bool
    force: bool
    shard: str | None
    dry_run: bool


class Summary(Game, total=False):
    top: Whole | None
    grid: bool
    weight: Literal["hand", "draw", "deal"] | None
    force: bool


class Compare(Game, total=False):
    columns: Names | None
    force: bool


class Verify(Game, total=False):
    sample: Whole | None
    seed: Whole | None
    full: bool


class Threshold(Targeted, total=False):
    max_cards: Whole | None
    limit: Whole | None
    force: bool


class Solve(OneHand, total=False):
    limit: Whole | None
    count: bool
    force: bool


class Reach(Targeted, total=False):
    cards: Whole | None
    whole: bool
    range: str | range | None


class Sample(Game, total=False):
    seed: Whole | None
    columns: Names | None
    split: str | Mapping[str, float] | None
    split_by: Literal["hand", "puzzle", "target", "hand,target"] | None
    levels: Whole | None
    score: (
        Literal["difficulty", "novice_difficulty", "complexity", "expressions", "solutions"] | None
    )
    keep: Names | Mapping[str, object] | None
    unsolvable: float | str | None
    match_targets: bool
    weight: Literal["hand", "draw", "deal", "target"] | None
    prompt: str | None
    completion: str | None
    layout: Literal["trl", "verl"] | None
    patience: Whole | None
    force: bool
    dry_run: bool
    hand_column: Names | int | None
    hand_pattern: Pattern | None
    target_last: bool
    encoding: str | None
    sheet: Whole | None


class Finding(Rules, total=False):
    extract: Literal["marked", "last"] | None
    pattern: Pattern | None
    expect_thinking: bool | None
    target_last: bool


class Grade(Finding, total=False):
    columns: Names | None
    trace: bool


class Reward(Finding, total=False):
    target: Number | None
    hand_pattern: Pattern | None
    target_pattern: Pattern | None


class Annotate(Targeted, total=False):
    hand: str | Iterable[Number] | None
    columns: Names | None
    hand_column: Names | int | None
    target_column: Whole | None
    hand_pattern: Pattern | None
    target_pattern: Pattern | None
    target_last: bool


class GradeFrame(Annotate, Grade, total=False):
    answer_column: Whole | None
    each_answer: bool
    on: str | None
    against: Whole | None
    by: Names | None


Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _help(command: str) -> dict[str, str]:
    def as_keywords(text: str) -> str:
        return re.sub(r"--([a-z][a-z-]*)", lambda name: f"`{name[1].replace('-', '_')}`", text)

    options = _native.option_help(command)
    return {name.replace("-", "_"): as_keywords(text) for name, text, _ in options}


def documented(command: str, keywords: type) -> Callable[[Function], Function]:
    """Puts `keywords` in place of a function's `**options`, with the help of `command`."""

    def decorate(function: Function) -> Function:
        types = keywords.__annotations__
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind is bool else None,
                annotation=kind,
            )
            for name, kind in types.items()
        ]
        shown = [each for each in [*own, *added] if not each.name.startswith("_")]
        vars(function)["__signature__"] = signature.replace(parameters=shown)
        vars(function)["_command"] = command
        del function.__annotations__["options"]
        function.__annotations__.update(types)
        indents: dict[str, Any] = {"initial_indent": " " * 4, "subsequent_indent": " " * 8}
        lines = [
            textwrap.fill(f"{name}: {_help(command)[name]}", width=96, **indents) for name in types
        ]
        function.__doc__ = "\n".join(
            [inspect.cleandoc(function.__doc__ or ""), "", "Keyword Args:", *lines]
        )
        known = {*types, *signature.parameters} - {"options"}

        @wraps(function)
        def checked(*operands: Any, **given: Any) -> Any:
            for name in given.keys() - known:
                offered = ", ".join(types)
                raise ValueError(f"unexpected argument {name!r}; the keywords are {offered}")
            return function(*operands, **given)

        return cast(Function, checked)

    return decorate
