"""The pages on many targets, over hand sizes and card ranges."""

import random
from pathlib import Path

import matplotlib.pyplot as plt
import polars

from make24 import read

from .running import SEED, confirm, make24, timed_run
from .writing import RESULTS, save_figure, table, write_page

TARGETS_SEARCHED = 20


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
