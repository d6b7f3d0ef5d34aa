"""The comparisons let a release grow, and catch each kind of break."""

import argparse
import math
import sys
import types
from dataclasses import dataclass

import pytest

from .interface import command_breaks, describe, describe_commands, name_breaks, signature_breaks
from .replay import RELEASES, differences


def test_there_is_a_release_to_replay():
    assert "2d1a163" in [release.name for release in RELEASES]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(x, axis=-1)", "(x, axis=-1, out=None)"),
        ("(x, axis)", "(x, axis=-1)"),
        ("(x)", "(x, *more, flag=False, **options)"),
        ("(x, *, a=1, b=2)", "(x, *, b=2, c=3, a=1)"),
        ("(x, *, a=1)", "(x, a=1)"),
        ("(x, /)", "(y)"),
        ("(*data, **options)", "(*arrays, seed=0, **rest)"),
    ],
)
def test_a_signature_may_grow(old, new):
    assert signature_breaks(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("(x, axis=-1)", "(x, dim=-1)", "axis cannot be passed as before"),
        ("(x, *, seed=None)", "(x, **options)", "seed cannot be passed as before"),
        ("(x, y, /)", "(x, /)", "y cannot be passed as before"),
        ("(x)", "(x, /)", "x cannot be passed as before"),
        ("(q, k)", "(k, q)", "q is no longer argument 1"),
        ("(x, eps=1)", "(x, bias=None, eps=1)", "eps is no longer argument 2"),
        ("(x, eps=1)", "(x, *, eps=1)", "eps is no longer argument 2"),
        ("(x, eps=1e-05)", "(x, eps=1e-06)", "eps no longer defaults to 1e-05"),
        ("(x, *, cache=True)", "(x, *, cache=1)", "cache no longer defaults to True"),
        ("(x, mask=None)", "(x, mask)", "mask no longer defaults to None"),
        ("(x)", "(x, y)", "y is new and required"),
        ("(x)", "(x, *, y)", "y is new and required"),
        ("(x, *data)", "(x)", "*data is gone"),
        ("(x, **options)", "(x, *options)", "**options is gone"),
        ("(x, *data)", "(x, y=0, *data)", "y takes the first of *data"),
        ("(f, /, **steps)", "(f, **steps)", "f takes a name that was free"),
    ],
)
def test_a_broken_signature_is_caught(old, new, why):
    assert why in signature_breaks(old, new)


class Released(ValueError):
    def __init__(self, size=1): ...

    def run(self, ids): ...

    @property
    def size(self): ...


@dataclass
class Grown(UnicodeError):
    size: int = 1
    more: int = 2

    def run(this, ids, n=1): ...


class Broken(Exception):
    def __init__(self, size=2): ...

    def size(self): ...


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (Grown, [[], [], []]),
        (
            Broken,
            [
                ["it is no longer a ValueError", "size no longer defaults to 1"],
                ["it is gone"],
                ["it was a value, and is a function"],
            ],
        ),
    ],
)
def test_a_class_is_compared_by_what_a_caller_can_use(monkeypatch, today, expected):
    module = types.ModuleType("made_up")
    monkeypatch.setitem(sys.modules, "made_up", module)
    module.Thing = Released
    old = {name: describe(f"made_up.{name}") for name in ("Thing", "Thing.run", "Thing.size")}
    module.Thing = today
    assert [name_breaks(was, describe(f"made_up.{name}")) for name, was in old.items()] == expected


def commands(name="grade", **changes):
    parser = argparse.ArgumentParser()
    command = parser.add_subparsers().add_parser(name)
    arguments = {"path": {}, "--out": {"default": "grades"}, "--json": {"action": "store_true"}}
    changes = {key if key.endswith("path") else f"--{key}": how for key, how in changes.items()}
    for flag, how in (arguments | changes).items():
        if how is not None:
            command.add_argument(flag, **how)
    return describe_commands(parser)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"seed": {}}, None),
        ({"path": {"nargs": "+"}}, None),
        ({"path": None, "renamed_path": {}}, None),
        ({"name": "mark"}, "course grade is gone"),
        ({"out": None}, "course grade: --out is gone"),
        ({"out": {"default": "marks"}}, "course grade: --out no longer defaults to grades"),
        ({"out": {"required": True}}, "course grade: --out is now required"),
        ({"json": {}}, "course grade: --json takes another number of values"),
        ({"second_path": {}}, "course grade: argument 2 is now required"),
    ],
)
def test_commands_may_grow_and_not_break(changes, why):
    assert command_breaks(commands(), commands(**changes)) == ([why] if why else [])


GRADE = {"score": 1, "late": False, "problem": None, "feedback": "No.", "marks": [0.5, 2.0]}


@pytest.mark.parametrize(
    ("changes", "count"),
    [
        ({"lines": [3]}, 0),
        ({"feedback": "Not yet."}, 0),
        ({"marks": [0.500001, 2.0]}, 0),
        ({"score": 0}, 1),
        ({"score": 1.0}, 1),
        ({"late": 0}, 1),
        ({"problem": "Unreadable."}, 1),
        ({"feedback": ""}, 1),
        ({"feedback": ["No."]}, 1),
        ({"marks": [0.5]}, 1),
        ({"marks": [0.501, math.nan]}, 2),
    ],
)
def test_json_may_gain_fields_and_be_reworded(changes, count):
    found = differences([GRADE], [GRADE | changes], reworded=("feedback", "problem"))
    assert len(found) == count


def test_json_may_not_lose_a_field():
    assert differences([{"a": {"b": None}}], [{"a": {}}]) == ["/0/a/b is gone"]
