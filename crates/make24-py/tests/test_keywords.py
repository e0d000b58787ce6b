"""Each function's keywords, as its signature, its docstring and its types give them."""

import inspect
import re
import subprocess
import sys
import typing

import pyarrow
import pytest

import make24
from make24 import _options
from make24.rewards import Reward

FRAME = pyarrow.table({"hand": ["3 8"], "answer": ["3*8"]})
# Between them, the calls of a function ask the native module for every keyword that it has.
CALLS = {
    make24.census: [{}, {"dry_run": True}],
    make24.merge: [{"path": "x"}],
    make24.read: [{"path": "x"}],
    make24.summary: [{"path": "x"}, {"path": ["x"]}],
    make24.compare: [{"a": "x", "b": "x", "out": "x"}],
    make24.verify: [{"path": "x"}],
    make24.threshold: [{}],
    make24.solve: [{"hand": "3 8"}, {"hand": "3 8", "columns": "witness"}],
    make24.moves: [{"hand": "3 8"}],
    make24.reach: [{"hand": "3 8"}],
    make24.sample: [{"n": 1, "out": "x"}],
    make24.grade: [{"hand": "3 8", "answer": ""}],
    make24.annotate: [{"frame": FRAME}],
    make24.grade_frame: [{"frame": FRAME}],
    Reward: [{}],
}
# The native module reads these only to refuse them, or for the package itself.
UNLISTED = {
    "cards",
    "holding",
    "target_column",
    "target_pattern",
    "stored_game",
    "reads_prompts",
}
# The package acts on these itself.
OWN = {
    "hand",
    "answer",
    "frame",
    "path",
    "a",
    "b",
    "out",
    "progress",
    "exclude",
    "puzzles",
    "name",
    "partial",
}


@pytest.mark.parametrize("function", CALLS, ids=lambda function: function.__name__)
def test_the_signature_has_the_keywords_of_the_native_module(function):
    known = set()
    for arguments in CALLS[function]:
        with pytest.raises(ValueError, match="the keywords are") as refusal:
            function(**arguments, no_such_keyword=1)
        known |= set(str(refusal.value).split("the keywords are ")[1].split(", "))
    listed = set(inspect.signature(function).parameters)
    assert listed - known <= OWN and known - listed <= UNLISTED
    text = function.__doc__ + (function.__init__.__doc__ if function is Reward else "")
    assert all(re.search(rf"\b{name}\b", text) for name in listed - OWN)


def test_the_choices_of_a_keyword_are_those_that_it_takes():
    calls = {
        _options.Census: make24.census,
        _options.Sample: lambda **given: make24.sample(1, **given),
    }
    checked = 0
    for keywords, call in calls.items():
        for name, kind in keywords.__annotations__.items():
            literal = next(iter(typing.get_args(kind)), None)
            if typing.get_origin(literal) is typing.Literal:
                with pytest.raises(ValueError, match="choose") as refusal:
                    call(**{name: "?"})
                offered = str(refusal.value).split("choose from ")[1].split(", ")
                assert set(offered) == set(typing.get_args(literal)), name
                checked += 1
    assert checked == 16


def test_a_type_checker_catches_a_wrong_keyword(tmp_path):
    calls = ["cards=5, values=range(1, 11), ops=['+pow']", "cardz=5", "use='some'"]
    (tmp_path / "user.py").write_text(
        "import make24\n" + "".join(f"make24.census({call})\n" for call in calls)
    )
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--no-site-packages",
        "--ignore-missing-imports",
        "--follow-imports=silent",
        "user.py",
    ]
    environment = {"MYPYPATH": make24.__path__[0].removesuffix("make24")}
    report = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True
    ).stdout
    assert set(re.findall(r"user.py:(\d): error", report)) == {"3", "4"}, report


@pytest.mark.parametrize(
    "call",
    [
        lambda: make24.solve("3 8", explain=True),
        lambda: make24.solve("3 8", json=True),
        lambda: make24.reach("3 8", integers=True),
        lambda: make24.census(cards=2, force=True),
        lambda: make24.grade("3 8", "3*8", hand_column="hand"),
        lambda: make24.annotate(FRAME, out="x.csv"),
        lambda: Reward(trace=True),
    ],
)
def test_a_keyword_with_no_effect_is_refused(call):
    with pytest.raises(ValueError, match="unexpected argument"):
        call()


def test_one_hand_may_be_given_for_every_row():
    graded, _ = make24.grade_frame(pyarrow.table({"answer": ["3*8", "3+8"]}), hand=[3, 8])
    assert graded["valid"].to_pylist() == [True, False]


def test_limits_have_the_same_keys_in_every_result():
    limits = {"unary_depth": 1, "max_bits": 128}
    assert make24.moves("3 8", ops="+sqrt")["limits"] == limits
    assert make24.solve("3 8", ops="+sqrt")["limits"] == limits
