"""The names and signatures of the first release. More may be added; none may change."""

import inspect
import re

import pytest

import make24
import make24.dask

SIGNATURES = {
    "annotate": "(frame, *, progress=True, **options)",
    "census": "(*, out=None, progress=True, **options)",
    "grade": "(hand, answer, target=None, **options)",
    "merge": "(path, *, progress=True, **options)",
    "reach": "(hand, **options)",
    "solve": "(hand, target=None, **options)",
    "summary": "(path, **options)",
    "verify": "(path, *, progress=True, **options)",
}


def assert_keeps(function, released):
    """It takes what `released` did, and any more only by keyword, with a default."""
    parameters = inspect.signature(function).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    kept = [each for each in bare if re.search(rf"[( ]{each.name}[=,]", released)]
    assert str(inspect.Signature(kept))[:-1] + ", **options)" == released
    added = [each for each in bare if each not in kept]
    assert all(each.kind == each.KEYWORD_ONLY and each.default is not each.empty for each in added)


def test_names():
    assert {*SIGNATURES, "Census", "Reached", "Solved", "Verdict", "__version__"} <= {
        name for name in make24.__all__ if hasattr(make24, name)
    }
    assert make24.Verdict._fields == ("valid", "reason", "value")
    assert make24.Reached.__required_keys__ == {"value", "expressions", "witness"}
    assert make24.Solved.__required_keys__ == make24.solve("4 6").keys()
    assert make24.Solved.__required_keys__ == {
        *("hand", "target", "solvable", "witness", "expressions", "solutions"),
        *("complexity", "difficulty", "listed", "nearest"),
    }


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    assert_keeps(getattr(make24, name), SIGNATURES[name])


def test_the_signature_for_dask():
    expected = "(client, out, *, shards=None, retries=3, force=False, progress=True, **options)"
    assert_keeps(make24.dask.census, expected)


def test_every_keyword(tmp_path):
    game = {"game": "24", "deck": "ten", "values": [3, 8], "copies": 2, "target": 24}
    game |= {"ops": ["mul", "sqrt"], "steps": "any", "use": "all", "unary_depth": 1, "max_bits": 9}
    limits = {"threads": 1, "memory": "100MB"}
    run = tmp_path / "run"
    census = make24.census(cards=2, columns="witness", **game, **limits)
    assert (
        repr(census) == "<Census of 3 rows, 1 solvable: hand_id, hand, target, solvable, witness>"
    )
    shard = make24.census(out=run, cards=2, shard="0/1", force=True, **game, **limits)
    assert shard == {"path": str(run), "finished": False}
    assert make24.merge(run, **limits)["solvable"] == 1
    assert make24.summary(run, top=0, **limits)["unsolvable_hands"] == ["3 3", "8 8"]
    assert make24.verify(run, sample=1, seed=5, **limits)["seed"] == 5
    solved = make24.solve("3 8", limit=1, count=True, **game, **limits)
    assert solved["witness"] == "8*3"
    assert make24.reach("3 8", whole=True, range="1..30", **game, **limits)[0]["value"] == "24"
    assert make24.grade("3 8", "8*3", **game, **limits) == (True, "ok", "24")
    annotated = make24.annotate(
        census, columns="expressions", hand_column="hand", target_column=3, **limits
    )
    assert annotated["expressions"].to_pylist() == [0, 2, 0]
