"""Fits the weights of `complexity` and `difficulty` to people's solve times.

    python scripts/fit_difficulty.py TIMES.csv [--out crates/make24-core/weights.toml]

TIMES.csv has the columns `Puzzles`, `AMT (s)` and `Solved rate`. The script lists solutions
itself, with fractions, so it is also a second implementation of the scores: a test holds the
engine to it. docs/scores.md defines every feature.
"""

import argparse
import csv
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import spearmanr

Hand = tuple[int, ...]
Step = tuple[str, Fraction, Fraction, Fraction]
Floats = NDArray[np.float64]

TARGET = Fraction(24)
FOLDS = 5
SEED = 24
RIDGE = 0.02
# Times are fitted as speeds, which keeps a few very slow hands from deciding every weight.
REFERENCE_SECONDS = 8.0

# The least and greatest value of each step weight. Four cards always take three steps, so the
# data fix only the differences between costs; the bounds keep trivial steps the cheapest, and
# keep division, fractions and large values dear where few hands give evidence.
STEP_BOUNDS = {
    "neutral": (0.25, 1.0),
    "self_divide": (0.25, 1.0),
    "sub": (1.0, 9.0),
    "add": (1.0, 9.0),
    "product": (1.0, 9.0),
    "division": (0.1, 9.0),
    "fraction": (2.5, 9.0),
    "fraction_factor": (0.0, 9.0),
    "large": (0.1, 9.0),
    "sum_size": (0.0, 9.0),
    "sum_beyond_one": (0.0, 9.0),
    "sum_unfamiliar": (0.0, 9.0),
    "product_unequal": (0.0, 9.0),
    "product_odd": (0.0, 9.0),
    "product_high": (0.0, 9.0),
    "high_minuend": (0.0, 9.0),
    "high_factor": (0.0, 9.0),
    "high_dividend": (0.0, 9.0),
}
HAND_TERMS = ("offset", "ones", "repeats", "swaps", "total")

HEADER = """\
# Weights of the scores, written by scripts/fit_difficulty.py. docs/scores.md defines them.
# Fitted to solve times of four-card hands for 24 that 4nums.com collected, as published in
# github.com/princeton-nlp/tree-of-thought-llm (src/tot/data/24/24.csv, commit ab40034).
"""


def doublings(value: Fraction | int) -> float:
    """log2 with straight lines between the powers of two, which every machine computes alike."""
    mantissa, exponent = math.frexp(max(value, 1))
    return exponent - 2 + 2 * mantissa


def step_features(op: str, a: Fraction, b: Fraction, result: Fraction) -> dict[str, float]:
    additive = op in "+-"
    if 0 in (a, b, result) or (op == "*" and a == 1) or (not additive and b == 1):
        return {"neutral": 1}
    if op == "/" and a == b:
        return {"self_divide": 1}
    features: dict[str, float] = {
        {"+": "add", "-": "sub"}.get(op, "product"): 1,
        "division": op == "/",
        "large": max(0.0, doublings(max(a, b, result)) - doublings(24)),
    }
    if any(value.denominator > 1 for value in (a, b, result)):
        scaled = not additive and max(a.denominator, b.denominator) > 1
        return features | {"fraction": 1, "fraction_factor": scaled}
    # The two numbers that add or multiply to the third.
    low, high = sorted((a, b) if op in "+*" else (b, result))
    if additive:
        return features | {
            "sum_size": doublings(low),
            "sum_beyond_one": low != 1,
            "sum_unfamiliar": 24 % result != 0,
            "high_minuend": op == "-" and a > 13,
        }
    return features | {
        "product_unequal": low != high,
        "product_odd": result % 2 == 1,
        "product_high": result > 13,
        "high_factor" if op == "*" else "high_dividend": max(a, b) > 13,
    }


def hand_features(hand: Hand) -> list[float]:
    copies = Counter(hand)
    return [
        1,
        copies[1],
        len(hand) - len(copies),
        sum(math.lgamma(count + 1) for count in copies.values()),
        doublings(sum(hand)),
    ]


def last_steps(hand: Hand) -> Iterator[tuple[Hand, Hand, Step]]:
    """Every last step that is not negative, with the cards on its left and on its right."""
    for mask in range(1, 2 ** len(hand) - 1):
        left = tuple(card for i, card in enumerate(hand) if mask >> i & 1)
        right = tuple(card for i, card in enumerate(hand) if not mask >> i & 1)
        for a in ways(left):
            for b in ways(right):
                results = {"+": a + b, "-": a - b, "*": a * b} | ({"/": a / b} if b else {})
                for op, result in results.items():
                    if result >= 0:
                        yield left, right, (op, a, b, result)


def expressions(left: Hand, right: Hand, last: Step) -> Counter[tuple[Step, ...]]:
    found: Counter[tuple[Step, ...]] = Counter()
    for first, m in ways(left)[last[1]].items():
        for second, n in ways(right)[last[2]].items():
            found[(*first, *second, last)] += m * n
    return found


@cache
def ways(hand: Hand) -> dict[Fraction, Counter[tuple[Step, ...]]]:
    """For each value, how many written expressions take each sequence of steps to it."""
    if len(hand) == 1:
        return {Fraction(hand[0]): Counter({(): 1})}
    found: dict[Fraction, Counter[tuple[Step, ...]]] = defaultdict(Counter)
    for left, right, last in last_steps(hand):
        found[last[3]].update(expressions(left, right, last))
    return found


def solutions(hand: Hand) -> Counter[tuple[Step, ...]]:
    found: Counter[tuple[Step, ...]] = Counter()
    for left, right, last in last_steps(hand):
        if last[3] == TARGET:
            found.update(expressions(left, right, last))
    return found


@dataclass
class Design:
    """One row of step features for each way to solve a hand, and one of terms for each hand."""

    steps: Floats
    written: Floats
    owner: NDArray[np.int64]
    terms: Floats

    @classmethod
    def of(cls, hands: Sequence[Hand]) -> "Design":
        steps, written, owner = [], [], []
        for index, hand in enumerate(hands):
            for route, count in solutions(hand).items():
                features = [step_features(*step) for step in route]
                steps.append([sum(f.get(name, 0) for f in features) for name in STEP_BOUNDS])
                written.append(count)
                owner.append(index)
        terms = np.array([hand_features(hand) for hand in hands], dtype=float)
        return cls(np.array(steps, dtype=float), np.array(written, float), np.array(owner), terms)

    def soft_minimum(self, step_weights: Floats) -> tuple[Floats, Floats]:
        """Each hand's soft minimum, and each way's share of its hand's ease."""
        ease = self.written * np.exp(-self.steps @ step_weights)
        total = np.bincount(self.owner, ease)
        return -np.log(total), ease / total[self.owner]

    def difficulty(self, weights: Floats) -> Floats:
        step_weights, scale, term_weights = unpack(weights)
        scores: Floats = scale * self.soft_minimum(step_weights)[0] + self.terms @ term_weights
        return scores


def unpack(weights: Floats) -> tuple[Floats, float, Floats]:
    count = len(STEP_BOUNDS)
    return weights[:count], weights[count], weights[count + 1 :]


def fit(design: Design, slowness: Floats, training: NDArray[np.bool_]) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        step_weights, scale, term_weights = unpack(weights)
        soft, share = design.soft_minimum(step_weights)
        error = (scale * soft + design.terms @ term_weights - slowness) * training
        by_step = scale * (error[design.owner] * share) @ design.steps + RIDGE * step_weights
        gradient = 2 * np.r_[by_step, error @ soft, error @ design.terms]
        return float(error @ error + RIDGE * step_weights @ step_weights), gradient

    start = np.r_[[low for low, _ in STEP_BOUNDS.values()], 0.2, np.zeros(len(HAND_TERMS))]
    bounds = [*STEP_BOUNDS.values(), (0.0, 9.0), *[(-9.0, 9.0)] * len(HAND_TERMS)]
    weights: Floats = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return weights


def as_toml(weights: Floats) -> str:
    step_weights, scale, term_weights = unpack(weights)
    lines = [HEADER, "[step]"]
    lines += [f"{name} = {w:.2f}" for name, w in zip(STEP_BOUNDS, step_weights, strict=True)]
    lines += ["", "[hand]"]
    # Scaled so that the soft minimum has weight 1, which puts both scores in one unit.
    terms = zip(HAND_TERMS[1:], term_weights[1:] / scale, strict=True)
    lines += [f"{name} = {w:.2f}" for name, w in terms]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the weights of the scores.")
    parser.add_argument("times", type=Path, help="CSV of hands, solve times and solve rates")
    parser.add_argument("--out", type=Path, help="write the weights here, not to standard output")
    args = parser.parse_args()
    with args.times.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    design = Design.of([tuple(sorted(map(int, row["Puzzles"].split()))) for row in rows])
    seconds = np.array([float(row["AMT (s)"]) for row in rows])
    rate = np.array([float(row["Solved rate"].rstrip("%")) for row in rows])
    slowness = -REFERENCE_SECONDS / seconds

    fold = np.random.default_rng(SEED).permutation(len(rows)) % FOLDS
    held_out = np.zeros(len(rows))
    for k in range(FOLDS):
        held_out[fold == k] = design.difficulty(fit(design, slowness, fold != k))[fold == k]
    print(f"# {len(rows)} hands, {FOLDS}-fold cross-validation, Spearman correlation of difficulty")
    print(f"# with solve time {spearmanr(held_out, seconds)[0]:.3f}")
    print(f"# with solve rate {spearmanr(held_out, rate)[0]:.3f}")

    text = as_toml(fit(design, slowness, fold >= 0))
    if args.out:
        args.out.write_text(text)
    else:
        print(text, end="")


if __name__ == "__main__":
    main()
