"""The class page, the table of grades, the names of feedback files, and the progress bar."""

import re
import sys
from collections import Counter

import pytest

from course_lib.classroom.assignment import choose
from course_lib.classroom.batch import Marked
from course_lib.classroom.feedback_files import PageNames
from course_lib.classroom.intake import Download, Submission
from course_lib.classroom.pages import Change, Overview, Row, class_page
from course_lib.classroom.progress import progress
from course_lib.classroom.results import write_results
from course_lib.grading import Result


def test_the_class_page_counts_only_those_who_were_graded():
    rows = [Row(name, "", "", score, "", "") for name, score in (("a", 3), ("b", 0), ("c", None))]
    rows.append(Row("d", "", "", 3, "d.html", "", problem="Look at this."))
    mistakes = Counter({("rope", "Rare."): 1, ("softmax", "Common."): 4})
    page = class_page(Overview("Week 4", rows, 3, Counter(softmax=1, rope=0), mistakes))
    assert "2 of 4 submissions were graded." in page and "The mean score is 1.5 of 3." in page
    assert re.findall(r"</a></td>\s*<td>(.*)</td>", page) == [
        "3",
        "0",
        "not graded",
        "3 (provisional)",
    ]
    assert page.index('<a href="feedback/d.html">d</a>: Look at this.') < page.index("2 of 4")
    bars = [(float(width), count) for width, count in re.findall(r':([\d.]+)%"></span>(\d)', page)]
    assert bars == [(65, "4"), (16.2, "1"), (32.5, "1"), (0, "0")]
    assert page.index("Common.") < page.index("Rare.")


def test_every_text_on_the_class_page_stays_text():
    text = "<i>{{ 6 * 7 }}"
    row = Row(text, "", "", None, 'a "b" #1.html', "", True, text, [text])
    counts, change = (Counter({text: 0}), Counter({(text, text): 1})), Change(*[text] * 5)
    page = class_page(Overview(text, [row], 1, *counts, [text], [change], False, [text]))
    assert "<i>" not in page and page.count("&lt;i&gt;{{ 6 * 7 }}") == 16
    assert 'href="feedback/a%20%22b%22%20%231.html"' in page


@pytest.mark.parametrize(
    ("status", "score", "cells"), [("timeout", 0, ["", "", "1"]), ("passed", 1, ["2", "1", "1"])]
)
def test_a_doubtful_failure_is_blank_and_a_doubtful_pass_is_not(
    tmp_path, table, status, score, cells
):
    assignment = choose(only="softmax,attention")
    exercises = [
        {"name": "softmax", "status": status, "score": score, "max_score": 1, "doubtful": True},
        {"name": "attention", "status": "passed", "score": 1, "max_score": 1},
    ]
    record = {"student": "s01", "score": score + 1, "max_score": 2, "exercises": exercises}
    record |= {"problem": "Look at this.", "notices": []}
    marked = Marked(record, True, [Result(e["name"], e["status"], ()) for e in exercises])
    (tmp_path / "feedback").mkdir()
    write_results(tmp_path, assignment, assignment.exercises(), [Submission("s01")], [marked], [])
    [row] = table(tmp_path / "grades.csv")
    assert [row["score"], row["softmax"], row["attention"]] == cells
    assert row["problem"] == "Look at this."


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("Student 01", "Student 01"),
        ("Student Jr. 01", "Student Jr. 01"),
        ("d’Student (01)", "d’Student (01)"),
        ("E\u0301le\u0300ve 01", "E\u0301le\u0300ve 01"),
        (". Student_01?", "Student 01"),
        ("学" * 70, "学" * 55),
    ],
)
def test_moodle_finds_the_id_after_a_feedback_files_first_underscore(lay_out, name, start):
    [submission] = Download(lay_out([f"{name}_7_assignsubmission_file/a.py"])).submissions()
    assert PageNames().name_for(submission) == f"{start}_7_assignsubmission_file_feedback.html"


def test_no_feedback_page_takes_anothers_name():
    names = PageNames()
    given = [names.name_for(Submission(s)) for s in ("a_b-2", "a.b", "A_B", "a?b", "con")]
    assert given == ["a_b-2.html", "a_b.html", "A_B-3.html", "a_b-4.html", "con_.html"]


def drawn(capsys):
    with progress(iter("abc"), 3) as shown:
        assert list(shown) == ["a", "b", "c"]
    output = capsys.readouterr()
    assert output.out == ""
    return output.err


def test_progress_in_a_log_is_whole_lines(capsys):
    *lines, end = drawn(capsys).split("\n")
    assert all(re.fullmatch(r"Grading +\d+% \|[# \d]{30}\| \d/3 \[.*\]", line) for line in lines)
    assert "0/3" in lines[0] and "3/3" in lines[-1] and end == ""


def test_progress_on_a_terminal_is_redrawn_in_place(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    text = drawn(capsys)
    assert text.count("\n") == 1 and "3/3" in text.rpartition("\r")[2]
