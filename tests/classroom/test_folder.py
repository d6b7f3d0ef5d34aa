"""Grading again loses nothing of the instructor's, and two runs do not share a folder."""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from course_lib._errors import CourseError
from course_lib.classroom.folder import RECORD, replacing
from course_lib.cli import main

FIRST = {"grades.json": "1", "grades.csv": "1", "feedback/ann.html": "1", "feedback/bo.html": "1"}
SECOND = {"grades.json": "2", "grades.csv": "2", "feedback/ann.html": "2", "feedback/cy.html": "2"}
PAGE = "feedback/student02_1002_70002_feedback.html"


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def run(out, files, gradebook=None):
    said = []
    with replacing(out, gradebook, said.append) as draft:
        put(draft, files)
    return "\n".join(said)


@pytest.fixture
def out(tmp_path):
    run(tmp_path / "grades", FIRST)
    return tmp_path / "grades"


@pytest.fixture
def unrecorded(tmp_path):
    """What the first release wrote for the sample class."""
    shutil.unpack_archive(Path(__file__).with_name("first_release_results.zip"), tmp_path)
    return tmp_path / "grades"


def test_our_stale_pages_go_and_the_instructors_files_stay(out):
    theirs = {"notes.txt": "a", "feedback/rubric.html": "b", "feedback/old/bo.html": "1"}
    put(out, theirs)
    assert run(out, SECOND) == ""
    assert held(out) == SECOND | theirs
    assert [path.name for path in out.rglob(".*")] == [RECORD]
    assert json.loads((out / RECORD).read_bytes())["format"] == 1


@pytest.mark.parametrize(
    "name",
    ["grades.csv", "gradebook.csv", "feedback/ann.html", "feedback/bo.html", "feedback/cy.html"],
)
def test_an_edited_file_or_one_in_the_way_is_kept_once_and_named(out, name):
    put(out, {name: "mine"})
    kept = name.replace(".", ".kept.")
    said = run(out, SECOND)
    assert str(out / name) in said and Path(kept).name in said
    assert run(out, SECOND) == ""
    assert held(out) == SECOND | {kept: "mine"}
    put(out, {"grades.csv": "mine too"})
    run(out, SECOND)
    assert {"mine", "mine too"} <= set(held(out).values())


def test_a_long_list_of_kept_pages_is_cut_short(out):
    pages = [f"feedback/{n}.html" for n in range(25)]
    put(out, dict.fromkeys(pages, "mine"))
    lines = run(out, dict.fromkeys(pages, "ours")).splitlines()
    assert len(lines) == 21 and "5 more" in lines[-1]


@pytest.mark.parametrize("name", ["feedback", "feedback/ann.html", "grades.csv"])
def test_a_link_is_neither_followed_nor_deleted(out, tmp_path, name):
    (out / name).rename(tmp_path / "elsewhere")
    (out / name).symlink_to(tmp_path / "elsewhere")
    run(out, SECOND)
    assert SECOND.items() <= held(out).items()
    assert [p.readlink() for p in out.rglob("*.kept*")] == [tmp_path / "elsewhere"]
    assert "2" not in [text for n, text in held(tmp_path).items() if n.startswith("elsewhere")]


@pytest.mark.parametrize("record", ["", "[]", '{"format": 2, "files": {"grades.csv": "?"}}'])
def test_a_record_that_cannot_be_read_loses_nothing(out, record):
    put(out, {RECORD: record})
    run(out, SECOND)
    assert list(held(out).values()).count("1") == len(FIRST)


def test_the_first_releases_pages_and_table_are_known_by_what_they_say(unrecorded):
    shutil.copy(unrecorded / PAGE, unrecorded / "feedback/example.html")
    run(unrecorded, SECOND)
    doubtful = {"class.kept.html", "grades.kept.json", "gradebook.kept.csv", "unmatched.kept.txt"}
    assert set(held(unrecorded)) == {*SECOND, *doubtful, "feedback/example.html"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (PAGE, "</main>", "<p>See me.</p></main>"),
        (PAGE, "</main>", '<img src="sketch.png"></main>'),
        (PAGE, "</html>", "</html>See me."),
        (PAGE, "</h1>", " (regraded)</h1>"),
        (PAGE, " <small>", ", see me <small>"),
        (PAGE, "</p></div>", " Well done.</p></div>"),
        (PAGE, "<b>5 of 6", "<b>6 of 6"),
        (PAGE, "(0 of 1)", "(1 of 1)"),
        ("grades.csv", ",5,6,", ",6,6,"),
        ("grades.csv", ",5,6,0,3,2,", ",,6,,,,"),
        ("grades.csv", "problem", "problem,note"),
    ],
)
def test_an_edit_to_the_first_releases_files_is_kept(unrecorded, name, old, new):
    before = held(unrecorded)[name]
    assert old in before
    put(unrecorded, {name: before.replace(old, new, 1)})
    run(unrecorded, {**SECOND, PAGE: "2"})
    assert held(unrecorded)[name.replace(".", ".kept.")] == before.replace(old, new, 1)
    assert len(list(unrecorded.glob("feedback/student*"))) == 1 + (name == PAGE)


@pytest.mark.parametrize("trouble", [KeyboardInterrupt, PermissionError])
def test_a_run_that_fails_at_any_rename_changes_nothing(out, monkeypatch, trouble):
    put(out, {"feedback/ann.html": "mine", "feedback/notes.txt": "notes"})
    before, rename = (held(out), (out / RECORD).read_bytes()), Path.rename
    for at in itertools.count():
        calls = itertools.count()

        def failing(source, target, at=at, calls=calls):
            if next(calls) == at:
                raise trouble
            return rename(source, target)

        monkeypatch.setattr(Path, "rename", failing)
        try:
            run(out, SECOND)
            break
        except trouble:
            assert (held(out), (out / RECORD).read_bytes()) == before
    assert at > len(SECOND)


def test_a_run_that_is_killed_at_any_rename_is_mended_by_the_next(out, tmp_path, monkeypatch):
    put(out, {"feedback/ann.html": "mine", "feedback/notes.txt": "notes"})
    remains, rename = [], Path.rename

    def watched(source, target):
        rename(source, target)
        remains.append(shutil.copytree(out, tmp_path / str(len(remains))))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", watched)
        run(out, SECOND)
    assert len(remains) > len(SECOND)
    for folder in remains:
        run(folder, SECOND)
        assert held(folder) == held(out)


def test_a_first_run_that_is_interrupted_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "grades", None, print):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


HOLDER = """
import sys
from pathlib import Path
from course_lib.classroom.folder import replacing
with replacing(Path(sys.argv[1]), None, print) as draft:
    (draft / "grades.json").write_text("held")
    print("grading", flush=True)
    input()
"""


@pytest.mark.parametrize("killed", [False, True])
def test_a_second_run_is_refused_until_the_first_has_ended(out, killed):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, out], env=environment, **pipes) as first:
        assert first.stdout.readline() == "grading\n"
        for _ in range(2):  # a refusal must not undo the lock
            with pytest.raises(CourseError, match="Another run is grading"):
                run(out, SECOND)
        if killed:
            first.kill()
        else:
            first.communicate("\n")
            assert held(out) == {"grades.json": "held"}
    run(out, SECOND)
    assert held(out) == SECOND


@pytest.mark.parametrize("seed", range(20))
def test_no_work_is_lost_over_random_edits_and_runs(tmp_path, seed):
    rng, out, work = random.Random(seed), tmp_path / "grades", set()
    names = ["grades.csv", "gradebook.csv", *(f"feedback/{n}.html" for n in ("a", "b", "a.kept"))]
    run(out, FIRST)
    for step in range(40):
        files, chance = held(out), rng.random()
        if chance < 0.55:
            name = rng.choice([*names, *sorted(files), "feedback/mine/a.html"])
            work = work - {files.get(name)} | {f"work {step}"}
            put(out, {name: f"work {step}"})
        elif chance < 0.6:
            (out / RECORD).unlink(missing_ok=True)
        else:
            new = dict.fromkeys(["grades.json", *rng.sample(names, 3)], f"run {step}")
            run(out, new)
            assert new.items() <= held(out).items()
            assert work <= set(held(out).values())


def test_the_command_keeps_its_input_and_says_what_it_kept(week, capsys):
    command = ["grade-class", "canvas.zip", "--workers", "1", "--assignment", "week", "--gradebook"]
    assert main([*command, "canvas.csv"]) == 0
    given = Path("grades/gradebook.csv").read_bytes()
    (page,) = Path("grades/feedback").glob("student02*")
    page.write_text("See me.")
    put(Path("again"), {"student02_1002_70002_mine.py": "def softmax(x):\n    return x"})
    command[1] = "again"
    capsys.readouterr()
    assert main([*command, "grades/gradebook.csv"]) == 0
    said = capsys.readouterr().out
    assert Path("grades/gradebook.kept.csv").read_bytes() == given
    assert "gradebook.kept.csv" in said and page.name in said
    assert len(held(Path("grades/feedback"))) == 2
