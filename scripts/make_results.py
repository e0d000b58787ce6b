"""Regenerates results/ with a release build of make24.

    .venv/bin/python scripts/make_results.py [TABLE ...]

Each table is confirmed a second way before it is written, and says how. Those in `LONG` take from
minutes to hours, so they are made only when named.
"""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import polars

from plain_search import makes

ROOT = Path(__file__).resolve().parents[1]
RESULTS = ROOT / "results"
PROGRAM = ROOT / "target/release/make24"
SEED = 24
# To list more solutions than this, one hand takes gigabytes.
MOST_LISTED = 2_000_000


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
    for column in {"solvable", "expressions"} & set(report["columns"]):
        confirm(report["columns"][column]["status"] in ("proved", "checked"), column)
    return report


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:,}" if type(value) is int else "" if value is None else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def write_page(name: str, title: str, *paragraphs: str) -> None:
    (RESULTS / f"{name}.md").write_text("\n\n".join([f"# {title}", *paragraphs]) + "\n")


def write_csv(name: str, rows: Sequence[dict[str, Any]]) -> None:
    with (RESULTS / f"{name}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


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
    for cards in range(1, 14):
        columns = "witness,expressions" if cards <= 9 else "witness"
        census = make24(f"census --cards {cards} --columns {columns} --force --out {{}}", out)
        digest = f"`{verified(out)['digest']}`"
        rates = [f"{census[f'rate_by_{weight}']:.4%}" for weight in ("hand", "draw", "deal")]
        counts = (cards, census["hands"], census["unsolvable"])
        rows.append((*counts, *rates, census.get("expressions"), digest))
    header = ["cards", "hands", "unsolvable", "by hand", "by draw", "by deal", "expressions"]
    write_page(
        "hand-sizes",
        "Making 24 from a 52-card deck, by hand size",
        "`make24 census --cards N --columns witness,expressions`; above nine "
        "cards, `witness` alone.",
        table([*header, "digest"], rows),
        "`make24 verify` checked every witness and proved every count.",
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


def targets(scratch: Path) -> None:
    out, command = scratch / "rows.parquet", "census --target 1..1000 --columns witness"
    make24(f"{command} --force --out {{}}", out)
    checked = verified(out)
    ranked = make24("summary {}", out)["targets"]
    kept = [
        "target",
        "solvable",
        "solvable_draws",
        "solvable_deals",
        "rank_by_hand",
        "rank_by_deal",
    ]
    rows = sorted(ranked, key=lambda row: row["target"])
    write_csv("targets", [{name: row[name] for name in kept} for row in rows])

    figure, axes = plt.subplots(figsize=(9, 4), layout="constrained")
    axes.scatter(range(1, 1001), [100 * row["rate_by_deal"] for row in rows], s=6)
    at_24 = (24, 100 * rows[23]["rate_by_deal"])
    axes.annotate("24", at_24, (30, 10), textcoords="offset points", arrowprops={"arrowstyle": "-"})
    axes.set(xscale="log", xlabel="target", ylabel="solvable deals (%)", title=f"make24 {command}")
    figure.savefig(RESULTS / "targets.png", dpi=100)
    best = [
        (row["target"], row["rank_by_hand"], f"{row['rate_by_hand']:.2%}")
        + (row["rank_by_deal"], f"{row['rate_by_deal']:.2%}")
        for row in ranked
        if row["rank_by_hand"] <= rows[23]["rank_by_hand"]
    ]
    write_page(
        "targets",
        "Four cards, and every target from 1 to 1,000",
        f"`make24 {command} --out rows.parquet`, then `make24 summary rows.parquet --json`.\n"
        "[targets.csv](targets.csv) has the counts of each target, out of "
        "1,820 hands, 28,561 draws\n"
        "and 270,725 deals.",
        "![The solvable rate of each target](targets.png)",
        "The targets that as many hands make as 24, or more:",
        table(["target", "rank by hand", "rate by hand", "rank by deal", "rate by deal"], best),
        f"`make24 verify` checked all {checked['witnesses']:,} witnesses, and proved the other\n"
        f"{checked['unsolvable_confirmed']:,} rows unsolvable. Digest `{checked['digest']}`.",
    )


def thresholds(scratch: Path) -> None:
    decks = {"52 cards": "--deck standard", "unlimited 1..10": "--deck ten --copies unlimited"}
    figure, panels = plt.subplots(2, figsize=(9, 5.5), layout="constrained", sharex=True)
    rows, sampled, out = [], [], scratch / "rows.parquet"
    for (deck, options), axes in zip(decks.items(), panels, strict=True):
        command = f"threshold {options} --target 1..100"
        found = make24(command)
        for one in found:
            size, settled = one["threshold"], one["larger_sizes"] != "unchecked"
            failing = one["sizes"][size - 2]["unsolvable_hands"][0]
            confirm(not makes([int(card) for card in failing.split()], one["target"]), failing)
            rows.append(
                {"deck": deck, "target": one["target"], "threshold": size}
                | {
                    "holds_from": one["holds_from"] if settled else "open",
                    "largest_failure": failing,
                }
            )
        small = [one for one in found if one["sizes"][one["threshold"] - 1]["hands"] < 500_000]
        for one in random.Random(SEED).sample(small, 4):
            game = f"{options} --target {one['target']} --cards {one['threshold']}"
            census = make24(f"census {game} --columns witness --force --out {{}}", out)
            confirm(make24("verify {} --sample 0", out)["witnesses"] == census["hands"], game)
            sampled.append(f"{one['target']} ({deck})")
        axes.bar(range(1, 101), [one["threshold"] for one in found])
        axes.set(ylabel="cards", title=f"make24 {command}")
        axes.yaxis.get_major_locator().set_params(integer=True)
    panels[1].set(xlabel="target")
    figure.savefig(RESULTS / "thresholds.png", dpi=100)
    write_csv("thresholds", rows)
    unsettled = sum(row["holds_from"] == "open" for row in rows)
    write_page(
        "thresholds",
        "The least hand size that always makes a target",
        "\n".join(f"- `make24 threshold {options} --target 1..100`" for options in decks.values()),
        "![The threshold of each target](thresholds.png)",
        "In [thresholds.csv](thresholds.csv), `threshold` is the least size at "
        "which every hand is\n"
        "solvable, and `largest_failure` an unsolvable hand of one card fewer. Every hand of\n"
        "`holds_from` cards or more is solvable, by the argument in\n"
        f"[docs/reproduce.md](../docs/reproduce.md). {unsettled} of the {len(rows)} are open.",
        "Every `largest_failure` was confirmed by `scripts/plain_search.py`. "
        "For a seeded sample of\n"
        "the targets with under 500,000 hands at their threshold, `make24 "
        "verify` checked a witness\n"
        f"for each of those hands: {', '.join(sampled)}.",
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
    "targets": targets,
    "thresholds": thresholds,
    "operators": operators,
    "solutions": solutions,
    "four-large": four_large,
    "five-of-100": five_of_100,
    "ten-cards": lambda _: large_hands("ten-cards", 10),
    "eleven-cards": lambda _: large_hands("eleven-cards", 11),
}
LONG = ["solutions", "four-large", "five-of-100", "ten-cards", "eleven-cards"]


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
