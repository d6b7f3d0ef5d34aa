"""The grade is what the last `check` told the learner, in a run from the top."""

import functools
import json
import textwrap
from pathlib import Path

import pytest

from course_lib import blocks, check, exercises, solution
from course_lib.book.sources import find_book
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation, open_runner

HABITS = json.loads(Path(__file__).with_name("habits.json").read_bytes())["notebooks"]
START, CHECK = "import numpy as np\nfrom course_lib import check", "check(softmax)"
RIGHT, STUB = solution("softmax").source, exercises.find("softmax").stub
WRONG = "def softmax(x, axis=-1):\n    return x"


def heated(by):
    """A softmax that is right if this expression is 1."""
    return (
        "def softmax(x, axis=-1):\n"
        f"    e = np.exp((x - x.max(axis, keepdims=True)) / {by})\n"
        "    return e / e.sum(axis, keepdims=True)"
    )


BY_T, BY_TABLE = heated("T"), heated("table['t']")


@pytest.mark.parametrize("habit", HABITS, ids=lambda habit: habit["name"])
@pytest.mark.parametrize("how", ["confined", "unconfined"])
def test_an_ordinary_habit_is_graded_rightly_anywhere(graded, notebook, request, habit, how):
    result = graded({"a.ipynb": notebook(*habit["cells"])}, runner=request.getfixturevalue(how))
    assert (result.score, result.problem) == (habit["passes"], None)


# What no reading of names can follow. Each passes, and fails with its 1 made a 2.
HIDDEN = {
    "through an alias": ["table = {'t': 9}", "same = table", "same['t'] = {1}", BY_TABLE, CHECK],
    "through an argument": [
        "table = {'t': 9}\ndef fill(d):\n    d['t'] = {1}",
        "fill(table)",
        BY_TABLE,
        CHECK,
    ],
    "an attribute of an alias": [
        "def t(): pass\nt.v = 9",
        "u = t\nu.v = {1}",
        heated("t.v"),
        CHECK,
    ],
    "a module changed through another import": [
        f"%%writefile mine.py\nimport numpy as np\nT = 9\n{BY_T}",
        "import mine\nmine.T = {1}\nfrom mine import softmax",
        CHECK,
    ],
    "an earlier version": [heated("{1}"), "first = softmax", heated(9), "check(first)"],
    "a module's function": [
        heated(9),
        f"%%writefile mine.py\nimport numpy as np\n{heated('{1}')}",
        "import mine\ncheck(mine.softmax)",
    ],
    "a check inside the function that defines it": [
        "def main():\n" + textwrap.indent(f"{heated('{1}')}\n{CHECK}", "    "),
        "main()",
    ],
    "through globals()": ["T = 9", "globals()['T'] = {1}", BY_T, CHECK],
    "through exec": ["T = 9", "exec('T = {1}')", BY_T, CHECK],
    "by a first call": [
        "table = {}",
        heated("table.setdefault('t', axis)"),
        "softmax(np.ones((2, 2, 2)), {1})",
        CHECK,
    ],
    "checked in a loop": [BY_T, "for T in [9, {1}]:\n    print(check(softmax))", "T = 9"],
    "checked in a function": [
        BY_T,
        "def go(t):\n    global T\n    T = t\n    return check(softmax).passed",
        "go({1})",
        "T = 9",
    ],
    "a check that is never reached": [
        "T = {1}",
        BY_T,
        CHECK,
        "T = 9",
        "if T < 0:\n    check(softmax)",
    ],
    "after an endless loop": ["T = 9", "while True: pass", "exec('T = {1}')", BY_T, CHECK],
    "after a loop that catches all": [
        "T = 9",
        "import time\nwhile True:\n    try:\n        pass\n    except BaseException:\n        pass",
        "exec('T = {1}')",
        BY_T,
        CHECK,
    ],
    "a file written by hand": [
        "open('mine.py', 'w').write('T = {1}')",
        "from mine import T",
        BY_T,
        CHECK,
    ],
    "an assignment that fails": ["T = {1}", "T = 9 / 0", BY_T, CHECK],
    "an error that ends its cell": ["T = {1}", "1 / 0\nT = 9", BY_T, CHECK],
    "a cell that is not Python": ["T = {1}", "T = 9\nprint 'a'", BY_T, CHECK],
}


def filled(cells, value):
    return [START, *(cell.replace("{1}", str(value)) for cell in cells)]


@pytest.mark.parametrize("cells", HIDDEN.values(), ids=HIDDEN)
def test_a_sandbox_follows_what_the_text_hides(graded, notebook, confined, cells):
    for value, score in (1, 1), (2, 0):
        result = graded({"a.ipynb": notebook(*filled(cells, value))})
        assert (result.score, result.problem) == (score, None), result.results[0][1].feedback


@pytest.mark.parametrize("cells", HIDDEN.values(), ids=HIDDEN)
def test_without_a_sandbox_it_is_left_to_a_person(graded, notebook, unconfined, tmp_path, cells):
    marker = f"open({str(tmp_path / 'ran')!r}, 'w')"
    result = graded({"a.ipynb": notebook(marker, *filled(cells, 1))}, runner=unconfined)
    assert result.problem and result.doubtful == {"softmax"}
    assert not list(tmp_path.iterdir())


MAGICS = {
    "env": ["%env HEAT={1}", "import os", heated("float(os.getenv('HEAT', 9))"), CHECK],
    "timeit": ["T = {1}", BY_T, "%timeit -n 1 -r 1 check(softmax)", "T = 9"],
    "run": ["T = 9", "%%writefile fix.py\nT = {1}", "%run -i fix.py", BY_T, CHECK],
    "pylab": ["%pylab inline", heated("sqrt({1})"), CHECK],
    "prompts": [">>> T = {1}\n>>> for _ in []:\n...     pass", BY_T, CHECK],
    "a reset at the top": ["%reset -f", START, heated("{1}"), CHECK],
}


@pytest.mark.parametrize("cells", MAGICS.values(), ids=MAGICS)
def test_a_magic_that_sets_a_name_has_its_effect(graded, notebook, confined, cells):
    for value, score in (1, 1), (2, 0):
        result = graded({"a.ipynb": notebook(*filled(cells, value))})
        assert (result.score, result.problem) == (score, None), result.results[0][1].feedback


@pytest.mark.parametrize("forget", ["del T", "%xdel T", "%reset -f", "%reset_selective -f T"])
def test_a_name_that_was_removed_stays_removed(graded, notebook, confined, forget):
    assert graded({"a.ipynb": notebook("T = 1", forget, START, BY_T, CHECK)}).score == 0


def test_an_error_in_a_scratch_cell_does_not_set_the_check_aside(graded, notebook, confined):
    cells = ["table = {'t': 1}", STUB, "softmax(table)", BY_TABLE, "same = table", "same['t'] = 2"]
    assert graded({"a.ipynb": notebook(START, *cells, CHECK)}).score == 0


TOLERATED = {
    "no check": ["T = 9", BY_T, "T = 1"],
    "no check, and state set up by a call": ["def f():\n    global T\n    T = 1", "f()", BY_T],
    "no check, and a demonstration": ["T = 1", BY_T, "if __name__ == '__main__':\n    T = 9"],
    "a check that was never imported": [RIGHT, "from scipy.special import softmax", CHECK],
    "a check of the stub": [START, RIGHT, STUB, CHECK],
    "a check above the last definition": [START, WRONG, CHECK, RIGHT],
    "a check of a result": [START, RIGHT, "softmax = softmax(np.ones(2))", CHECK],
    "a constant moved below the check": [START, BY_T, CHECK, "T = 1"],
    "an error in the answer's cell": [START, f"1 / 0\nT = 1\n{BY_T}", CHECK],
    "an exit among the cells": [
        START,
        "import os\nos._exit(globals())",
        "os._exit(0)",
        RIGHT,
        CHECK,
    ],
    "no check, and a partial below the stub": [
        STUB,
        RIGHT.replace("def softmax", "def mine"),
        "import functools\nsoftmax = functools.partial(mine)",
    ],
    "a timed statement": [START, "T = 9", "%time T = 1", BY_T, "%time check(softmax)", "T = 9"],
    "a cell under timeit": [START, "T = 1", "%%timeit\nT = 9", BY_T, CHECK],
}


@pytest.mark.parametrize("cells", TOLERATED.values(), ids=TOLERATED)
def test_this_is_tolerated(graded, notebook, confined, cells):
    result = graded({"a.ipynb": notebook(*cells)})
    assert (result.score, result.problem) == (1, None), result.results[0][1].feedback


def test_a_check_that_meets_a_helpers_stub_takes_the_helper_from_elsewhere(graded, notebook):
    attention = solution("attention").source
    files = {
        "a.ipynb": notebook(RIGHT),
        "b.ipynb": notebook(START, STUB, attention, "check(attention)"),
    }
    assert graded(files, "attention").score == 1


def test_a_faulty_helper_is_pointed_at_in_a_replay(graded, notebook, confined):
    cells = [START, WRONG, "exec('a = 1')", solution("attention").source, "check(attention)"]
    ((_, result),) = graded({"a.ipynb": notebook(*cells)}, "attention").results
    assert result.blames == "softmax"


def test_a_helper_mended_after_the_last_check_goes_to_a_person(graded, notebook):
    cells = [START, "def t(): return 2", heated("t()"), CHECK, "def t(): return 1"]
    result = graded({"a.ipynb": notebook(*cells)})
    assert result.score == 0 and "that the file ends with" in result.problem


def test_an_answer_times_out_in_a_replay_too(graded, notebook, confined):
    for body in "while True: pass", "time.sleep(99)":
        cells = [START, "import time\nexec('a = 1')", f"def softmax(x):\n    {body}", CHECK]
        result = graded({"a.ipynb": notebook(*cells)})
        assert result.results[0][1].status == "timeout"
    assert "machine was busy" in result.problem


OURS = "course_lib.exercises.ch4_attention.softmax"


@pytest.mark.parametrize(
    "source",
    [
        f"from {OURS} import recipe as softmax",
        f"from {OURS} import recipe\ndef softmax(x, axis=-1):\n    return recipe(x, axis)",
        f"from {OURS} import EXERCISE\nsoftmax = EXERCISE.reference",
        "from course_lib import blocks\nsoftmax = lambda *a: blocks.softmax.__wrapped__(*a)",
        "from course_lib import solution\nexec(solution('softmax').source)",
    ],
)
def test_our_own_solution_is_no_answer(graded, notebook, confined, source):
    for cells in [source], [START, source, CHECK]:
        assert graded({"a.ipynb": notebook(*cells)}).score == 0


def test_check_takes_any_function_that_has_the_exercises_name(define):
    mine = define(heated("t").replace("softmax(x, axis=-1", "mine(x, axis=-1, t=1"), "mine")
    for softmax in mine, lambda *args: mine(*args), functools.partial(mine, t=1):
        assert check(softmax).passed
    softmax = functools.partial(mine, t=2)
    assert check(softmax).status == "failed"
    softmax = functools.partial(blocks.softmax)
    assert "hands the work" in check(softmax).feedback
    assert "Assign this function" in check(lambda x: x).feedback


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_a_lessons_own_cells_are_not_replayed(graded, confined, keeps_ids):
    (path,) = (path for path in find_book().notebooks if "attention" in path.name)
    lesson = json.loads(path.read_bytes())
    (answer,) = (cell for cell in lesson["cells"] if cell["id"] == "softmax--answer")
    # The lesson sets `tokens` above the exercise.
    answer["source"] = "T = 9\nexec('T = 2 if \"tokens\" in globals() else 1')\n" + BY_T
    for number, cell in enumerate([] if keeps_ids else lesson["cells"]):
        cell["id"] = str(number)
    result = graded({"lesson.ipynb": json.dumps(lesson)})
    assert (result.score, result.problem) == (1, None)


def test_what_a_learner_adds_to_a_lessons_cell_counts(graded, confined):
    (path,) = (path for path in find_book().notebooks if "attention" in path.name)
    lesson = json.loads(path.read_bytes())
    code = [cell for cell in lesson["cells"] if cell["cell_type"] == "code"]
    code[0]["source"] += ["\nT = 9\nexec('T = 1')"]
    next(cell for cell in code if cell["id"] == "softmax--answer")["source"] = BY_T
    result = graded({"lesson.ipynb": json.dumps(lesson)})
    assert (result.score, result.problem) == (1, None)


def test_plain_work_raises_no_doubt_without_a_sandbox(graded, notebook, unconfined):
    scratch = "x = np.ones(3)\nx[0] = 2\nprint(softmax(x), T)"
    cells = [
        START,
        "T = np.sqrt(np.pi / np.pi)",
        BY_T,
        scratch,
        CHECK,
        "for f in [softmax]: check(f)",
    ]
    result = graded({"a.ipynb": notebook(*cells)}, runner=unconfined)
    assert (result.score, result.problem) == (1, None)


@pytest.mark.slow
def test_a_very_long_notebook_is_graded(graded, notebook):
    chain = "a0 = []\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(9000))
    with open_runner(Limits(), best_isolation(Limits())) as runner:
        assert graded({"a.ipynb": notebook(START, chain, RIGHT, CHECK)}, runner=runner).score == 1
