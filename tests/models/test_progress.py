"""The progress bars, as a notebook's front end is told to draw them."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from course_lib.book.execute import _ThisPython
from course_lib.book.kernel import LOG_VARIABLE

SET_UP = """
import time, warnings
import numpy as np
from course_lib.models import fit, keras, progress, tf

warnings.filterwarnings("error", module="tqdm|course_lib")
model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile("sgd", "mse", steps_per_execution=2)
x = np.ones((6, 1))
pause = keras.callbacks.LambdaCallback(on_train_batch_begin=lambda batch, logs: time.sleep(0.3))
"""
CELLS = {
    "loop": "for _ in progress(iter('abcd'), 'a <b> {c}'):\n    time.sleep(0.3)",
    "fit": "_ = fit(model, x, x, batch_size=2, epochs=5, initial_epoch=3, callbacks=[pause])",
    "no length": """
batches = tf.data.Dataset.from_tensors((x, x)).filter(lambda *_: True)
_ = fit(model, batches, epochs=2, shuffle=False, callbacks=[pause])""",
    "nested": "for _ in progress(range(2), 'Outer'):\n    fit(model, x, x, label='Inner')",
    "empty": "_ = list(progress([]))",
    "break": "for _ in progress(range(9)):\n    break",
    "quick": "for _ in progress(range(10_000)):\n    pass",
    "error in a loop": "for _ in progress(range(9)):\n    1 / 0",
    "error in fit": "fit(model, x, x[:1])",
}
ERASED = {"text/plain": ""}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """For each cell: the outputs that it ends with, and every line that was shown on the way."""
    cells = [nbformat.v4.new_code_cell(code) for code in (SET_UP, *CELLS.values())]
    shown = [[] for _ in cells]

    class Watching(NotebookClient):
        def process_message(self, msg, cell, cell_index):
            if msg["msg_type"].endswith("display_data"):
                shown[cell_index].append(msg["content"]["data"]["text/plain"])
            return super().process_message(msg, cell, cell_index)

    notebook = nbformat.v4.new_notebook(cells=cells)
    Watching(
        notebook, kernel_manager_class=_ThisPython, allow_errors=True, startup_timeout=180
    ).execute(env={**os.environ, LOG_VARIABLE: str(tmp_path_factory.mktemp("kernel") / "log")})
    assert notebook.cells[0].outputs == []
    return {name: (notebook.cells[i].outputs, shown[i]) for i, name in enumerate(CELLS, 1)}


def percentages(lines):
    return [int(found) for line in lines for found in re.findall(r"(\d+)%\|", line)]


@pytest.mark.parametrize("name", CELLS)
def test_a_bar_is_shown_and_nothing_is_left(ran, name):
    outputs, shown = ran[name]
    left = [out.output_type for out in outputs if out.get("data") != ERASED]
    assert shown[0]
    assert left == (["error"] if name.startswith("error") else [])


@pytest.mark.parametrize(
    ("name", "label", "steps"),
    [
        ("loop", "a <b> {c}", [0, 25, 50, 75, 100]),
        ("fit", "Training", [0, 33, 50, 83, 100]),
        ("no length", "Training", [0, 50]),
    ],
)
def test_the_bar_follows_the_work(ran, name, label, steps):
    *drawn, _ = ran[name][1]
    assert all(line.startswith(label) for line in drawn)
    assert list(dict.fromkeys(percentages(drawn))) == steps


def test_nested_bars_have_a_line_each(ran):
    outputs, shown = ran["nested"]
    assert len(outputs) == 3
    assert {line.partition(":")[0] for line in shown} == {"Outer", "Inner", ""}


def test_a_quick_loop_does_not_flood_the_page(ran):
    assert len(ran["quick"][1]) < 20


def test_nothing_is_printed_outside_a_notebook():
    code = "\n".join([SET_UP, CELLS["nested"], "print(*progress('abc'))"])
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("a b c\n", "")
