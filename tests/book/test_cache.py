"""Which edits run a chapter again, on a copy of the library and real kernels."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

PYTHON = "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])"
CHAPTERS = {
    "softmax": "from course_lib import blocks\nblocks.softmax([0, 0])",
    "exercise": "from course_lib import solution\nsolution('gelu')",
    "outlier": "from course_lib import figures\nfigures.live('outlier', [0, 1, 2])",
    "diagram": "from course_lib import figures\nfigures.diagram('gpt2.cache')",
    "child": PYTHON,
    "shell": "!echo",
    "pool": "import multiprocessing as m\nm.get_context('spawn').Pool(1).close()",
}
UNSEEN = {"child", "shell", "pool"}
SCRIPT = """
import json, sys
from pathlib import Path
from course_lib.book.build import run_notebooks
from course_lib.book.cache import OutputCache
cache, notebooks = OutputCache(Path("cache"), full=False), sorted(Path().glob("*.ipynb"))
if sys.argv[1] == "run":
    run_notebooks(notebooks, cache, full=False)
print(json.dumps([path.stem for path in notebooks if cache.get(path) is None]))
"""


def stale(folder, action="ask"):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, action], cwd=folder, capture_output=True, text=True,
        env={**os.environ, "PYTHONPATH": ""},
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return set(json.loads(done.stdout.splitlines()[-1]))


def checkout(folder, chapters):
    ignore = shutil.ignore_patterns("__pycache__", "*.npz", "*.gz")
    shutil.copytree(Path(__file__).parents[2] / "course_lib", folder / "course_lib", ignore=ignore)
    for name, source in chapters.items():
        cell = {"cell_type": "code", "id": "a", "metadata": {}, "source": source}
        cells = [{**cell, "outputs": [], "execution_count": None}]
        content = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        (folder / f"{name}.ipynb").write_text(json.dumps(content))
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = checkout(tmp_path_factory.mktemp("cached"), CHAPTERS)
    assert stale(folder) == set(CHAPTERS)  # and the library now has bytecode to be loaded from
    assert stale(folder, "run") == set()
    return folder


@pytest.mark.parametrize(
    ("file", "users"),
    [
        ("classroom/gradebook.py", set()),
        ("classroom/new.py", set()),
        ("browser/static/editors/editor.js", set()),
        ("figures/_live/clocks.js", set()),
        ("figures/_live/clocks.py", set()),
        ("figures/_live/outlier.js", {"outlier"}),
        ("figures/_live/outlier.py", {"outlier"}),
        ("figures/_live/base/figure.css", {"outlier"}),
        ("figures/diagrams/_gpt2.py", {"diagram"}),
        ("figures/_style.py", {"outlier", "diagram"}),
        ("exercises/ch9_gpt2/gelu.py", {"exercise"}),
        ("exercises/ch1_preprocessing/gelu.py", {"exercise"}),  # a new file that could shadow it
        ("blocks/_attention.py", set(CHAPTERS)),
        ("data/files/penguins.csv", set(CHAPTERS)),
        ("book/execute.py", set(CHAPTERS)),
    ],
)
def test_an_edit_reaches_the_chapters_that_use_the_file_and_no_others(built, file, users):
    path = built / "course_lib" / file
    before = path.read_bytes() if path.exists() else None
    path.write_bytes((before or b"") + b"\n")
    try:
        assert stale(built) == users | UNSEEN
    finally:
        path.unlink() if before is None else path.write_bytes(before)


def test_a_run_during_which_the_library_changed_is_not_kept(tmp_path):
    style = tmp_path / "course_lib/figures/_style.py"
    edit = f"open({str(style)!r}, 'a').write('BLUE = None')\nimport course_lib.figures._style"
    checkout(tmp_path, {"editing": edit})
    before = style.read_bytes()
    stale(tmp_path, "run")
    style.write_bytes(before)
    assert stale(tmp_path) == {"editing"}
