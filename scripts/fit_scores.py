"""Refits every weight of the scores from data/, and prints the cross-validation.

    .venv/bin/python scripts/fit_scores.py

It rewrites weights.toml and novice-weights.toml in crates/make24-core. docs/scores.md has the
method.
"""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import polars
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

import make24
from plain_scores import Step, hand_terms, routes, step_terms

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Weights = dict[str, float]

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# Written by scripts/fit_scores.py, from data/. docs/scores.md defines each weight.\n"
FOLDS = 5
SEED = 24
RIDGE = 0.05

PLAYERS = "4nums"
NOVICES = "think-aloud-llms"
# What one try counts for in the fit of `difficulty`. A hand's time counts as one try. The last two
# sources repeat a narrow band of the 24 game, so they count for little.
SOURCE_WEIGHTS = {
    PLAYERS: 240.0,
    "countdown_post_train": 1.5,
    "tot-hf-survey-artifacts": 0.2,
    "tree-of-thought-llm": 0.2,
}
# A time is fitted as a slowness from 0 to 1, so that a few very slow hands do not decide every
# weight. No hand takes less than this.
QUICKEST_SECONDS = 4.0

# The least and the greatest value of each step's weight. The data have few fractions, large values
# or large factors, so there the bounds decide. A fraction takes at least two steps, which
# are to cost more than any whole steps that a person would take in their place.
STEP_BOUNDS = {
    "neutral": (0.25, 1.5),
    "self_divide": (0.25, 1.5),
    "sub": (1.0, 9.0),
    "add": (1.0, 9.0),
    "sum_pair": (0.0, 9.0),
    "sum_result": (0.0, 9.0),
    "product": (1.0, 9.0),
    "division": (0.1, 9.0),
    "larger_factor": (0.0, 9.0),
    "smaller_factor": (0.5, 9.0),
    "product_unequal": (0.0, 9.0),
    "product_odd": (0.0, 9.0),
    "high_operand": (0.0, 9.0),
    "large": (0.2, 1.0),
    "fraction": (12.0, 12.0),
}
HAND_TERMS = list(hand_terms((1,)))


def read_puzzles() -> polars.DataFrame:
    """Each puzzle of each source, with how `hard` it proved, from 0 to 1, in so many `tries`."""
    times = polars.read_csv(ROOT / "data/solve-times.csv").with_columns(
        source=polars.lit(PLAYERS), hard=1 - QUICKEST_SECONDS / polars.col("seconds"), tries=1
    )
    failures = polars.read_csv(ROOT / "data/failures.csv").with_columns(
        hard=polars.col("failures") / polars.col("tries")
    )
    puzzles = polars.concat([times, failures], how="diagonal_relaxed")
    return make24.annotate(puzzles, columns=["cards", "expressions", "needs"], progress=False)


@dataclass
class Design:
    """A row of step terms for each route that solves a puzzle, and one of hand terms for each."""

    steps: Floats
    expressions: Floats
    puzzle_of_route: NDArray[np.int64]
    hands: Floats

    @classmethod
    def of(cls, puzzles: polars.DataFrame) -> "Design":
        @cache
        def row(step: Step) -> Floats:
            terms = step_terms(step)
            return np.array([terms.get(name, 0) for name in STEP_BOUNDS], dtype=float)

        steps, expressions, owners, hands = [], [], [], []
        for at, (cards, target) in enumerate(puzzles.select("cards", "target").rows()):
            hands.append(list(hand_terms(tuple(cards)).values()))
            for route, count in routes(tuple(cards), Fraction(target)).items():
                steps.append(sum(map(row, route)))
                expressions.append(count)
                owners.append(at)
        return cls(np.array(steps), np.array(expressions), np.array(owners), np.array(hands))

    def difficulty(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each puzzle's score, and each route's share of its puzzle's ease."""
        of_steps, of_hands = np.split(weights, [len(STEP_BOUNDS)])
        costs, owner = self.steps @ of_steps, self.puzzle_of_route
        least = np.minimum.reduceat(costs, np.searchsorted(owner, np.arange(len(self.hands))))
        ease = self.expressions * np.exp(least[owner] - costs)
        total = np.bincount(owner, ease)
        return least - np.log(total) + self.hands @ of_hands, ease / total[owner]


def fit_difficulty(puzzles: polars.DataFrame, design: Design, is_seen: Flags) -> Floats:
    """The weights of the steps and then of the hand. Each source has a logistic curve of its own
    from the score to `hard`. Times are fitted by least squares, and failures by likelihood."""
    sources, count = list(SOURCE_WEIGHTS), len(STEP_BOUNDS) + len(HAND_TERMS)
    source = np.array([sources.index(name) if name in sources else 0 for name in puzzles["source"]])
    trust = [SOURCE_WEIGHTS.get(name, 0.0) for name in puzzles["source"]]
    counts_for = trust * puzzles["tries"].to_numpy() * is_seen
    hard, is_time = puzzles["hard"].to_numpy(), (puzzles["source"] == PLAYERS).to_numpy()

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights, slopes, offsets = np.split(parameters, [count, count + len(sources)])
        score, share = design.difficulty(weights)
        odds = slopes[source] * score + offsets[source]
        error = expit(odds) - hard
        losses = np.where(is_time, error**2, np.logaddexp(0, odds) - hard * odds)
        by_odds = counts_for * np.where(is_time, 2 * error * expit(odds) * expit(-odds), error)
        by_score = by_odds * slopes[source]
        by_step = (by_score[design.puzzle_of_route] * share) @ design.steps
        by_weight = np.r_[by_step, by_score @ design.hands] + 2 * RIDGE * weights
        by_curve = np.r_[np.bincount(source, by_odds * score), np.bincount(source, by_odds)]
        return float(counts_for @ losses + RIDGE * weights @ weights), np.r_[by_weight, by_curve]

    lows = [low for low, _ in STEP_BOUNDS.values()]
    start = np.r_[lows, np.zeros(len(HAND_TERMS)), [0.3] * len(sources), np.zeros(len(sources))]
    bounds = [*STEP_BOUNDS.values(), *[(None, None)] * (len(start) - len(lows))]
    options = {"ftol": 1e-14, "maxiter": 5_000, "maxcor": 40}
    found = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", options=options)
    weights: Floats = found.x[:count]
    return weights


def novice_terms(puzzles: polars.DataFrame, difficulty: Floats) -> polars.DataFrame:
    return puzzles.with_columns(difficulty=difficulty).select(
        offset=1.0,
        ln_expressions=polars.col("expressions").log(),
        difficulty="difficulty",
        ones=polars.col("cards").list.count_matches(1),
        needs_division=polars.col("needs").list.contains("div"),
    )


def fit_novices(puzzles: polars.DataFrame, terms: Floats, is_seen: Flags) -> Floats:
    """The weights whose sum is the log-odds that a novice fails."""
    tries = (puzzles["tries"] * (puzzles["source"] == NOVICES)).to_numpy() * is_seen
    failures = tries * puzzles["hard"].to_numpy()

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = terms @ weights
        gradient = (tries * expit(odds) - failures) @ terms
        return float(tries @ np.logaddexp(0, odds) - failures @ odds), gradient

    weights: Floats = minimize(loss, np.zeros(terms.shape[1]), jac=True).x
    return weights


@dataclass
class Fit:
    """The weights by name, and the scores that they give each puzzle."""

    step: Weights
    hand: Weights
    novice: Weights
    difficulty: Floats
    novice_difficulty: Floats

    @classmethod
    def of(cls, puzzles: polars.DataFrame, design: Design, is_seen: Flags) -> "Fit":
        weights = fit_difficulty(puzzles, design, is_seen)
        difficulty, _ = design.difficulty(weights)
        terms = novice_terms(puzzles, difficulty)
        matrix = terms.cast(polars.Float64).to_numpy()
        of_novices = fit_novices(puzzles, matrix, is_seen)
        of_steps, of_hands = np.split(weights, [len(STEP_BOUNDS)])
        return cls(
            step=dict(zip(STEP_BOUNDS, of_steps, strict=True)),
            hand=dict(zip(HAND_TERMS, of_hands, strict=True)),
            novice=dict(zip(terms.columns, of_novices, strict=True)),
            difficulty=difficulty,
            novice_difficulty=matrix @ of_novices,
        )


def cross_validate(puzzles: polars.DataFrame, design: Design) -> None:
    # A puzzle that several sources have is held out of them all.
    _, puzzle = np.unique(puzzles["hand"] + "=" + puzzles["target"].cast(str), return_inverse=True)
    fold = np.random.default_rng(SEED).permutation(puzzle.max() + 1)[puzzle] % FOLDS
    correlations = defaultdict(list)
    for held_out in range(FOLDS):
        fit = Fit.of(puzzles, design, fold != held_out)
        scores = np.where(puzzles["source"] == NOVICES, fit.novice_difficulty, fit.difficulty)
        unseen = puzzles.with_columns(score=scores).filter(fold == held_out)
        for (source,), rows in unseen.group_by("source"):
            correlations[source].append(spearmanr(rows["score"], rows["hard"])[0])
    print(f"The mean Spearman correlation on each of {FOLDS} held-out folds")
    for source, of_folds in sorted(correlations.items()):
        print(f"{np.mean(of_folds):.2f} {source}")


def as_toml(weights: Weights) -> str:
    return "".join(f"{name} = {weight:.2f}\n" for name, weight in weights.items())


def main() -> None:
    puzzles = read_puzzles()
    design = Design.of(puzzles)
    cross_validate(puzzles, design)
    fit, core = Fit.of(puzzles, design, np.full(len(puzzles), True)), ROOT / "crates/make24-core"
    text = f"{HEADER}\n[step]\n{as_toml(fit.step)}\n[hand]\n{as_toml(fit.hand)}"
    (core / "weights.toml").write_text(text, encoding="utf-8")
    (core / "novice-weights.toml").write_text(f"{HEADER}\n{as_toml(fit.novice)}", encoding="utf-8")


if __name__ == "__main__":
    main()
