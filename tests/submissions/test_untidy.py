"""Untidy work gets the score that its answers deserve."""

import pytest

from course_lib import exercises, solution
from course_lib.sandbox.isolation import Isolation
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation, open_runner

SOFTMAX, RESIDUAL = solution("softmax").source, solution("residual_block").source
WRONG = "def softmax(x, axis=-1):\n    return x"
STUB = exercises.find("softmax").stub
IMPORT = "import numpy as np"
BY_HELPER = """
def softmax(x, axis=-1):
    powers = lifted(x, axis)
    return powers / powers.sum(axis, keepdims=True)
"""
HELPER = "def lifted(x, axis):\n    return BASE ** (x - x.max(axis, keepdims=True))"
LIMITS = Limits(seconds=1)


HARMLESS = {
    "an error elsewhere": [IMPORT, "1 / 0", SOFTMAX],
    "an endless loop elsewhere": [IMPORT, "while True: pass", SOFTMAX],
    "an endless loop in the same cell": [SOFTMAX + "\nwhile True: print(softmax(np.ones(2)))"],
    "a syntax error elsewhere": ["def (:", SOFTMAX],
    "a syntax error in the same cell": ["print 'a'\n" + SOFTMAX + "\nsoftmax(np.ones(2)"],
    "magics": [
        "%matplotlib inline\n!pip install x\nfiles = !ls\nnp.exp?\n" + IMPORT,
        "%%time\n" + SOFTMAX,
    ],
    "a magic inside a block": ["if True:\n    !ls\n    BASE = np.e", HELPER, BY_HELPER],
    "a cell in another language": [SOFTMAX, "%%bash\n" + WRONG],
    "a percent sign that is no magic": ["BASE = (np.e\n% 10)", HELPER, BY_HELPER],
    "a Colab import": ["from google.colab import drive\nimport torch, numpy as np", SOFTMAX],
    "a deleted import cell": [SOFTMAX],
    "moved cells": [BY_HELPER, "BASE = E", HELPER, "E = math.e", "import math"],
    "a star import": ["from numpy import *", SOFTMAX.replace("np.", "")],
    "a constant built in steps": [
        "T = {}\nT['e'] = 1\nT['e'] *= np.e",
        "BASE = T['e']",
        HELPER,
        BY_HELPER,
    ],
    "a constant reused after the check": [
        "BASE = np.e",
        HELPER,
        BY_HELPER,
        "check(softmax)",
        "BASE = 2",
    ],
    "a guarded import": [
        "try:\n    import cupy as xp\nexcept ImportError:\n    import numpy as xp",
        SOFTMAX.replace("np.", "xp."),
    ],
    "a stub after the answer": [SOFTMAX, STUB],
    "a wrong try before the answer": [WRONG, SOFTMAX],
    "a variable of the same name": [SOFTMAX, "softmax = softmax(np.ones(2))"],
    "a library's version to compare with": [SOFTMAX, "from scipy.special import softmax"],
    "an alias": [STUB, SOFTMAX.replace("def softmax", "def mine"), "softmax = mine"],
    "an annotation that was never imported": [SOFTMAX.replace("(x,", "(x: NDArray,")],
    "a decorator": [
        "import functools",
        "def same(f):\n    return functools.wraps(f)(lambda *a: f(*a))",
        "@same\n" + SOFTMAX,
    ],
    "noisy printing": [SOFTMAX.replace("    powers =", "    print('x' * 10**6)\n    powers =")],
    "noise on the raw streams": [
        "import os",
        SOFTMAX.replace("    powers =", "    os.write(1, b'x' * 10**5)\n    powers ="),
    ],
}


@pytest.mark.parametrize("cells", HARMLESS.values(), ids=HARMLESS)
def test_this_costs_nothing(graded, notebook, cells):
    result = graded({"Untitled (3).ipynb": notebook(*cells, kernel="my-conda-env")})
    assert (result.score, result.problem) == (1, None), result.results[0][1].feedback


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_any_usual_encoding_is_read(graded, notebook, encoding):
    source = f"# 归一化\n{SOFTMAX}"
    assert graded({"a.ipynb": notebook(source).encode(encoding)}).score == 1
    assert graded({"a.py": source.replace("\n", "\r\n").encode(encoding)}).score == 1


def test_helpers_may_be_in_another_file(graded):
    helpers = f"{IMPORT}\nBASE = np.e\n{HELPER}"
    assert (
        graded({"main.py": "from tools import lifted" + BY_HELPER, "tools.py": helpers}).score == 1
    )
    assert graded({"main.py": BY_HELPER, "tools.py": helpers}).score == 1


def test_the_last_definition_counts_and_the_duplicate_is_mentioned(graded, notebook):
    ((_, result),) = graded({"a.ipynb": notebook(SOFTMAX, WRONG)}).results
    assert result.status == "failed"
    assert "more than once" in result.feedback and "a.ipynb, cell 2" in result.feedback


def test_shell_lines_and_unrelated_code_never_run(graded, notebook, tmp_path):
    cells = [f"!touch {tmp_path}/a", f"open({str(tmp_path / 'b')!r}, 'w')", SOFTMAX]
    with open_runner(LIMITS, Isolation()) as unfenced:
        assert graded({"a.ipynb": notebook(*cells)}, runner=unfenced).score == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [
        (STUB, "missing", "not attempted"),
        ("x = 1", "missing", "No function of that name"),
        ("def softmax(x)\n    return x", "error", "line 1: expected ':'"),
        ("from numpy import nothing\n" + WRONG + " * nothing", "error", "ImportError"),
        ("n = 0\n" + "n += 1\n" * 600 + WRONG + " * n", "error", "more than 500 statements"),
        ("from course_lib.blocks import softmax", "failed", "hands the work"),
        ("def softmax(x):\n    return " + "x + " * 400 + "x", "error", "nested too deeply"),
    ],
    ids=range(7),
)
def test_an_answer_that_cannot_pass_says_why(graded, source, status, said):
    with open_runner(Limits(), Isolation()) as patient:
        ((_, result),) = graded({"a.py": source}, runner=patient).results
    assert result.status == status and said in result.feedback


@pytest.mark.slow
def test_an_answer_may_use_other_libraries_in_the_sandbox(graded):
    source = "import pandas, scipy.special\n" + solution("attention").source.replace(
        "softmax(scores)", "pandas.Series([1]).sum() * scipy.special.softmax(scores, -1)"
    )
    limits = Limits(seconds=60)
    with open_runner(limits, best_isolation(limits)) as runner:
        assert graded({"a.py": source}, "attention", runner).score == 1


def test_a_faulty_helper_in_the_file_is_pointed_at(graded):
    files = {"a.py": WRONG + "\n" + solution("attention").source}
    ((_, result),) = graded(files, "attention").results
    assert result.feedback.startswith("The trouble is in your `softmax`")


@pytest.mark.parametrize(
    ("one", "other", "mistake"),
    [
        ("(x, axis=-1): return x[99]", "(x, axis=-1):\n return x[77]", "raises `IndexError`."),
        ("(x, axis=-1): return x + ()[0]", "(x, axis=-1): raise IndexError", "`IndexError`."),
        ("(): return 1", "(a, b, c): return a", "`softmax(x, axis=-1)`, as the exercise asks."),
        ("(x) return x", "(x):\n return (x", "Your `softmax` is not valid Python."),
    ],
)
def test_one_mistake_in_two_places_is_counted_as_one(graded, notebook, one, other, mistake):
    ((_, first),) = graded({"a.py": f"def softmax{one}"}).results
    ((_, second),) = graded({"b.ipynb": notebook(IMPORT, f"\ndef softmax{other}")}).results
    assert first.findings != second.findings
    assert first.mistakes == second.mistakes
    (only,) = first.mistakes
    assert only.endswith(mistake)


def test_a_helpers_mistake_is_counted_once_and_no_attempt_is_no_mistake(graded):
    faulty = "def softmax(x, axis=-1):\n    return x[99]\n" + solution("attention").source
    results = graded({"a.py": faulty + "\n" + RESIDUAL}, "softmax,attention,residual_block,rope")
    mistakes = {exercise.name: result.mistakes for exercise, result in results.results}
    assert mistakes["softmax"] == ("Your code raises `IndexError`.",)
    (lead,) = mistakes["attention"]
    assert lead.startswith("The trouble is in your `softmax`")
    assert mistakes["residual_block"] == mistakes["rope"] == ()


RUINOUS = {
    "while True: pass": "timeout",
    "input()": "error",
    "raise SystemExit": "error",
    "import os; os._exit(0)": "error",
    "import ctypes; ctypes.string_at(0)": "error",
    "return np.ones(10**11).sum()": "error",
    "return np.ones(10**5)": "error",
}


@pytest.mark.parametrize("body", RUINOUS)
def test_a_ruinous_answer_costs_only_its_own_exercise(graded, isolation, body):
    files = {"a.py": f"def softmax(x, axis=-1):\n    {body}\n{RESIDUAL}"}
    with open_runner(LIMITS, isolation) as runner:
        results = graded(files, "softmax,residual_block", runner).results
    assert [result.status for _, result in results] == [RUINOUS[body], "passed"]


@pytest.mark.slow
def test_an_answer_that_sleeps_is_stopped_too(graded, isolation):
    with open_runner(LIMITS, isolation) as runner:
        result = graded({"a.py": "import time\ndef softmax(x): time.sleep(99)"}, runner=runner)
    assert result.results[0][1].status == "timeout"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b'{"cells": [', "cut short"), (b"[1]", "structure"), (b"<html>", "web page")],
)
def test_an_unreadable_file_is_reported_and_the_rest_are_graded(graded, content, cause):
    result = graded({"bad.ipynb": content, "good.py": SOFTMAX})
    assert result.score == 1
    assert "bad.ipynb" in result.problem and cause in result.problem


@pytest.mark.parametrize(
    "slip",
    ["np.maximum = None", "vars(np)['maximum'] = None", "import sys; sys.setrecursionlimit(40)"],
)
def test_what_one_answer_spoils_is_not_spoilt_for_the_next(graded, slip):
    files = {"a.py": f"{IMPORT}\ndef softmax(x, axis=-1):\n    {slip}\n{RESIDUAL}"}
    assert "np.maximum" in RESIDUAL
    assert graded(files, "softmax,residual_block").score == 1
