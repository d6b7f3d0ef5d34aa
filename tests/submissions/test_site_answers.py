"""A file that the site saved keeps its grade. Never regenerate it: add one for a new format."""

import json
import shutil
from pathlib import Path

from course_lib.cli import main


def test_format_1(tmp_path, capsys):
    shutil.copy(Path(__file__).with_name("site_answers_1.json"), tmp_path / "answers.ipynb")
    assert main(["grade", str(tmp_path), "--json", "--only", "softmax,attention,causal_mask"]) == 0
    [graded] = json.loads(capsys.readouterr().out)["submissions"]
    statuses = {exercise["name"]: exercise["status"] for exercise in graded["exercises"]}
    # A right `causal_mask` stands in the editor of `attention`, where it does not count.
    assert statuses == {"softmax": "passed", "attention": "failed", "causal_mask": "missing"}
