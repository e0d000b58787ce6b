"""Spells out keywords for the native module, and shows the progress of a call."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
Keywords: TypeAlias = dict[str, str | None]

# Work that ends sooner than this shows no progress.
QUIET_SECONDS = 1.0


def spelled(value: object) -> str:
    """An option's value as it would be typed: `range(1, 11)` is `1..10`, `{1: 16}` is `1x16`."""
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, re.Pattern):
        flags = {"i": re.IGNORECASE, "s": re.DOTALL, "x": re.VERBOSE}
        inline = "".join(f"(?{letter})" for letter, flag in flags.items() if value.flags & flag)
        return f"{inline}{value.pattern}"
    if isinstance(value, float) and re.fullmatch(r"-?\d+\.\d{3}", str(value)):
        # As text, three decimals could be thousands.
        return f"{value}0"
    if isinstance(value, range) and value.step == 1 and value:
        return f"{value[0]}..{value[-1]}"
    if isinstance(value, Mapping):
        return ",".join(f"{spelled(card)}x{copies}" for card, copies in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(spelled, value))
    return str(value)


def named_values(option: object) -> object:
    """`{"train": 90, "test": 10}` is `train=90,test=10`."""
    if not isinstance(option, Mapping):
        return option
    if any(isinstance(value, tuple) for value in option.values()):
        raise ValueError('a tuple could be a list or a range; write [1, 4] or "1..4"')
    return [f"{name}={spelled(value)}" for name, value in option.items()]


def keywords(options: Mapping[str, object]) -> Keywords:
    """Those that are set. A flag that is set has no text, and any other value is spelled out."""
    return {
        name: None if value is True else spelled(value)
        for name, value in options.items()
        if value is not None and value is not False
    }


class Watcher:
    """Writes notes and one line of progress to `sys.stderr`, which a notebook shows too."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.started = time.monotonic()
        self.shown = ""

    def __enter__(self) -> "Watcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.show("")

    def __call__(self, status: str, notes: list[str]) -> None:
        if not self.enabled:
            return
        for note in notes:
            self.show("")
            print(f"note: {note}", file=sys.stderr)
        if status and time.monotonic() - self.started > QUIET_SECONDS:
            self.show(f"make24: {status}")

    def show(self, line: str) -> None:
        if line != self.shown:
            print(f"\r{line:<{len(self.shown)}}", end="" if line else "\r", file=sys.stderr)
            sys.stderr.flush()
            self.shown = line


def call(
    operation: Callable[..., tuple[Any, str]],
    *operands: object,
    options: Mapping[str, object],
    progress: bool,
) -> tuple[Any, Any]:
    """Runs an operation of the native module, and returns its rows, if any, and its parsed JSON."""
    with Watcher(progress) as watcher:
        table, totals = operation(*operands, keywords(options), watcher)
    return table, json.loads(totals)
