"""A timeout counts only if it happens again alone, and only if the answer used the processor."""

import pytest

from course_lib import solution
from course_lib.classroom import grade_class as command
from course_lib.cli import main
from course_lib.sandbox import runner
from course_lib.sandbox.isolation import Isolation

RIGHT = "import numpy as np\n" + solution("softmax").source
pytestmark = pytest.mark.slow


@pytest.fixture
def stalling(tmp_path, monkeypatch):
    """A right answer that stalls the first time. It needs a file to remember that in."""
    for module in (command, runner):
        monkeypatch.setattr(module, "best_isolation", lambda *args: Isolation())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "class").mkdir()
    stall = (
        f"    if not os.path.exists({str(tmp_path / 'stalled')!r}):\n"
        f"        os.mkdir({str(tmp_path / 'stalled')!r})\n"
        "        time.sleep(60)\n"
    )
    source = "import os, time\n" + RIGHT.replace("    powers =", f"{stall}    powers =")
    (tmp_path / "class" / "s01.py").write_text(source)
    return tmp_path


def test_a_class_is_given_a_second_try(stalling, grade_class):
    (stalling / "class" / "s02.py").write_text("def softmax(x):\n    while True: pass")
    (stalling / "class" / "s03.py").write_text("import time\ndef softmax(x): time.sleep(60)")
    graded = grade_class("class", "--only", "softmax", "--timeout", 1)
    assert (stalling / "stalled").exists()
    assert (graded["s01"]["score"], graded["s01"]["problem"]) == (1, None)
    assert [graded[s]["exercises"][0]["status"] for s in ("s02", "s03")] == ["timeout"] * 2
    assert "machine was busy" in graded["s03"]["problem"]


def test_so_is_one_learner(stalling, capsys):
    assert main(["grade", "class/s01.py", "--only", "softmax", "--timeout", "1"]) == 0
    assert (stalling / "stalled").exists() and "Score: 1 of 1" in capsys.readouterr().out
