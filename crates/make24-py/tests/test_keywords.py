"""Each function's keywords, as its signature, its docstring and its types give them."""

import inspect
import re
import subprocess
import sys
import typing

import pyarrow
import pytest

import make24
import make24.dask
from make24 import _native, _options
from make24.rewards import Reward

FRAME = pyarrow.table({"hand": ["3 8"], "answer": ["3*8"]})
FUNCTIONS = [
    *(
        getattr(make24, name)
        for name in make24.__all__
        if hasattr(getattr(make24, name), "_command")
    ),
    Reward.__init__,
    make24.dask.census,
]
# These options say how to print a result or how to open a file, and Python has neither.
COMMAND_LINE_ONLY = {"json", "explain", "table", "encoding", "sheet", "file_column", "out"}
# These parameters are operands, or the package acts on them itself.
OWN = {"self", "hand", "frame", "path", "a", "b", "n", "client", "progress"}
OWN |= {"name", "partial", "shards", "retries"}


def options_of(command):
    return {
        name.replace("-", "_"): has_value for name, _, has_value in _native.option_help(command)
    }


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_each_keyword_is_an_option_of_the_command(function):
    options = options_of(function._command)
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in OWN:
            is_flag = parameter.annotation in (bool, bool | None)
            assert options[name] != is_flag, name
            assert name in ("out", "answer") or re.search(
                rf"\b{name}\b", function.__doc__ + Reward.__doc__
            )


@pytest.mark.parametrize("command", sorted({function._command for function in FUNCTIONS}))
def test_each_option_of_a_command_is_a_keyword(command):
    functions = [function for function in FUNCTIONS if function._command == command]
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    for_files = {"force"} if command in ("annotate", "grade") else set()
    assert options_of(command).keys() - keywords <= COMMAND_LINE_ONLY | for_files


def test_a_keyword_has_the_limits_and_the_messages_of_its_option():
    with pytest.raises(ValueError, match=r"'--max-cards <N>': 101 is not in 1\.\.=100"):
        make24.threshold(max_cards=101)
    with pytest.raises(ValueError, match="a value is required for '--pattern"):
        make24.grade("3 8", "3*8", pattern=True, trace=True)
    with pytest.raises(ValueError, match="give out= a path"):
        make24.census(cards=2, force=True)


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
