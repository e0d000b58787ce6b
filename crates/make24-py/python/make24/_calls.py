"""Turns keywords into the command line's arguments, and shows the progress of a call."""

import json
import os
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from make24 import _native

PathLike: TypeAlias = str | os.PathLike[str]
Option: TypeAlias = "PathLike | SupportsIndex | Iterable[Option] | None"

# Work that ends sooner than this shows no progress.
QUIET_SECONDS = 1.0


def spelled(value: object) -> str:
    """An option's value as it would be typed: `range(1, 11)` is `1..10`, `{1: 16}` is `1x16`."""
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, range) and value.step == 1 and value:
        return f"{value[0]}..{value[-1]}"
    if isinstance(value, Mapping):
        return ",".join(f"{spelled(card)}x{copies}" for card, copies in value.items())
    if isinstance(value, Iterable):
        return ",".join(map(spelled, value))
    return str(value)


def arguments(command: str, options: Mapping[str, object], *operands: object) -> list[str]:
    args = ["make24", command]
    for keyword, value in options.items():
        option = "--" + keyword.replace("_", "-")
        if value is True:
            args.append(option)
        elif value is not None and value is not False:
            args.append(f"{option}={spelled(value)}")
    return [*args, "--", *map(spelled, operands)]


class Watcher:
    """Writes notes and one line of progress to `sys.stderr`, which a notebook shows too."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.started = self.phase_started = time.monotonic()
        self.phase = ""
        self.shown = ""

    def __enter__(self) -> "Watcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.show("")

    def __call__(self, phase: str, fraction: float, notes: list[str]) -> None:
        if not self.enabled:
            return
        for note in notes:
            self.show("")
            print(f"note: {note}", file=sys.stderr)
        now = time.monotonic()
        if phase != self.phase:
            self.phase, self.phase_started = phase, now
        if phase and now - self.started > QUIET_SECONDS:
            spent = now - self.phase_started
            eta = f", ETA {spent / fraction - spent:.0f} s" if fraction > 0 else ""
            self.show(f"make24: {phase} {fraction:.0%}{eta}")

    def show(self, line: str) -> None:
        if line != self.shown:
            print(f"\r{line:<{len(self.shown)}}", end="" if line else "\r", file=sys.stderr)
            sys.stderr.flush()
            self.shown = line


def execute(command: str, options: Mapping[str, object], *operands: object, progress: bool) -> Any:
    with Watcher(progress) as watcher:
        return json.loads(_native.execute(arguments(command, options, *operands), watcher))
