"""The engine's scores against a plain listing of solutions, and its weights against their fit."""

import math
import random
from fractions import Fraction
from pathlib import Path

import numpy
import polars
import pytest
import tomllib

import fit_scores
import make24
import plain_scores as plain

CORE = Path(__file__).parents[3] / "crates/make24-core"
WEIGHTS = tomllib.loads((CORE / "weights.toml").read_text())
NOVICE_WEIGHTS = tomllib.loads((CORE / "novice-weights.toml").read_text())
WIDE = {"values": "1..100", "copies": "unlimited", "target": "1..1000", "progress": False}


def cost(step):
    total = sum(WEIGHTS["step"][name] * x for name, x in plain.step_terms(step).items())
    return math.floor(100 * total + 0.500_001)


@pytest.mark.parametrize(
    "game",
    [
        {"n": 80, "cards": 3, "values": "0..13,50"},
        {"n": 60, "cards": 4, "values": "0..13,50"},
        {"n": 3, "cards": 5},
        {"n": 100, "cards": "3..4", **WIDE},
    ],
)
def test_scores_follow_their_formula(game):
    rows = polars.DataFrame(make24.sample(**game, seed=24, columns="cards,complexity,difficulty"))
    for row in rows.to_dicts():
        hand = tuple(row["cards"])
        routes = plain.routes(hand, Fraction(row["target"]))
        costs = [(sum(map(cost, steps)) / 100, count) for steps, count in routes.items()]
        difficulty = -math.log(sum(count * math.exp(-each) for each, count in costs))
        difficulty += sum(WEIGHTS["hand"][name] * x for name, x in plain.hand_terms(hand).items())
        assert row["complexity"] == min(costs)[0], hand
        assert row["difficulty"] == pytest.approx(difficulty, abs=1e-9), hand


def test_the_score_for_novices_is_the_sum_that_was_fitted():
    census = polars.DataFrame(make24.census(target="10,24", columns="all"))
    assert census["novice_difficulty"].is_null().equals(~census["solvable"])
    solvable = census.filter("solvable")
    terms = fit_scores.novice_terms(solvable, solvable["difficulty"].to_numpy()).to_dicts()
    for row, score in random.Random(24).sample(
        [*zip(terms, solvable["novice_difficulty"], strict=True)], 500
    ):
        total = sum(NOVICE_WEIGHTS[name] * term for name, term in row.items())
        assert score == pytest.approx(total, abs=1e-9)


def test_the_weights_are_those_that_the_data_give():
    puzzles = fit_scores.read_puzzles()
    fit = fit_scores.Fit.of(puzzles, fit_scores.Design.of(puzzles), numpy.full(len(puzzles), True))
    shipped = [WEIGHTS["step"], WEIGHTS["hand"], NOVICE_WEIGHTS]
    # They are written to two decimals.
    assert shipped == [pytest.approx(each, abs=0.007) for each in (fit.step, fit.hand, fit.novice)]


def with_fractions(rows):
    rows = polars.DataFrame(rows)
    return rows.with_columns(
        needs_one=polars.col("needs").list.contains("fraction"),
        has_one=polars.col("steps").str.contains(r"\d/\d"),
    )


def test_no_easiest_solution_of_the_standard_game_has_a_needless_fraction():
    rows = with_fractions(make24.sample(1362, columns="complexity,needs,steps"))
    assert rows["needs_one"].any() and rows["has_one"].equals(rows["needs_one"])


def test_fractions_are_hard_and_avoided_with_large_cards_too():
    rows = with_fractions(make24.sample(5000, levels=5, columns="needs,steps", seed=1, **WIDE))
    assert (rows.filter("needs_one")["level"] == 5).mean() >= 0.9
    assert rows.filter(needs_one=False)["has_one"].mean() <= 0.01
