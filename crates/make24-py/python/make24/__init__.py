"""Solves the 24 game and its relatives exactly: one hand, or every hand of a deck.

Keywords are the command line's options, with `_` for `-`. Where an option takes a list, so does
its keyword, and a `range` too. Bad input raises `ValueError` and a failure to read or write
raises `OSError`, each with the command line's message.

>>> import make24
>>> make24.census(values="1..10").summary["solvable"]
566
>>> make24.solve([3, 3, 8, 8])["witness"]
'8/(3-8/3)'
"""

from make24 import rewards
from make24._census import (
    Census,
    Comparison,
    census,
    compare,
    merge,
    read,
    summary,
    threshold,
    verify,
)
from make24._frames import annotate, grade_frame
from make24._grading import TracedVerdict, Verdict, grade
from make24._hands import Reached, Solved, Targets, reach, solve
from make24._moves import Move, Moves, moves
from make24._native import VERSION as __version__
from make24._sample import Sample, sample

__all__ = [
    "Census",
    "Comparison",
    "Move",
    "Moves",
    "Reached",
    "Sample",
    "Solved",
    "Targets",
    "TracedVerdict",
    "Verdict",
    "__version__",
    "annotate",
    "census",
    "compare",
    "grade",
    "grade_frame",
    "merge",
    "moves",
    "reach",
    "read",
    "rewards",
    "sample",
    "solve",
    "summary",
    "threshold",
    "verify",
]
