"""Regenerates results/ with a release build of make24.

    .venv/bin/python scripts/make_results.py [TABLE ...]

Each table is confirmed a second way before it is written, and says how. Those in `LONG` take from
minutes to hours, so they are made only when named.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import polars

from make24 import read

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "results"
PROGRAM = ROOT / "target/release/make24"
SEED = 24
# To list more solutions than this, one hand takes gigabytes.
MOST_LISTED = 2_000_000
# A census counts the expressions of no more cards than this.
MOST_CARDS_COUNTED = 11
# Witnesses take minutes for a larger hand.
MOST_CARDS_WITNESSED = 10
TARGETS_SEARCHED = 20


def make24(line: str, *paths: Path) -> Any:
    """Runs a command, with `{}` for each path. A mismatch or a failed check ends the script."""
    fill = iter(paths)
    words = [str(next(fill)) if word == "{}" else word for word in line.split()]
    command = [str(PROGRAM), *words, "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def confirm(agrees: bool, what: object) -> None:
    if not agrees:
        sys.exit(f"the second way disagrees about {what}")


def verified(path: Path, options: str = "") -> Any:
    """The report of `make24 verify`, which must cover `solvable` and `expressions` in every row."""
    report = make24(f"verify {{}} {options}", path)
    for columns in (of_size["columns"] for of_size in report.get("sizes", [report])):
        for column in {"solvable", "expressions"} & set(columns):
            confirm(columns[column]["status"] in ("proved", "checked"), column)
    return report


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def write_page(name: str, title: str, *paragraphs: str) -> None:
    (RESULTS / f"{name}.md").write_text("\n\n".join([f"# {title}", *paragraphs]) + "\n")


def alone(hand: str) -> str:
    """The options of a game that has only this hand."""
    deck = ",".join(f"{card}x{copies}" for card, copies in Counter(hand.split()).items())
    return f"--cards {len(hand.split())} --values {deck}"


def reproduction(_: Path) -> None:
    def brief(value: object) -> object:
        return f"list of {len(value)}" if isinstance(value, list) else value

    claims = make24("reproduce --all")["claims"]
    rows = [
        (f"`{c['claim']}`", c["source"], brief(c["published"]), brief(c["computed"]), c["verdict"])
        for c in claims
    ]
    notes = []
    for claim in (claim for claim in claims if claim["verdict"] != "match"):
        notes.append(f"- `{claim['claim']}`: {claim['reason']}.")
        if isinstance(claim["computed"], list):
            notes += [f"  - {item}" for item in claim["computed"]]
    sources = sorted({f"- {claim['source']}: {claim['citation']}" for claim in claims})
    write_page(
        "reproduction",
        "Published claims, recomputed",
        "`make24 reproduce --all`. The claims are worded in `crates/make24/claims.toml`.",
        "## Errata and comparisons",
        "\n".join(notes),
        "## Sources",
        "\n".join(sources),
        "## Every claim",
        table(["claim", "source", "published", "computed", "verdict"], rows),
    )


def hand_sizes(scratch: Path) -> None:
    rows, out = [], scratch / "rows.parquet"
    commands = [
        "census --cards 1..10 --columns witness,expressions",
        "census --cards 11..13 --columns witness",
    ]
    # That count takes too long to repeat here, so it is quoted from its own page.
    expressions_of_eleven = (RESULTS / "eleven-cards.md").read_text().split("**")[1]
    for command in commands:
        for census in make24(f"{command} --force --out {{}}", out)["sizes"]:
            cards, digest = census["game"]["cards"], f"`{census['digest']}`"
            rates = [f"{census[f'rate_by_{weight}']:.4%}" for weight in ("hand", "draw", "deal")]
            count = expressions_of_eleven if cards == 11 else census.get("expressions")
            rows.append((cards, census["hands"], census["unsolvable"], *rates, count, digest))
        verified(out)
    header = ["cards", "hands", "unsolvable", "by hand", "by draw", "by deal", "expressions"]
    write_page(
        "hand-sizes",
        "Making 24 from a 52-card deck, by hand size",
        "\n".join(f"- `make24 {command}`" for command in commands),
        table([*header, "digest"], rows),
        "`make24 verify` checked every witness and proved every count. The count of eleven cards "
        "is from\n[a longer run](eleven-cards.md).",
    )


def hardest(scratch: Path) -> None:
    sections, out, one = [], scratch / "rows.parquet", scratch / "one.parquet"
    for cards in (4, 5, 6):
        make24(f"census --cards {cards} --force --out {{}}", out)
        top = polars.read_parquet(out).filter("solvable").sort("difficulty", descending=True)[:20]
        report = verified(out)
        for row in top.to_dicts():
            make24(f"census {alone(row['hand'])} --force --out {{}}", one)
            again = polars.read_parquet(one).row(0, named=True)
            same = ("witness", "expressions", "solutions", "complexity")
            confirm(all(again[name] == row[name] for name in same), row["hand"])
            confirm(abs(again["difficulty"] - row["difficulty"]) < 1e-9, row["hand"])
            confirm(verified(one)["complete"], row["hand"])
        rows = [
            (r["hand"], f"{r['difficulty']:.2f}", f"{r['complexity']:.2f}")
            + (r["solutions"], r["expressions"], f"`{r['witness']}`")
            for r in top.to_dicts()
        ]
        header = ["hand", "difficulty", "complexity", "solutions", "expressions", "easiest"]
        sections += [f"## {cards} cards", f"Digest `{report['digest']}`", table(header, rows)]
    write_page(
        "hardest",
        "The hardest hands for 24",
        "`make24 census --cards N --out rows.parquet`, then `make24 summary "
        "rows.parquet --top 20`.\n"
        "The scores were fitted to up to five cards, so for six they are an extrapolation.\n"
        "`make24 verify` proved the counts of each census, and recomputed every column of each "
        "hand\nthat is shown.",
        *sections,
    )


def save_figure(axes: Any, name: str) -> None:
    axes.figure.savefig(RESULTS / f"{name}.png", dpi=100)


def sizes(scratch: Path) -> None:
    command = "census --cards 2..9 --target 1..1000 --by target"
    out = RESULTS / "sizes.parquet"
    make24(f"{command} --force --out {{}}", out)
    save_figure(read(out).plot(), "sizes")
    rows, lines = polars.read_parquet(out), []
    for report in make24(f"verify {{}} --seed {SEED}", out)["sizes"]:
        of_size = rows.filter(size=report["size"])
        hands, solvable = of_size["all_hands"][0], of_size["hands_solvable"]
        sure = of_size.filter(solvable == hands)["target"]
        missed = of_size.filter(solvable < hands)["target"]
        rate = f"{solvable.sum() / (hands * len(of_size)):.4%}"
        proved = report["columns"]["hands_solvable"].get("rows_proved", len(of_size))
        digest = f"`{report['digest']}`"
        lines.append((report["size"], hands, rate, len(sure), missed[0], proved, digest))
    targets = ",".join(map(str, random.Random(SEED).sample(range(1, 1001), TARGETS_SEARCHED)))
    searched = scratch / "searched.parquet"
    game = f"--cards 2..9 --target {targets}"
    make24(f"census {game} --by target --method search --force --out {{}}", searched)
    again = polars.read_parquet(searched)
    confirm(rows.join(again, on=["size", "target"], how="semi").equals(again), game)
    header = ["cards", "hands", "mean rate by hand", "targets that every hand makes"]
    write_page(
        "sizes",
        "Two to nine cards of a 52-card deck, and every target from 1 to 1,000",
        f"`make24 {command} --out sizes.parquet`",
        "![The share of deals that make each target, with a line for each hand size](sizes.png)",
        table([*header, "least that some hand misses", "targets proved", "digest"], lines),
        "[sizes.parquet](sizes.parquet) has the counts by hand, by draw and by deal, and\n"
        "`make24 summary sizes.parquet --grid` prints them as rates.",
        f"`make24 verify sizes.parquet --seed {SEED}` proved the counts of as many targets as the "
        f"table says.\nAt every size, {TARGETS_SEARCHED} seeded targets were also counted by "
        "`--method search`. The rest rests on the bitsets.",
    )


def ranges(scratch: Path) -> None:
    command = "census --values 1..{highest} --target 1..1000 --by target"
    rows, out = [], scratch / "rates.parquet"
    for highest in range(10, 101):
        make24(command.format(highest=highest) + " --force --out {}", out)
        summary = make24("summary {}", out)
        best = summary["targets"][0]
        [usual] = [row for row in summary["targets"] if row["target"] == 24]
        game = f"--values 1..{highest} --target {best['target']},24"
        make24(f"census {game} --by target --method join --force --out {{}}", out)
        again = dict(polars.read_parquet(out).select("target", "hands_solvable").iter_rows())
        confirm(all(again[row["target"]] == row["solvable"] for row in (best, usual)), game)
        rows.append(
            {"highest_card": highest, "hands": summary["hands"], "best_target": best["target"]}
            | {"hands_making_best": best["solvable"], "hands_making_24": usual["solvable"]}
            | {"rank_of_24": usual["rank_by_hand"], "solvable_puzzles": summary["solvable"]}
        )
    found = polars.DataFrame(rows)
    found.write_csv(RESULTS / "ranges.csv")
    rates = {
        "the best target": found["hands_making_best"] / found["hands"],
        "24": found["hands_making_24"] / found["hands"],
        "the mean of 1..1,000": found["solvable_puzzles"] / found["hands"] / 1000,
    }
    axes = plt.subplots(figsize=(9, 3.8), layout="constrained")[1]
    for label, rate in rates.items():
        axes.plot(found["highest_card"], 100 * rate, label=label)
    axes.set(xlabel="N", ylabel="solvable hands (%)", ylim=(-3, 103), title="Four cards of 1..N")
    axes.legend()
    save_figure(axes, "ranges")
    shown = [
        (row["highest_card"], row["hands"], row["best_target"])
        + (f"{rates['the best target'][at]:.2%}", f"{rates['24'][at]:.2%}", row["rank_of_24"])
        for at, row in enumerate(rows)
        if row["highest_card"] % 10 == 0 or row["highest_card"] == 13
    ]
    best_targets = " or ".join(map(str, found["best_target"].unique().sort()))
    write_page(
        "ranges",
        "Four cards of 1..N, and the best target of each range",
        f"`make24 {command.format(highest='N')} --out rates.parquet`, then "
        "`make24 summary rates.parquet`.",
        "![The solvable rates of the best target and of 24, by range](ranges.png)",
        f"Of the targets 1..1,000, the one that the most hands make is {best_targets} for every N "
        "from 10 to 100.\n[ranges.csv](ranges.csv) has the counts of each N.",
        table(["N", "hands", "best target", "its rate", "rate of 24", "rank of 24"], shown),
        "For every N, the hands that make the best target and 24 were counted again by "
        "`--method join`,\nwhich shares no kernel with the bitsets.",
    )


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


def kept_run(name: str, command: str) -> Path:
    """Under runs/, so that an interrupted census goes on, and a finished one is used again."""
    run = ROOT / "runs" / name
    if not (run / "manifest.json").exists():
        make24(f"{command} --out {{}}", run)
    return run


def listed_solutions(hand: str) -> int:
    """By the solver that lists them, which shares no table or kernel with the join."""
    command = f"census {alone(hand)} --columns solutions"
    with tempfile.TemporaryDirectory() as scratch:
        return int(make24(f"{command} --method search --out {{}}", Path(scratch))["solutions"])


def solutions(_: Path) -> None:
    def extreme(rows: polars.DataFrame) -> str:
        hands = rows["hand"].to_list()
        named = ", ".join(hands) if len(hands) <= 2 else f"{hands[0]} and {len(hands) - 1:,} more"
        return f"{rows['solutions'][0]:,}: {named}"

    lines, listed, count = [], [], polars.col("solutions")
    for cards in range(4, 10):
        run = kept_run(f"solutions-{cards}", f"census --cards {cards} --columns solutions")
        rows = polars.read_parquet(run / "hands")
        solvable = rows.filter("solvable")
        most, fewest = (solvable.filter(count == end) for end in (count.max(), count.min()))
        sample = rows[sorted(random.Random(SEED).sample(range(len(rows)), 3))]
        chosen = polars.concat([most[:1], fewest[:1], sample]).filter(count <= MOST_LISTED)
        listed.append(len(chosen))
        for row in chosen.to_dicts():
            confirm(listed_solutions(row["hand"]) == row["solutions"], row["hand"])
        total = int(rows["solutions"].sum())
        confirm(cards > 5 or verified(run)["complete"], f"{cards} cards")
        digest = f"`{make24('summary {}', run)['digest']}`"
        counts = (cards, len(rows), len(solvable), total)
        lines.append((*counts, extreme(most), extreme(fewest), digest))
    header = ["cards", "hands", "solvable", "solutions", "the most", "the fewest above 0", "digest"]
    write_page(
        "solutions",
        "Distinct solutions for 24, by hand size",
        "`make24 census --cards N --columns solutions`, with four copies each of 1..13.\n"
        "[The definition](../docs/definitions.md#distinct-solutions) agrees with 4nums.com on four "
        "cards,\nand [the method](../docs/solutions.md) counts without listing.",
        table(header, lines),
        "`make24 verify` recounted every row of four and five cards. Of the larger hands, "
        f"{sum(listed[2:])} had their\nsolutions listed with `--method search`: "
        "at each size one with the most, one with the fewest and\nthree seeded ones, less any "
        f"with over {MOST_LISTED:,} solutions. The rest rests on the join.",
    )


def four_large(scratch: Path) -> None:
    game = "census --game countdown --values 1..10x2,11..100x1 --holding 4:11..100"
    command = f"{game} --by hand --memory 4GB"
    run, out = kept_run("four-large", command), scratch / "set.parquet"
    # A hand is two small tiles, and then the four large ones.
    tiles = polars.col("hand").str.splitn(" ", 3).struct[2].alias("tiles")
    sets = (
        polars.scan_parquet(run / "hands")
        .group_by(tiles)
        .agg(wins=polars.col("targets_made").sum(), hands=polars.len())
        .collect(engine="streaming")
        .sort(["wins", "tiles"], descending=[True, False])
        .with_columns(rank=polars.col("wins").rank("min", descending=True))
    )
    confirm(sets["hands"].unique().to_list() == [55], "the hands of a set")
    shown = polars.concat([sets[:5], sets.filter(tiles="25 50 75 100"), sets[-5:]])
    for row in shown.to_dicts():
        large = row["tiles"].split()
        deck = f"--values 1..10x2,{'x1,'.join(large)}x1 --holding 4:{','.join(large)}"
        census = make24(f"census --game countdown {deck} --force --out {{}}", out)
        verified(out)
        confirm(census["solvable"] == row["wins"], row["tiles"])
    wins, games = int(sets["wins"].sum()), 49_500
    write_page(
        "four-large",
        "Countdown with any four large tiles from 11..100",
        f"`make24 {command}`",
        f"Digest `{make24('summary {}', run)['digest']}`",
        f"Each of the {len(sets):,} sets of large tiles has 55 hands and {games:,} games. "
        f"In all,\n{wins:,} of {games * len(sets):,} games can be won.",
        table(
            ["rank", "large tiles", "games won", "rate"],
            [
                (r["rank"], r["tiles"], r["wins"], f"{r['wins'] / games:.2%}")
                for r in shown.to_dicts()
            ],
        ),
        "For each set shown, `make24 verify` proved which games can be won, in a census of that "
        "set.\nThe best and the worst were first published at github.com/randomdude999/countdown.",
    )


def operators(scratch: Path) -> None:
    further = ["pow", "sqrt", "factorial", "double-factorial", "primorial", "neg"]
    further += ["concat", "decimal", "repeat"]
    sizes, out = (4, 5, 6), scratch / "rows.parquet"
    command = "census --cards {cards} --ops +{op} --columns expressions"

    def unsolvable(cards: int, op: str) -> set[str]:
        make24(command.format(cards=cards, op=op) + " --force --out {}", out)
        verified(out)
        return set(polars.read_parquet(out).filter(solvable=False)["hand"])

    missed = [unsolvable(cards, "add") for cards in sizes]
    rows: list[list[object]] = [["*unsolvable with the four*", *map(len, missed)]]
    for op in further:
        pairs = [(hands, unsolvable(n, op)) for n, hands in zip(sizes, missed, strict=True)]
        confirm(all(left <= hands for hands, left in pairs), op)
        rows.append([f"`{op}`", *(len(hands - left) for hands, left in pairs)])
    write_page(
        "operators",
        "The hands that one more operator rescues",
        f"`make24 {command.format(cards='N', op='OP')}`, with four copies each of 1..13.\n"
        "A hand is rescued if it makes 24 with that operator, and does not with the four alone.\n"
        "A node has at most one unary operator, and a step at most 128 bits.",
        table(["OP", *(f"{cards} cards" for cards in sizes)], rows),
        "`make24 verify` proved the count of every hand in each census.",
    )


def timed_run(name: str, command: str) -> tuple[Path, float, int]:
    """A kept run, with its seconds of CPU and peak bytes. To be timed, it is made in one go."""
    run, record = ROOT / "runs" / name, ROOT / "runs" / f"{name}.json"
    if not record.exists():
        shutil.rmtree(run, ignore_errors=True)
        census = subprocess.Popen([PROGRAM, *command.split(), "--out", run], stdout=sys.stderr)
        _, status, used = os.wait4(census.pid, 0)
        if status:
            sys.exit(f"{command} failed")
        record.write_text(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * 1024]))
    seconds, peak_bytes = json.loads(record.read_text())
    return run, seconds, peak_bytes


def large_hands(name: str, cards: int) -> None:
    command = f"census --cards {cards} --columns expressions --memory 8GB"
    run, seconds, peak_bytes = timed_run(name, command)
    census, report = make24("summary {}", run), verified(run)
    write_page(
        name,
        f"{name.replace('-', ' ').capitalize()} of 1..13",
        f"`make24 {command}`",
        f"The {census['hands']:,} hands have **{census['expressions']:,}** expressions that equal\n"
        f"24. Of those hands, {census['solvable']:,} are solvable.",
        f"The census took {seconds / 60:.1f} minutes of CPU and {peak_bytes / 1e9:.1f} GB, "
        "on the machine of\n[docs/speed.md](../docs/speed.md).",
        f"`make24 verify` proved the count of every hand. Digest `{report['digest']}`.",
    )


def five_of_100(scratch: Path) -> None:
    game = "--cards 5 --values 1..100 --copies unlimited"
    command = f"census {game} --target 1..1000 --by target --memory 4GB --threads 1"
    run, seconds, peak_bytes = timed_run("five-of-100", command)
    rows = polars.read_parquet(run / "hands")
    rows.select("target", "hands_solvable", "draws_solvable").write_csv(RESULTS / "five-of-100.csv")
    by_target = {row["target"]: row for row in rows.to_dicts()}
    recounted, out = random.Random(SEED).sample(sorted(by_target), 2), scratch / "one.csv"
    for target in recounted:
        make24(f"census {game} --target {target} --by target --method join --force --out {{}}", out)
        again = polars.read_csv(out).row(0, named=True)
        counts = ("hands_solvable", "draws_solvable")
        confirm(all(again[name] == by_target[target][name] for name in counts), target)
    shown = [by_target[target] for target in (1, 2, 10, 24, 100, 500, 997, 1000)]
    write_page(
        "five-of-100",
        "Five cards of 1..100, and every target from 1 to 1,000",
        f"`make24 {command}`",
        f"Of the {rows['all_hands'].sum():,} puzzles, {rows['hands_solvable'].sum():,} are "
        "solvable. [five-of-100.csv](five-of-100.csv) has the counts\nof each target, out of "
        f"{rows['all_hands'][0]:,} hands and {rows['all_draws'][0]:,} draws.",
        table(
            ["target", "rate by hand", "rate by draw"],
            [(r["target"], f"{r['rate_by_hand']:.2%}", f"{r['rate_by_draw']:.2%}") for r in shown],
        ),
        f"The census took {seconds / 60:.1f} minutes of CPU and {peak_bytes / 1e9:.1f} GB. "
        f"Digest `{make24('summary {}', run)['digest']}`.",
        f"The seeded targets {recounted[0]} and {recounted[1]} were counted again by "
        "`--method join`, which shares no kernel with\nthe bitsets. The other rows rest on the "
        "bitsets.",
    )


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
