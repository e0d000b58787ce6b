"""Regenerates results/ with a release build of make24.

    .venv/bin/python scripts/make_results.py [TABLE ...]

Each table is confirmed a second way before it is written, and says how. Those in `LONG` take from
minutes to hours, so they are made only when named.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from result_pages.claims import reproduction
from result_pages.countdown import four_large
from result_pages.standard import hand_sizes, hardest, large_hands, operators, solutions
from result_pages.targets import five_of_100, ranges, sizes
from result_pages.thresholds import thresholds

TABLES: dict[str, Callable[[Path], None]] = {
    "reproduction": reproduction,
    "hand-sizes": hand_sizes,
    "hardest": hardest,
    "sizes": sizes,
    "ranges": ranges,
    "thresholds": thresholds,
    "operators": operators,
    "solutions": solutions,
    "four-large": four_large,
    "five-of-100": five_of_100,
    "ten-cards": lambda _: large_hands("ten-cards", 10),
    "eleven-cards": lambda _: large_hands("eleven-cards", 11),
}
LONG = ["thresholds", "solutions", "four-large", "five-of-100", "ten-cards", "eleven-cards"]


def main() -> None:
    names = sys.argv[1:] or [name for name in TABLES if name not in LONG]
    if unknown := set(names) - set(TABLES):
        sys.exit(f"there is no table {min(unknown)}; choose from {', '.join(TABLES)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            TABLES[name](Path(scratch))
            print(f"wrote results/{name}.md", file=sys.stderr)


if __name__ == "__main__":
    main()
