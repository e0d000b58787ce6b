"""Moves, the columns of steps, partial rewards, and the layouts for trainers."""

import json
import subprocess
import sys
from fractions import Fraction

import numpy
import pyarrow
import pytest

import make24
from make24.rewards import Reward, compute_score, trl_reward


@pytest.mark.parametrize(("hand", "target"), [("4 9 10 13", "24"), ("8/3 3 -8", "-1/9")])
def test_moves_are_those_of_the_command(hand, target):
    command = [sys.executable, "-m", "make24", "moves", "--json", f"--target={target}", hand]
    printed = json.loads(subprocess.check_output(command))
    assert make24.moves(hand, target) == printed
    assert make24.moves([Fraction(card) for card in hand.split()], Fraction(target)) == printed


def test_moves_take_a_batch():
    one_by_one = [make24.moves([3, 8], 24), make24.moves(["A", "K"], 14)]
    for hands in ([[3, 8], [1, 13]], ["3 8", "A K"], numpy.array([[3, 8], [1, 13]])):
        assert make24.moves(hands, [24, 14]) == one_by_one
    assert make24.moves([]) == []
    with pytest.raises(ValueError, match="1 hands and 2 targets"):
        make24.moves([[3, 8]], [1, 2])


def test_a_verdict_says_where_an_answer_went_wrong():
    answer = "13-9=4, 4+4=8, 10+8=19"
    verdicts = make24.grade([4, 9, 10, 13], [answer] * 2, columns=["losing_step"])
    for verdict in (*verdicts, make24.grade([4, 9, 10, 13], answer, trace=True)):
        assert (verdict.bad_step, verdict.losing_step, verdict.left) == (3, 2, "8 10")


def test_a_reward_may_be_partial():
    partial = {"wrong_value": 0.1, "wrong_cards": 0.05}
    rows = {"completions": ["3*8", "3+8", "3*3", "?"], "nums": [[3, 8]] * 4}
    assert Reward(partial=partial)(**rows) == [1.0, 0.1, 0.05, 0.0]
    assert compute_score("", "3+8", [3, 8], partial=partial) == {"score": 0.1, "acc": 0.0}
    with pytest.raises(ValueError, match="choose from no_answer"):
        Reward(partial={"wrong": 0.1})


def test_the_layouts_need_no_options_in_a_reward():
    options = {"game": "countdown", "seed": 1, "completion": "{steps}", "progress": False}
    columns = pyarrow.table(make24.sample(30, layout="trl", **options)).to_pydict()
    prompts = columns.pop("prompt")
    assert trl_reward(prompts, columns["completion"], **columns) == [1.0] * 30
    for row in pyarrow.table(make24.sample(30, layout="verl", **options)).to_pylist():
        truth = row["reward_model"]["ground_truth"]
        assert compute_score(row["data_source"], row["witness"], truth, row["extra_info"]) == 1.0
