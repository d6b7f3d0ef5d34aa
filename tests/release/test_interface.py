"""What a release offered is still there, and takes the same calls."""

import nbformat
import pytest

from course_lib import figures

from . import interface
from .replay import course, python, read


@pytest.fixture
def offered(release):
    return read(release / "interface.json")


def breaks(recorded, describe):
    return [
        f"{name}: {why}"
        for name, old in recorded.items()
        for why in interface.name_breaks(old, describe(name))
    ]


def test_names_and_signatures(offered):
    assert breaks(offered["names"], interface.describe) == []


def test_exercises_keep_their_names_and_signatures(offered):
    assert breaks(offered["exercises"], interface.describe_exercise) == []


def test_diagrams_keep_their_names(offered):
    for name in offered["diagrams"]:
        assert hasattr(figures.diagram(name), "_repr_html_"), name


def test_commands_and_flags(offered):
    assert interface.command_breaks(offered["commands"], interface.commands()) == []


@pytest.mark.slow
def test_start_copies_the_chapters_under_their_names(release, tmp_path):
    course("start --no-launch", tmp_path)
    addresses = read(release / "site.json")
    names = {address.rpartition("/")[2] for address in addresses if address.endswith(".ipynb")}
    assert names and names <= {path.name for path in (tmp_path / "my-notebooks").iterdir()}


@pytest.mark.slow
def test_the_sample_class_takes_the_commands_that_instructors_were_given(tmp_path):
    python("-m", "course_lib.classroom.sample", "sample", cwd=tmp_path)
    sample = tmp_path / "sample"
    chosen = "--only softmax,attention,unit_rows --private private.py --points attention=3"
    course(f"assign {chosen} --title Attention --out week4", sample)
    course("grade-class canvas.zip --assignment week4 --gradebook canvas.csv", sample)
    written = {path.name for path in (sample / "grades").iterdir()}
    assert written >= {"class.html", "grades.csv", "grades.json", "gradebook.csv", "feedback"}


@pytest.mark.slow
def test_sync_places_an_exercise(tmp_path):
    (tmp_path / "chapters").mkdir()
    (tmp_path / "_config.yml").write_text("title: Mine")
    (tmp_path / "_toc.yml").write_text("root: chapters/index\nchapters: [file: chapters/mine]")
    (tmp_path / "chapters/index.md").write_text("# Mine")
    chapter = tmp_path / "chapters/mine.ipynb"
    cell = nbformat.v4.new_markdown_cell("@exercise softmax")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), chapter)
    python("-m", "course_lib.book.sync", cwd=tmp_path)
    assert "check(softmax)" in [cell.source for cell in nbformat.read(chapter, 4).cells]
