"""The page on Countdown with other large tiles."""

from pathlib import Path

import polars

from .running import confirm, kept_run, make24, verified
from .writing import table, write_page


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
