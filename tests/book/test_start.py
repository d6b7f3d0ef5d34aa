"""`course start` brings untouched pages up to date, and never loses a learner's work."""

import errno
import json
import os
import random
import shutil
from pathlib import Path

import nbformat
import pytest

from course_lib.book import versions
from course_lib.book.sources import find_book
from course_lib.cli import main
from course_lib.submissions.files import gather

ONE, INDEX = "one.ipynb", "index.md"


def chapter(edition):
    cells = [nbformat.v4.new_markdown_cell(f"# Één\n\nEdition {edition}", id="a")]
    cells.append(nbformat.v4.new_code_cell("x = 1\nx", id="b"))
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode() + b"\n"


def resaved(content, output=None, source=None):
    """As JupyterLab on Windows might leave it, after the last cell was run."""
    notebook = json.loads(content)
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.12.1"}
    for cell in notebook["cells"]:
        cell.update(source="".join(cell["source"]).replace("\n", "\r\n"), id=cell["id"] + "2")
    last = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"][-1]
    last["metadata"]["trusted"], last["execution_count"] = True, 1
    if output:
        last["outputs"].append({"output_type": "stream", "name": "stdout", "text": output})
    if source:
        last["source"] += f"\n{source}"
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": [], "id": "new"})
    return json.dumps(notebook, indent=2).replace("\n", "\r\n").encode()


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "my-notebooks"


@pytest.fixture
def start(tmp_path, monkeypatch, capsys):
    """Runs the command of a small book's given edition, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    Path("chapters").mkdir()
    Path("_config.yml").write_text("title: Small")
    Path("_toc.yml").write_text("root: chapters/index\nchapters: [file: chapters/one]")

    def run(edition, status=0):
        Path("chapters", ONE).write_bytes(chapter(edition))
        Path("chapters", INDEX).write_bytes(f"# Small\n\nEdition {edition}\n".encode())
        assert main(["start", "--no-launch"]) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("save", [bytes, resaved])
def test_untouched_pages_are_updated(start, mine, save):
    start(1)
    (mine / ONE).write_bytes(save(chapter(1)))
    (mine / INDEX).write_bytes((mine / INDEX).read_bytes().replace(b"\n", b"\r\n"))
    said = start(2)
    assert f"Updated {ONE}" in said and f"Updated {INDEX}" in said
    files = held(mine)
    assert json.loads(files.pop(versions.RECORD))["format"] == 1
    assert files == held(Path("chapters"))


def test_outputs_stay_until_there_is_a_new_version_and_are_then_backed_up(start, mine):
    start(1)
    (mine / ONE).write_bytes(ran := resaved(chapter(1), output="an hour's training"))
    start(1)
    assert held(mine)[ONE] == ran
    assert f"{ONE}.bak" in start(2)
    assert (held(mine)[ONE], held(mine)[f"{ONE}.bak"]) == (chapter(2), ran)
    assert [name for name, _ in gather([mine])] == [ONE]


@pytest.mark.parametrize(
    ("name", "work"),
    [
        (ONE, resaved(chapter(1), source="y = 2")),
        (ONE, chapter(1).decode().replace("x = 1", "x = 2").encode("cp1252")),
        (INDEX, b"# Small\n\nEdition 1\nMy note\n"),
    ],
    ids=["a notebook", "in another encoding", "a Markdown page"],
)
def test_work_is_kept_by_name_and_the_remedy_works(start, mine, name, work):
    start(1)
    (mine / name).write_bytes(work)
    assert f"Kept {name}" in (said := start(1)) and "new version" not in said
    for _ in range(2):
        assert f"Kept {name}" in (said := start(2)) and "new version" in said
    assert (mine / name).rename(mine / f"my-{name}").read_bytes() == work
    start(2)
    assert held(mine)[name] == held(Path("chapters"))[name]


@pytest.mark.parametrize("name", [ONE, INDEX])
@pytest.mark.parametrize(("length", "zeros"), [(0, 0), (5, 0), (-4, 0), (0, 99), (5, 99)])
def test_a_copy_that_was_cut_short_is_restored(start, mine, name, length, zeros):
    start(1)
    before = held(mine)
    (mine / name).write_bytes(before[name][:length] + bytes(zeros))
    assert f"Restored {name}" in start(1)
    assert held(mine) == before


def test_damaged_work_is_kept_beside_a_fresh_copy(start, mine):
    start(1)
    backups = {f"{ONE}.bak": "y = 2", "one-2.ipynb.bak": "y = 3"}
    for backup, source in backups.items():
        (mine / ONE).write_bytes(resaved(chapter(1), source=source)[:-9])
        assert backup in start(1)
        assert held(mine)[ONE] == chapter(1)
    assert all(source.encode() in held(mine)[backup] for backup, source in backups.items())


@pytest.mark.parametrize("kind", ["link", "broken link", "folder", "read-only", "no notebook"])
def test_what_is_not_a_plain_copy_is_left_alone(start, mine, tmp_path, kind):
    start(1)
    page, elsewhere = mine / ONE, tmp_path / "elsewhere"
    page.rename(elsewhere)
    {
        "link": lambda: page.symlink_to(elsewhere),
        "broken link": lambda: page.symlink_to(tmp_path / "nowhere"),
        "folder": page.mkdir,
        "read-only": lambda: shutil.copy(elsewhere, page).chmod(0o444),
        "no notebook": lambda: page.write_text("notes"),
    }[kind]()
    before = page.lstat()
    assert f"Kept {ONE}" in (said := start(2)) and f"Updated {INDEX}" in said
    assert (page.lstat().st_ino, page.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert elsewhere.read_bytes() == chapter(1) and not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize(
    ("trouble", "status", "said"),
    [(OSError(errno.ENOSPC, "No space"), 1, "free space"), (KeyboardInterrupt(), 130, "stopped")],
)
@pytest.mark.parametrize("missing", [False, True])
def test_a_failed_write_changes_nothing(start, mine, monkeypatch, trouble, status, said, missing):
    def fail(descriptor):
        os.ftruncate(descriptor, 3)
        raise trouble

    start(1)
    if missing:
        (mine / INDEX).unlink()
    before = held(mine)
    monkeypatch.setattr(os, "fsync", fail)
    assert said in start(2, status)
    assert held(mine) == before


def test_a_save_during_the_update_is_not_overwritten(start, mine, monkeypatch):
    start(1)
    monkeypatch.setattr(os, "fsync", lambda descriptor: (mine / INDEX).write_text("just saved"))
    assert "Close it" in start(2, status=1)
    assert (mine / INDEX).read_text() == "just saved"


def test_running_twice_writes_nothing(start, mine):
    start(1)
    for path in (mine, *mine.iterdir()):
        os.utime(path, (1, 1))
    assert "up to date: 2" in start(1)
    assert {path.stat().st_mtime for path in (mine, *mine.iterdir())} == {1}


@pytest.mark.parametrize("later", [{}, {"course": "0.10.0"}, {"format": 2, "pages": 0}], ids=str)
def test_an_older_installation_takes_nothing_back(start, mine, monkeypatch, later):
    monkeypatch.setattr(versions, "__version__", "0.9.0")
    if not later:
        start(1)
    start(2)
    record = mine / versions.RECORD
    record.write_text(json.dumps(json.loads(record.read_bytes()) | later))
    before = held(mine)
    assert "later version" in start(1)
    assert held(mine) == before


def test_a_later_release_may_go_back_to_an_earlier_text(start, mine, monkeypatch):
    start(1)
    start(2)
    monkeypatch.setattr(versions, "__version__", "99.0")
    start(1)
    assert held(mine)[ONE] == chapter(1)


def test_the_first_releases_copies_are_known_without_a_record(mine, capsys):
    shutil.unpack_archive(Path(__file__).with_name("first_release_pages.zip"), mine)
    (mine / INDEX).write_bytes(note := (mine / INDEX).read_bytes() + b"My note")
    assert main(["start", str(mine), "--no-launch"]) == 0
    assert "Updated 04_attention.ipynb, which you had not changed" in capsys.readouterr().out
    latest = find_book().root / "chapters/04_attention.ipynb"
    assert (held(mine)[latest.name], held(mine)[INDEX]) == (latest.read_bytes(), note)


@pytest.mark.parametrize("seed", range(15))
def test_no_work_is_lost_over_random_edits_and_runs(start, mine, seed):
    rng, work = random.Random(seed), set()
    start(1)
    for step in range(25):
        mark, page = f"work {step}.", rng.choice([mine / ONE, mine / INDEX])
        before = page.read_bytes()
        if page.name == ONE:
            after = resaved(before, **{rng.choice(["output", "source"]): mark})
        else:
            after = before + mark.encode()
        action = rng.choice(["edit", "edit", "cut", "rename", "delete", "forget", "nothing"])
        if action in ("edit", "cut"):
            work.discard(before)
            page.write_bytes(after := after[:-1] if action == "cut" else after)
            work.add(after)
        elif action == "rename":
            page.rename(mine / f"{step}-{page.name}")
        elif action == "delete":
            work.discard(before)
            page.unlink()
        elif action == "forget":
            (mine / versions.RECORD).write_text("{")
        start(edition := rng.randint(1, 4))
        files = held(mine)
        assert work <= set(files.values())
        start(edition)
        assert held(mine) == files
