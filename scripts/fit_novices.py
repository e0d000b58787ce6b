"""Fits the weights of `novice_difficulty` to novices' successes, by binomial likelihood.

    python scripts/fit_novices.py TRIALS.csv [--out crates/make24-core/novice-weights.toml]

TRIALS.csv has the columns `hand`, `trials` and `solved`. docs/scores.md defines every term.
"""

import argparse
import csv
import math
from pathlib import Path
from typing import Any

import numpy as np
import polars
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

import make24

Floats = NDArray[np.float64]

FOLDS = 10
SEED = 24
# The census columns that the terms are made from.
COLUMNS = ["cards", "expressions", "difficulty", "needs"]

HEADER = """\
# Weights of `novice_difficulty`, written by scripts/fit_novices.py. docs/scores.md defines them.
# Fitted to answers for 24 from github.com/benpry/think-aloud-llms (MIT, © 2025 Ben Prystawski),
# data/manual-coded/pre-collection-pilot-1/problem_rows.csv at commit fe5c23a.
"""


def terms(row: dict[str, Any]) -> dict[str, float]:
    """Those of a solvable row of a census."""
    return {
        "offset": 1,
        "ln_expressions": math.log(row["expressions"]),
        "difficulty": row["difficulty"],
        "ones": row["cards"].count(1),
        "needs_division": "div" in row["needs"],
    }


def fit(design: Floats, trials: Floats, failures: Floats) -> Floats:
    """The weights whose sum is the log-odds of a failure."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = design @ weights
        gradient = (trials * expit(odds) - failures) @ design
        return float(trials @ np.logaddexp(0, odds) - failures @ odds), gradient

    weights: Floats = minimize(loss, np.zeros(design.shape[1]), jac=True).x
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights of novice_difficulty.")
    parser.add_argument("trials", type=Path, help="CSV of hands, trials and successes")
    parser.add_argument("--out", type=Path, help="write the weights here, not to standard output")
    args = parser.parse_args()
    with args.trials.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    hands = make24.annotate(
        polars.DataFrame({"tried": [row["hand"] for row in rows]}), columns=COLUMNS
    )
    named = [terms(hand) for hand in hands.to_dicts()]
    design = np.array([list(hand.values()) for hand in named], dtype=float)
    trials = np.array([float(row["trials"]) for row in rows])
    failures = trials - [float(row["solved"]) for row in rows]

    fold = np.random.default_rng(SEED).permutation(len(rows)) % FOLDS
    held_out = np.zeros(len(rows))
    for k in range(FOLDS):
        seen = fold != k
        held_out[~seen] = design[~seen] @ fit(design[seen], trials[seen], failures[seen])
    print(f"# {len(rows)} hands, Spearman correlation with the rate of failure")
    scores = {f"novice_difficulty, {FOLDS}-fold cross-validated": held_out}
    for name, score in (scores | {name: hands[name] for name in COLUMNS[1:3]}).items():
        print(f"# {name} {spearmanr(score, failures / trials)[0]:.3f}")

    weights = zip(named[0], fit(design, trials, failures), strict=True)
    text = HEADER + "\n" + "".join(f"{name} = {weight:.2f}\n" for name, weight in weights)
    if args.out:
        args.out.write_text(text, encoding="utf-8")
    else:
        print(text, end="")


if __name__ == "__main__":
    main()
