"""The page on the least hand size that always makes a target."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import polars

from .running import SEED, alone, confirm, make24, verified
from .writing import RESULTS, save_figure, write_page

# A census counts the expressions of no more cards than this.
MOST_CARDS_COUNTED = 11
# Witnesses take minutes for a larger hand.
MOST_CARDS_WITNESSED = 10


@cache
def values_of_ones(ones: int) -> set[Fraction]:
    """Every value that so many cards 1 make, in plain Python."""
    found = {Fraction(1)} if ones == 1 else set()
    for left in range(1, ones):
        for a, b in product(values_of_ones(left), values_of_ones(ones - left)):
            found.update([a + b, a - b, a * b], [a / b] if b else [])
    return found


def confirm_failure(hand: str, targets: list[int], out: Path) -> None:
    cards = hand.split()
    if len(cards) <= MOST_CARDS_COUNTED:
        game = f"{alone(hand)} --target {','.join(map(str, targets))}"
        census = make24(f"census {game} --columns expressions --force --out {{}}", out)
        confirm(census["solvable"] == 0 and verified(out)["complete"], hand)
    else:
        confirm(set(cards) == {"1"} and values_of_ones(len(cards)).isdisjoint(targets), hand)


def thresholds(scratch: Path) -> None:
    decks = {
        "thresholds": ("--deck standard", "A 52-card deck"),
        "thresholds-ten": ("--deck ten --copies unlimited", "Unlimited copies of 1..10"),
    }
    _, panels = plt.subplots(2, figsize=(9, 5.5), layout="constrained", sharex=True)
    commands, sampled, out = [], [], scratch / "rows.parquet"
    for (name, (deck, title)), axes in zip(decks.items(), panels, strict=True):
        command, path = f"threshold {deck} --target 1..1000", RESULTS / f"{name}.csv"
        make24(f"{command} --force --out {{}}", path)
        found = polars.read_csv(path)
        confirm(found["holds_from"].null_count() == 0, "whether every target is settled")
        commands.append(f"- {title}: `make24 {command} --out` [{name}.csv]({name}.csv)")
        for hand, targets in found.group_by("largest_failure").agg("target").iter_rows():
            confirm_failure(hand, targets, out)
        small = found.filter(polars.col("threshold") <= MOST_CARDS_WITNESSED).to_dicts()
        for row in random.Random(SEED).sample(small, 4):
            game = f"{deck} --target {row['target']} --cards {row['threshold']}"
            census = make24(f"census {game} --columns witness --force --out {{}}", out)
            confirm(make24("verify {} --sample 0", out)["witnesses"] == census["hands"], game)
            sampled.append(row["target"])
        axes.plot(found["target"], found["threshold"], ".", markersize=3)
        axes.set(ylabel="cards", title=title)
        axes.yaxis.get_major_locator().set_params(integer=True)
    panels[1].set(xlabel="target")
    save_figure(panels[1], "thresholds")
    write_page(
        "thresholds",
        "The least hand size that always makes a target",
        "\n".join(commands),
        "![The threshold of each target](thresholds.png)",
        "`threshold` is the least size at which every hand is solvable. Every hand of `holds_from` "
        "cards or\nmore is solvable, by the argument in [docs/reproduce.md](../docs/reproduce.md), "
        "and `largest_failure`\nis a hand of the largest size that has an unsolvable one.",
        f"`make24 verify` proved every failure of up to {MOST_CARDS_COUNTED} cards. The larger "
        "ones are all 1s, and a plain\nenumeration in Python confirmed them. `make24 verify` also "
        "checked a witness for every hand of the\nthreshold's size, for the seeded "
        f"targets {sampled[:4]} of the first\ndeck and {sampled[4:]} of the second.",
    )
