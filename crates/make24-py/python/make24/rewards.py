"""Reward functions that TRL and verl take as they are. Neither package is needed.

An answer gets 1.0 if it is valid and 0.0 if not. No text of a model raises an error; a hand or a
target that cannot be read does, since a whole run would otherwise learn from zeros.

>>> trl_reward(completions=["<answer>8/(3-8/3)</answer>", "8*3"], nums=[[3, 3, 8, 8]] * 2)
[1.0, 0.0]
>>> compute_score("countdown", "9*8=72, 72-30=42", {"numbers": [9, 30, 8], "target": 42})
1.0
"""

import json
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

# verl loads this file by its path, outside the package, so imports are absolute.
from make24 import _native, _options
from make24._answers import answer_cell, as_json, is_collection, plain
from make24._calls import PathLike, Watcher, keywords

if TYPE_CHECKING:
    from typing_extensions import Unpack

# TRL passes these lists beside the columns of the data set.
_NOT_COLUMNS = ("completion_ids", "environments")


@lru_cache(maxsize=64)
def _rewarder(
    game: str | None, reads_prompts: bool, *options: tuple[str, str | None]
) -> _native.Rewarder:
    return _native.Rewarder(dict(options), game, reads_prompts)


def _in_keywords(error: ValueError) -> ValueError:
    """The command's advice, as `Reward` takes it: `--hand-column` is `hand_column=`."""
    options = r"--((?:hand|target)(?:-column|-pattern|-last)?)\b(?! \d)"
    return ValueError(
        re.sub(options, lambda name: f"Reward({name[1].replace('-', '_')}=...)", str(error))
    )


def _reason(rewarder: _native.Rewarder, row: Mapping[str, Any], answer: Any) -> str | None:
    """The reason of the verdict on `answer`, or None if the row has no hand."""
    cells = [(str(name), as_json(cell)) for name, cell in row.items()]
    try:
        graded = rewarder.grade(cells, answer_cell(answer))
    except ValueError as error:
        raise _in_keywords(error) from None
    if graded is None:
        return None
    reason, warning = graded
    # A model is free to write JSON of any shape, and simply gives no answer.
    if warning and not (isinstance(answer, str) and reason == "no_answer"):
        warnings.warn(warning, stacklevel=3)
    return reason


class Reward:
    """A reward function with options of its own. It pickles.

    Call it as TRL does, or give verl its method `compute_score`. It finds a row's hand, target and
    `game` by the names that `make24 grade` knows.

    Args:
        hand_column: The data set's column of hands, or a path such as `puzzle.numbers`.
        target_column: Likewise for targets. With no such column, the target is the game's.
        partial: The reward for each of some reasons, such as `{"wrong_value": 0.1}`.
        name: The name of its column in TRL's log.

    Thinking is expected where a prompt ends in an open `<think>`, unless `expect_thinking` says
    otherwise.
    """

    @_options.documented("grade", _options.Reward)
    def __init__(
        self,
        hand_column: str | None = None,
        target_column: str | None = None,
        *,
        partial: Mapping[str, float] | None = None,
        name: str = "make24_reward",
        _stored_game: str | None = None,
        **options: "Unpack[_options.Reward]",
    ) -> None:
        """See the class for the other arguments."""
        self.hand_column = hand_column
        self.target_column = target_column
        self._stored_game = _stored_game
        self.options: dict[str, Any] = {**options}
        self.partial = {reason: float(reward) for reason, reward in (partial or {}).items()}
        for reason in self.partial.keys() - _native.faults():
            known = ", ".join(_native.faults())
            raise ValueError(
                f"partial: {reason!r} is no reason of a wrong answer; choose from {known}"
            )
        self.__name__ = name
        # A wrong option fails here, not in the first step of training.
        self._rewarder()

    @classmethod
    def from_file(cls, path: PathLike, **options: Any) -> "Reward":
        """A reward for the game of a file that make24 wrote. `options` override that game's."""
        return cls(_stored_game=_native.game_of(path, Watcher(enabled=False)), **options)

    def __call__(
        self, prompts: object = None, completions: Sequence[Any] | None = None, **columns: Any
    ) -> list[float | None]:
        """TRL's convention: a list of completions, and a list for each column of the data set.

        A row whose hand is None belongs to another task, and gets None.
        """
        if completions is None:
            raise TypeError("a reward function needs completions=, a list of answers")
        given = {"prompt": prompts, **columns}.items()
        lists = {
            name: list(cells)
            for name, cells in given
            if is_collection(cells) and name not in _NOT_COLUMNS
        }
        lists = {name: cells for name, cells in lists.items() if len(cells) == len(completions)}
        rewarder = self._rewarder()
        reasons = [
            _reason(rewarder, {name: cells[at] for name, cells in lists.items()}, completion)
            for at, completion in enumerate(completions)
        ]
        return [None if reason is None else self._reward(reason) for reason in reasons]

    def compute_score(
        self,
        data_source: object,
        solution_str: str,
        ground_truth: Any,
        extra_info: Any = None,
        **_: object,
    ) -> float | dict[str, float]:
        """verl's convention: one answer, and the `ground_truth` of its row.

        verl reports a bare number as the accuracy too. So with `partial` the result is a dict,
        whose `score` is the reward and whose `acc` is 1.0 for a valid answer alone.
        """
        row = {"ground_truth": ground_truth, "extra_info": extra_info}
        # A ground truth's keys are columns too, which `hand_column` may name.
        with suppress(ValueError):
            truth = (
                json.loads(ground_truth) if isinstance(ground_truth, str) else plain(ground_truth)
            )
            row |= truth if isinstance(truth, Mapping) else {}
        reason = _reason(self._rewarder(), row, solution_str)
        if reason is None:
            raise ValueError("the row has no hand; put it in ground_truth or extra_info")
        reward = self._reward(reason)
        return {"score": reward, "acc": float(reason == "ok")} if self.partial else reward

    def _rewarder(self) -> _native.Rewarder:
        # A target that is given holds for every row.
        target_column = self.target_column if self.options.get("target") is None else None
        reads_prompts = self.options.get("expect_thinking") is None
        own = {"hand_column": self.hand_column, "target_column": target_column}
        given = keywords({**self.options, **own})
        return _rewarder(self._stored_game, reads_prompts, *given.items())

    def _reward(self, reason: str) -> float:
        return 1.0 if reason == "ok" else self.partial.get(reason, 0.0)


def trl_reward(
    prompts: object = None, completions: Sequence[Any] | None = None, **columns: Any
) -> list[float | None]:
    """For `reward_funcs` of a TRL trainer. Hands and targets are found by their usual names."""
    return Reward()(prompts, completions, **columns)


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: Any,
    extra_info: Any = None,
    **options: Any,
) -> float | dict[str, float]:
    """For verl's `reward.custom_reward_function`. Its `reward_kwargs` are those of `Reward`."""
    # verl passes its own handles by keyword too.
    own = {name: value for name, value in options.items() if not name.startswith("reward_")}
    return Reward(**own).compute_score(data_source, solution_str, ground_truth, extra_info)
