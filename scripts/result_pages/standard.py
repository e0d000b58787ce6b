"""The pages on making 24 from a 52-card deck."""

import random
import tempfile
from pathlib import Path

import polars

from .running import SEED, alone, confirm, kept_run, make24, timed_run, verified
from .writing import RESULTS, table, write_page

# To list more solutions than this, one hand takes gigabytes.
MOST_LISTED = 2_000_000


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
