"""Notebooks, handouts and assignments from a release get the marks that they got from it."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from .replay import RELEASES, checks_in, course, differences, read

pytestmark = pytest.mark.slow

RUNS = [
    pytest.param(release, name, id=f"{release.name}-{name}")
    for release in RELEASES
    for name in read(release / "grades.json")
]
SLIPS = "class/slips_LATE_1002_7002_handout.ipynb"


def recorded(release, run):
    """The exercises of the one submission that a recorded command graded."""
    [submission] = read(release / "grades.json")[run]["printed"]["submissions"]
    return submission["exercises"]


def passes(exercises):
    return {exercise["name"]: exercise["status"] == "passed" for exercise in exercises}


def instructors_words(release, feedback):
    """The messages of the private exercises' own mistakes that this feedback gives."""
    nodes = ast.walk(ast.parse((release / "private.py").read_bytes()))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {text for text in texts if str(text).startswith("You ") and text in feedback}


@pytest.mark.parametrize(("release", "name"), RUNS)
def test_a_command_prints_the_grades_that_it_did(release, name, desk):
    run = read(release / "grades.json")[name]
    today = course(f"{run['line']} --json", desk).stdout
    assert differences(run["printed"], json.loads(today), reworded=("feedback", "problem")) == []
    said = json.dumps(run["printed"])
    assert instructors_words(release, said) == instructors_words(release, today)


def test_the_solved_notebooks_were_recorded_with_full_marks(release):
    exercises = read(release / "interface.json")["exercises"]
    assert passes(recorded(release, "solved")) == dict.fromkeys(exercises, True)


def test_a_chapters_number_still_chooses_its_exercises(release, tmp_path):
    exercises = read(release / "interface.json")["exercises"]
    (tmp_path / "blank.py").write_text("x = 1")
    for number in {exercise["chapter"] for exercise in exercises.values()}:
        printed = course(f"grade blank.py --chapters {number} --json", tmp_path).stdout
        chosen = {e["name"] for e in json.loads(printed)["submissions"][0]["exercises"]}
        expected = {name for name, e in exercises.items() if e["chapter"] == number}
        assert chosen & exercises.keys() == expected


def test_a_handout_runs_its_own_checker_beside_todays_library(release, desk):
    # Only the handout's checker knows the private exercises.
    results = checks_in(desk / "class/right_1001_7001_handout.ipynb")
    assert results.keys() == read(desk / "week/assignment.json")["points"].keys()
    assert all(passed for passed, _ in results.values()), results
    results = checks_in(desk / SLIPS)
    assert {name: passed for name, (passed, _) in results.items()} == passes(
        recorded(release, "handout")
    )


def test_todays_autograder_marks_the_assignment(release, desk):
    ask = [sys.executable, "-m", "pip", "download", "-q", "--retries=0", "--no-deps", "numpy"]
    assert course("gradescope --assignment week", desk).stderr == ""
    if subprocess.run(ask, cwd=desk, capture_output=True).returncode:
        pytest.skip("setup.sh installs NumPy, and no package index can be reached.")
    root = desk / "autograder"
    with zipfile.ZipFile(desk / "autograder.zip") as archive:
        archive.extractall(root / "source")
    (root / "submission").mkdir()
    shutil.copy(desk / SLIPS, root / "submission")
    # The zip carries only part of the library, and the private file's imports must be in it.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"AUTOGRADER": str(root), "PATH": path, "PYTHONPATH": ""}
    for script in ("source/setup.sh", "source/run_autograder"):
        subprocess.run(["bash", script], cwd=root, env=environment, check=True)

    results, expected = read(root / "results/results.json"), recorded(release, "handout")
    marks = [[(e["score"], e["max_score"]) for e in each] for each in (results["tests"], expected)]
    assert marks[0] == marks[1]
    words = instructors_words(release, json.dumps(expected))
    assert words and words == instructors_words(release, json.dumps(results))
