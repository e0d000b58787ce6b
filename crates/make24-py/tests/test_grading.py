"""Grading options, reward functions, and the files that other libraries write."""

import datetime
import gzip
import importlib.util
import json
import pickle
import re
import subprocess
import sys
from types import SimpleNamespace

import numpy
import openpyxl
import pandas
import pyarrow
import pyarrow.feather
import pytest

import make24
from make24.rewards import Reward, compute_score, trl_reward

PROSE = "Let me see.\nI would use 8/(3-8/3)"
HAND = [3, 3, 8, 8]


def run(*args):
    command = [sys.executable, "-m", "make24", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_grade_has_the_options_of_the_command():
    assert not make24.grade(HAND, PROSE)
    assert make24.grade(HAND, PROSE, extract="last")
    assert make24.grade(HAND, PROSE, pattern=re.compile(r"USE (.*)", re.IGNORECASE))
    assert make24.grade([9, 30, 8, 42], "9*8-30", target_last=True)
    assert make24.grade([HAND], [["8/3=8/3", "3-8/3=1/3", "8/(1/3)=24"]]) == [(True, "ok", "24")]
    traced = pickle.loads(pickle.dumps(make24.grade(HAND, "Answer: 3*8.", trace=True)))
    assert traced == (False, "wrong_cards", "24")
    assert traced.extracted == "3*8"
    assert traced.detail == "3 is used once but dealt twice; 8 is used once but dealt twice"


def test_no_solution_to_a_hand_too_large_to_decide_warns():
    assert make24.grade([1, 1, 1, 2], "no solution")
    with pytest.warns(UserWarning, match="too large to decide"):
        assert make24.grade(range(1001, 1401, 2), "no solution").reason == "undecided"


def test_a_frame_is_graded_with_its_totals():
    frame = pandas.DataFrame(
        {"model": ["a", "b"], "nums": [HAND, HAND], "responses": [[PROSE, "3"], ["8", "3"]]}
    )
    graded, totals = make24.grade_frame(frame, extract="last", each_answer=True, by="model")
    assert [list(cell) for cell in graded["valid"]] == [[True, False], [False, False]]
    assert [group["pass_at"] for group in totals["by"]] == [{"1": 0.5, "2": 1}, {"1": 0, "2": 0}]


def test_trl_passes_every_column_by_keyword():
    completions = [[{"role": "assistant", "content": text}] for text in ("3*9", "\ud83d", None)]
    rewards = trl_reward(
        prompts=["p"] * 3,
        completions=completions,
        completion_ids=[[1], [2], [3]],
        trainer_state=object(),
        nums=[[3, 9]] * 3,
        target=[27] * 3,
    )
    assert rewards == [1.0, 0.0, 0.0]
    reward = pickle.loads(pickle.dumps(Reward(hand_column="p.0", extract="last")))
    assert reward(completions=[PROSE], p=[[HAND, 0]]) == [1.0]
    assert reward.__name__ == "make24_reward"
    with pytest.raises(ValueError, match="hand_column"):
        trl_reward(completions=["3*8"], question=["?"])
    with pytest.raises(ValueError, match="marked or last"):
        Reward(extract="first")


@pytest.mark.parametrize(
    ("truth", "extra"),
    [
        ({"numbers": numpy.array([3, 9]), "target": numpy.int64(27)}, None),
        ('{"nums": [3, 9], "target": 27}', {"index": 0}),
        ([[3, 9], 27], None),
        ("27", {"numbers": [3, 9]}),
        ("3 9", {"target": 27}),
    ],
)
def test_verl_passes_the_ground_truth(truth, extra):
    # verl runs the file by its path.
    spec = importlib.util.spec_from_file_location("custom_module", make24.rewards.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for score in (module.compute_score, pickle.loads(pickle.dumps(compute_score))):
        row = {"data_source": "countdown", "ground_truth": truth, "extra_info": extra}
        assert score(solution_str="<answer>3*9</answer>", **row) == 1.0
        assert score(solution_str="We use 3*9", **row) == 0.0
        assert score(solution_str="We use 3*9", extract="last", **row) == 1.0


@pytest.mark.parametrize("target", ["-10", "-10.0", -10, -10.0, numpy.int64(-10)])
def test_a_reward_takes_the_target_in_any_form(target):
    assert compute_score("", "3-13", target, {"numbers": [3, 13]}) == 1.0
    for name in ("target", "targets", "Goal"):
        assert trl_reward(completions=["3-13"], nums=[[3, 13]], **{name: [target]}) == [1.0]


@pytest.mark.parametrize(
    ("truth", "extra", "cause"),
    [
        ("24", None, "looks like hands"),
        (None, None, "no hand"),
        ("1.000", {"numbers": [3, 8]}, "is not a hand, a target, or an answer"),
        ("3+8", {"numbers": [3, 8]}, "is not a hand, a target, or an answer"),
        ({"numbers": [3, 8], "target": "many"}, None, "not a whole number"),
        ("3 8", {"target": None}, "the target is empty"),
        ({"nums": [3, 8], "numbers": [4, 6]}, None, "could hold the hand"),
    ],
)
def test_a_reward_raises_where_it_would_have_to_guess(truth, extra, cause):
    with pytest.raises(ValueError, match=cause):
        compute_score("", "<answer>24</answer>", truth, extra)


def test_a_ground_truth_may_be_a_reference_answer():
    assert compute_score("", "3*8", "8*3", {"numbers": [3, 8]}) == 1.0


def test_a_row_of_another_task_gets_no_reward():
    columns = {"nums": [[3, 8], None], "target": [24, None], "ids": [[1, 2], [4, 6]]}
    assert trl_reward(completions=["3*8", "4*6"], **columns) == [1.0, None]
    reward = Reward(hand_column="puzzle.cards", name="puzzles")
    assert reward(completions=["3*8", "4*6"], puzzle=[{"cards": [3, 8]}, None]) == [1.0, None]
    assert reward.__name__ == "puzzles"


@pytest.mark.parametrize(
    "other",
    [
        {"question": "3 8", "target": 24},
        {"choices": [3, 8], "target": "B"},
        {"ground_truth": [3, 8], "target": None},
        {"numbers": [3, 8], "target": None},
        {"puzzle": "a riddle", "target": 1, "goal": 2, "game": "--use some"},
    ],
)
def test_another_tasks_columns_do_not_stand_in_for_a_null_hand(other):
    columns = {name: [cell] for name, cell in other.items()}
    for reward in (trl_reward, Reward(hand_column="nums")):
        assert reward(completions=["3*8"], nums=[None], **columns) == [None]
    assert trl_reward(completions=["3*8"], nums=[[3, 8]], puzzle=[None], cards=[None]) == [1.0]


def test_verl_gets_the_accuracy_beside_a_partial_reward():
    scores = [
        compute_score("", text, "3 8", partial={"wrong_value": 0.1}) for text in ("3*8", "3+8")
    ]
    assert scores == [{"score": 1.0, "acc": 1.0}, {"score": 0.1, "acc": 0.0}]


def test_a_parsed_message_with_empty_thinking_has_its_answer():
    message = {"role": "assistant", "content": "3*8"}
    assert make24.grade([3, 8], {**message, "reasoning_content": ""}, expect_thinking=True)
    assert not make24.grade([3, 8], {**message, "reasoning_content": None}, expect_thinking=True)


@pytest.mark.parametrize(
    "call",
    [
        "make24.grade(hand, 'no solution', target=target)",
        "make24.grade(hand, ['no solution'] * 2, target=target)",
        "make24.rewards.trl_reward(completions=['no solution'], nums=[hand], target=[target])",
    ],
)
def test_ctrl_c_ends_the_deciding_of_no_solution(call):
    program = f"""
import signal, make24, make24.rewards
hand, target = [97, 89, 83, 79, 73, 71, 67, 61, 59, 53], 987654321987
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.05)
while True:
    {call}
"""
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )
    assert ended.stderr.splitlines()[-1] == "KeyboardInterrupt"


def test_a_prompt_that_opens_the_thinking_makes_it_expected():
    prompts = ["Go. <think>\n", [{"role": "user", "content": "Go. <think>"}], "Go."]
    rows = {"prompts": prompts, "nums": [[3, 8]] * 3}
    assert trl_reward(completions=["the answer is 3*8"] * 3, **rows) == [0.0, 0.0, 1.0]
    assert trl_reward(completions=["hm</think>3*8"] * 3, **rows) == [1.0] * 3
    assert Reward(expect_thinking=False)(completions=["3*8"] * 3, **rows) == [1.0] * 3
    reward = Reward(hand_pattern=r"\[(.*)\]", target_pattern=r"make (\d+)")
    assert reward(prompts=["Use [3, 9] to make 27"], completions=["3*9"]) == [1.0]


@pytest.mark.parametrize("name", ["s.parquet", "s.csv"])
def test_a_reward_takes_the_game_of_a_file_or_of_a_row(tmp_path, name):
    path = tmp_path / name
    make24.sample(20, game="countdown", seed=1, columns=["witness", "game"], out=path)
    frame = pandas.read_csv(path) if name.endswith("csv") else pandas.read_parquet(path)
    columns = {key: list(cells) for key, cells in frame.items()}
    assert trl_reward(completions=columns["witness"], **columns) == [1.0] * 20
    del columns["game"]
    assert sum(trl_reward(completions=columns["witness"], **columns)) < 20
    reward = pickle.loads(pickle.dumps(Reward.from_file(path)))
    assert reward(completions=columns["witness"], **columns) == [1.0] * 20
    assert sum(Reward.from_file(path, use="all")(completions=columns["witness"], **columns)) < 20


def test_python_reads_replies_as_the_command_does():
    blocks = [{"type": "thinking", "thinking": "Answer: 3*8"}, {"type": "text", "text": "3+8"}]
    objects = SimpleNamespace(role="assistant", content=[SimpleNamespace(**b) for b in blocks])
    for answer in (blocks, objects, {"choices": [{"text": "3+8"}]}, json.dumps(blocks)):
        assert make24.grade([3, 8], answer).reason == "wrong_value"
        assert trl_reward(completions=[answer], nums=[[3, 8]]) == [0.0]
    with pytest.warns(UserWarning, match="no known shape"):
        assert make24.grade([3, 8], {"scratch": "3*8"}).reason == "no_answer"
    assert not make24.grade([3, 8], "3*8", expect_thinking=True)


def test_a_frame_takes_its_puzzles_from_another():
    replies = pandas.DataFrame({"key": [2, 1], "reply": ["3*9", "3*9"], "mine": [True, True]})
    puzzles = pandas.DataFrame({"id": [1, 2], "nums": [[3, 8], [3, 9]], "target": [24, 27]})
    graded, totals = make24.grade_frame(replies, puzzles=puzzles, on="key=id", against="mine")
    assert list(graded["agrees"]) == [True, False] and totals["against"]["only_label"] == 1


def test_a_workbook_is_read_as_people_lay_it_out(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    sheet = book.create_sheet("Class")
    sheet["B1"] = "Homework"
    rows = [["Id", "Day", "Cards", "Answer"], ["007", datetime.date(2024, 5, 1), "3 8", "3×8"]]
    for at, row in zip((3, 4, 6), [*rows, [8, None, "?", "-8/3"]], strict=True):
        for column, cell in enumerate(row, start=2):
            sheet.cell(at, column, cell)
    book.save(tmp_path / "in.xlsx")
    notes = run("grade", tmp_path / "in.xlsx", "--out", tmp_path / "out.xlsx").stderr
    assert 'read the sheet "Class"' in notes and "row 6: " in notes
    written = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert written[0][:5] == ("Id", "Day", "Cards", "Answer", "valid")
    assert written[1][:5] == ("007", "2024-05-01", "3 8", "3×8", True)
    assert written[2][:4] == (8, None, "?", "-8/3")
    assert "its sheets are" in run("grade", tmp_path / "in.xlsx", "--sheet", "x").stderr


@pytest.mark.parametrize("form", ["stream", "lz4", "zstd"])
def test_arrow_is_read_in_both_forms(tmp_path, form):
    kind = pyarrow.array(["a", "b"]).dictionary_encode()
    table = pyarrow.table({"kind": kind, "truth": [{"numbers": [3, 8]}, None]})
    if form == "stream":
        with pyarrow.ipc.new_stream(tmp_path / "in.arrow", table.schema) as writer:
            writer.write_table(table, max_chunksize=1)
    else:
        pyarrow.feather.write_feather(table, tmp_path / "in.arrow", compression=form)
    run("annotate", tmp_path / "in.arrow", "--out", tmp_path / "out.arrow")
    written = pyarrow.feather.read_table(tmp_path / "out.arrow").to_pydict()
    assert written["solvable"] == [True, None]
    assert {name: written[name] for name in table.column_names} == table.to_pydict()
    run("annotate", tmp_path / "in.arrow", "--out", tmp_path / "out.jsonl.gz")
    with gzip.open(tmp_path / "out.jsonl.gz") as lines:
        assert [json.loads(line)["kind"] for line in lines] == ["a", "b"]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_a_time_with_no_text_is_refused(tmp_path, ending):
    far = pyarrow.array([2**62], pyarrow.timestamp("s"))
    for column in (far, pyarrow.StructArray.from_arrays([far], ["at"])):
        table = pyarrow.table({"hand": ["3 8"], "when": column})
        pyarrow.feather.write_feather(table, tmp_path / "in.arrow")
        refused = run("annotate", tmp_path / "in.arrow", "--out", tmp_path / f"out.{ending}")
        assert refused.returncode == 2 and '"when" cannot be written' in refused.stderr
        assert not (tmp_path / f"out.{ending}").exists()


def test_several_whole_responses_are_a_batch():
    responses = [
        {
            "role": "assistant",
            "stop_reason": "end_turn",
            "content": [{"type": "text", "text": text}],
        }
        for text in ("3+8", "3*8")
    ]
    assert [verdict.valid for verdict in make24.grade([3, 8], responses)] == [False, True]
