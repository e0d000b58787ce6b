"""The engine's scores against the fitting script, which lists solutions one by one."""

import math
import random
from pathlib import Path

import polars
import pytest
import tomllib

import fit_difficulty as plain
import fit_novices
import make24

CORE = Path(__file__).parents[3] / "crates/make24-core"
WEIGHTS = tomllib.loads((CORE / "weights.toml").read_text())


def cost(step):
    total = sum(WEIGHTS["step"][name] * x for name, x in plain.step_features(*step).items())
    return math.floor(100 * total + 0.500_001)


@pytest.mark.parametrize(("cards", "hands"), [(3, 80), (4, 60), (5, 3)])
def test_scores_follow_their_formula(cards, hands):
    census = polars.DataFrame(make24.census(cards=cards, values="0..13,50"))
    for row in random.Random(24).sample(census.filter("solvable").to_dicts(), hands):
        hand = tuple(row["cards"])
        costs = [(sum(map(cost, steps)) / 100, n) for steps, n in plain.solutions(hand).items()]
        terms = dict(zip(plain.HAND_TERMS, plain.hand_features(hand), strict=True))
        difficulty = -math.log(sum(n * math.exp(-c) for c, n in costs))
        difficulty += sum(weight * terms[name] for name, weight in WEIGHTS["hand"].items())
        assert row["complexity"] == min(costs)[0], hand
        assert row["difficulty"] == pytest.approx(difficulty, abs=1e-9), hand


def test_the_score_for_novices_is_the_sum_that_was_fitted():
    weights = tomllib.loads((CORE / "novice-weights.toml").read_text())
    columns = [*fit_novices.COLUMNS, "novice_difficulty"]
    census = polars.DataFrame(make24.census(target="10,24", columns=columns))
    assert census["novice_difficulty"].is_null().equals(~census["solvable"])
    for row in census.filter("solvable").to_dicts():
        total = sum(weights[name] * term for name, term in fit_novices.terms(row).items())
        assert row["novice_difficulty"] == pytest.approx(total, abs=1e-9)
