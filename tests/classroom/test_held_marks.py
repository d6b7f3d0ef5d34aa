"""From a download to the gradebook: which file counts, and which marks are left to a person."""

import json
import zipfile
from pathlib import Path

import pytest

from course_lib import exercises, solution
from course_lib._bundle import zipped
from course_lib.cli import main

RIGHT, WRONG = solution("softmax").source, "def softmax(x, axis=-1):\n    return x"
BOOK = """\
Student,ID,Section,Softmax (501)
Points Possible,,,10
Student 01,1001,A,
Student 02,1002,A,
"""
pytestmark = pytest.mark.slow


@pytest.fixture
def marked(tmp_path, monkeypatch, grade_class, table):
    def run(files):
        monkeypatch.chdir(tmp_path)
        with zipfile.ZipFile("class.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        Path("book.csv").write_text(BOOK)
        graded = grade_class("class.zip", "--only", "softmax", "--gradebook", "book.csv")
        return graded, [row["Softmax (501)"] for row in table("grades/gradebook.csv")[1:]]

    return run


def test_a_helper_that_canvas_has_numbered_is_imported(marked, notebook):
    answer = "from helpers import norm\ndef softmax(x, axis=-1):\n    return norm(x, axis)"
    helper = "import numpy as np\n" + RIGHT.replace("def softmax", "def norm")
    graded, entered = marked(
        {"s01_1001_7003_handout-1.ipynb": notebook(answer), "s01_1001_7004_helpers-1.py": helper}
    )
    assert (graded["s01_1001"]["score"], entered) == (1, ["10.00", ""])


def test_the_likelier_copy_counts_and_is_named(marked, notebook, table):
    graded, _ = marked(
        {
            "s01/handout.ipynb": notebook(WRONG),
            "s01/handout (1).ipynb": notebook(RIGHT),
            "s02/04_attention.ipynb": notebook(RIGHT),
            "s02/04_attention_old.ipynb": notebook(WRONG),
        }
    )
    assert [row["score"] for row in table("grades/grades.csv")] == ["1", "1"]
    for student, file in ("s01", "handout (1).ipynb"), ("s02", "04_attention.ipynb"):
        assert f"{file} counts" in graded[student]["exercises"][0]["feedback"]
        assert "Decide which was meant" in graded[student]["problem"]


def test_a_damaged_notebook_beside_a_script_is_left_blank(marked, notebook, table):
    graded, entered = marked(
        {
            "s01_1001_7001_handout.ipynb": notebook(RIGHT)[:150],
            "s01_1001_7002_utils.py": "import numpy as np",
            "s02_1002_7003_handout.ipynb": notebook(WRONG),
        }
    )
    assert entered == ["", "0.00"] and "cut short" in graded["s01_1001"]["problem"]
    assert [row["score"] for row in table("grades/grades.csv")] == ["", "0"]


def test_work_that_is_not_seen_heads_the_summary(marked, notebook, capsys):
    in_prose = json.loads(notebook("import numpy as np", RIGHT))
    in_prose["cells"][1]["cell_type"] = "markdown"
    graded, entered = marked(
        {
            "s01_1001_7001_handout.ipynb": notebook("def quicksort(items): return items"),
            "s02_1002_7002_handout.ipynb": json.dumps(in_prose),
        }
    )
    assert entered == ["", ""]
    assert "cell 2" in graded["s02_1002"]["exercises"][0]["feedback"]
    assert main(["grade-class", "class.zip", "--only", "softmax"]) == 0
    lead, first, second, *_ = capsys.readouterr().out.splitlines()
    assert lead == "Marks that need a person: 2."
    assert "None of this assignment's" in first and "Markdown" in second


def test_an_answer_that_survives_only_in_a_checkpoint_is_pointed_at(marked, notebook, grade_class):
    stub, copy = notebook(exercises.find("softmax").stub), ".ipynb_checkpoints/hw-checkpoint.ipynb"
    lost = {"hw.ipynb": stub, copy: notebook(RIGHT)}
    files = {f"s01/{name}": text for name, text in lost.items()}
    files |= {"s02.zip": zipped({name: text.encode() for name, text in lost.items()})}
    files |= {"s03/hw.ipynb": notebook(RIGHT), f"s03/{copy}": notebook(WRONG)}
    files |= {"s04/hw.ipynb": stub, f"s04/{copy}": stub}
    in_zip, _ = marked(files)
    zipfile.ZipFile("class.zip").extractall("class")
    for graded in in_zip, grade_class("class", "--only", "softmax"):
        assert all(copy in graded[student]["problem"] for student in ("s01", "s02"))
        assert [(graded[s]["score"], graded[s]["problem"]) for s in ("s03", "s04")] == [
            (1, None),
            (0, None),
        ]
