"""The wheel, built through the sdist, works away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from course_lib import solution
from course_lib.book.downloads import WHEEL, write_wheel
from course_lib.book.sources import Book

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_wheel_holds_the_book_and_the_data(tmp_path):
    def python(*args, **environment):
        done = subprocess.run(
            [sys.executable, *map(str, args)], cwd=tmp_path, env={**os.environ, **environment},
            capture_output=True, text=True,
        )  # fmt: skip
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    for name in ("mnist.npz", "wordnet_licence.txt", "CREDITS.md"):
        assert (installed / "course_lib/data/files" / name).exists()

    write_wheel(Book(ROOT), installed)  # the site's, which is packed without hatchling
    with zipfile.ZipFile(installed / WHEEL) as ours:
        assert sorted(ours.namelist()) == sorted(wheel.namelist())

    where = "from course_lib.book.sources import find_book; print(*find_book().pages, sep='\\n')"
    pages = [Path(line) for line in python("-c", where, PYTHONPATH=str(installed)).splitlines()]
    assert all(page.is_relative_to(installed) for page in pages)
    assert [page.name for page in pages] == [page.name for page in Book(ROOT).pages]

    python("-m", "course_lib", "start", "mine", "--no-launch", PYTHONPATH=str(installed))
    (tmp_path / "mine/answer.py").write_text(solution("softmax").source)
    graded = python("-m", "course_lib", "grade", "mine", "--json", PYTHONPATH=str(installed))
    assert json.loads(graded)["submissions"][0]["score"] == 1
