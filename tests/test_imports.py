"""Imports point one way, and the checker loads NumPy and nothing heavier."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import course_lib

PACKAGE = Path(course_lib.__file__).parent
SHARED = {"_bundle", "_errors", "_lesson", "_text", "__version__", "solution"}
ARROWS = {
    "blocks": [],
    "data": [],
    "grading": [],
    "models": ["blocks"],
    "figures": ["blocks"],
    "exercises": ["grading", "blocks"],
    "sandbox": ["grading", "blocks"],
    "submissions": ["sandbox"],
    "pretrained": ["submissions", "exercises"],
    "classroom": ["submissions", "exercises", "data"],
    "browser": ["pretrained"],
    "book": ["browser"],
    "cli": ["book", "classroom"],
}


def reached(part):
    return {far for near in ARROWS[part] for far in (near, *reached(near))}


MAY_IMPORT = {part: reached(part) for part in ARROWS}


def imports_in(part):
    for path in (PACKAGE / part).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_part_has_a_rule():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_imports_point_one_way(part):
    imported = list(imports_in(part))
    assert {name[1] for name in imported if name[0] == "course_lib"} <= MAY_IMPORT[
        part
    ] | SHARED | {part}
    assert part == "models" or not {name[0] for name in imported} & {"tensorflow", "keras"}


def test_the_checker_and_the_grader_load_only_numpy():
    code = """
import sys
before = set(sys.modules)
import course_lib, course_lib.cli, course_lib.classroom.grade_class
from course_lib import exercises
for exercise in exercises.in_order():
    course_lib.check(exercise.reference)
new = set(sys.modules) - before
files = {name.partition(".")[0] for name in new if hasattr(sys.modules[name], "__file__")}
print(*sorted(name for name in files - sys.stdlib_module_names if not name.startswith("_")))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["course_lib", "numpy"]
