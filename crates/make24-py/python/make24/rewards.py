"""Reward functions that TRL and verl take as they are. Neither package is needed.

An answer gets 1.0 if it is valid and 0.0 if not. No text of a model raises an error; a hand that
cannot be read does, since a whole run would otherwise learn from zeros.

>>> trl_reward(completions=["<answer>8/(3-8/3)</answer>", "8*3"], nums=[[3, 3, 8, 8]] * 2)
[1.0, 0.0]
>>> compute_score("countdown", "9*8=72, 72-30=42", {"numbers": [9, 30, 8], "target": 42})
1.0
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any

# verl loads this file by its path, outside the package, so imports are absolute.
from make24._answers import is_collection, plain
from make24._calls import Option
from make24._grading import grade

HAND_NAMES = ("nums", "numbers", "cards", "hand", "puzzle", "tiles", "digits")
TARGET_NAMES = ("target", "goal")
# Where data sets made for verl keep a puzzle.
RECORD_NAMES = ("reward_model", "ground_truth", "extra_info", "metadata")


class Reward:
    """A reward function with options of its own. It pickles.

    Call it as TRL does, or give verl its method `compute_score`.

    Args:
        hand_column: The data set's column of hands, or a path such as `puzzle.numbers`.
        target_column: Likewise for targets. With no such column, the target is the game's.
        options: Those of `make24.grade`, such as `extract="last"` or `use="any"`.
    """

    def __init__(
        self, hand_column: str | None = None, target_column: str | None = None, **options: Option
    ) -> None:
        self.hand_column = hand_column
        self.target_column = target_column
        self.options: dict[str, Any] = {**options}
        # TRL names the column of its log so.
        self.__name__ = "make24_reward"
        # A wrong option fails here, not in the first step of training.
        grade([], [], **self.options)

    def __call__(
        self, prompts: object = None, completions: Sequence[Any] | None = None, **columns: Any
    ) -> list[float]:
        """TRL's convention: a list of completions, and a list for each column of the data set."""
        if completions is None:
            raise TypeError("a reward function needs completions=, a list of answers")
        lists = {
            name: list(cells)
            for name, cells in columns.items()
            if is_collection(cells) and not isinstance(cells, Mapping)
        }
        rows = (
            {name: cells[at] for name, cells in lists.items() if len(cells) == len(completions)}
            for at in range(len(completions))
        )
        return self._rewards(rows, completions)

    def compute_score(
        self,
        data_source: object,
        solution_str: str,
        ground_truth: Any,
        extra_info: Any = None,
        **_: object,
    ) -> float:
        """verl's convention: one answer, and the `ground_truth` of its row."""
        truth = _decoded(ground_truth)
        row = {"ground_truth": truth, "extra_info": extra_info}
        return self._rewards(
            [{**row, **truth} if isinstance(truth, Mapping) else row], [solution_str]
        )[0]

    def _rewards(self, rows: Iterable[Mapping[str, Any]], answers: Sequence[Any]) -> list[float]:
        options = dict(self.options)
        fixed_target = options.pop("target", None)
        rewards = []
        for row, answer in zip(rows, answers, strict=True):
            hand, target = self._puzzle(row)
            target = target if fixed_target is None else fixed_target
            rewards.append(float(grade([hand], [answer], [target], **options)[0].valid))
        return rewards

    def _puzzle(self, row: Mapping[str, Any]) -> tuple[Any, Any]:
        hand = _at(row, self.hand_column) if self.hand_column else _named(row, HAND_NAMES)
        target = _at(row, self.target_column) if self.target_column else _named(row, TARGET_NAMES)
        truth = _named(row, ("ground_truth",))
        if hand is None and not isinstance(truth, Mapping | Number):
            hand = truth
        elif target is None and (isinstance(truth, Number) or str(truth).isdecimal()):
            target = truth
        if hand is None:
            raise ValueError(
                f"none of the columns {', '.join(row)} holds hands; name one with"
                " make24.rewards.Reward(hand_column=...)"
            )
        parts = list(hand) if is_collection(hand) else []
        if len(parts) == 2 and is_collection(parts[0]):
            return parts[0], parts[1]
        return hand, target


def _decoded(value: Any) -> Any:
    """A record or a list may be stored as JSON."""
    value = plain(value)
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value


def _named(record: Any, names: Sequence[str]) -> Any:
    """The value of the first of `names`, in `record` or else in a record inside it."""
    if not isinstance(record, Mapping):
        return None
    own = (_decoded(record.get(name)) for name in names)
    inner = (_named(_decoded(record.get(name)), names) for name in RECORD_NAMES)
    return next((value for value in (*own, *inner) if value is not None), None)


def _at(row: Mapping[str, Any], path: str) -> Any:
    value: Any = row
    try:
        for key in [path] if path in row else path.split("."):
            value = _decoded(value[key] if isinstance(value, Mapping) else value[int(key)])
    except (LookupError, TypeError, ValueError):
        raise ValueError(f"there is no column {path!r}; the columns are {', '.join(row)}") from None
    return value


def trl_reward(
    prompts: object = None, completions: Sequence[Any] | None = None, **columns: Any
) -> list[float]:
    """For `reward_funcs` of a TRL trainer. Hands and targets are found by their usual names."""
    return Reward()(prompts, completions, **columns)


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: Any,
    extra_info: Any = None,
    **options: Any,
) -> float:
    """For verl's `custom_reward_function`. Its `reward_kwargs` are the options of `Reward`."""
    # verl passes its own handles by keyword too.
    own = {name: value for name, value in options.items() if not name.startswith("reward_")}
    return Reward(**own).compute_score(data_source, solution_str, ground_truth, extra_info)
