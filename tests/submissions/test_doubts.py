"""Which file counts, and work that is there but not seen: nothing uncertain passes in silence."""

import base64
import io
import json
import re
import zipfile

import pytest

from course_lib import _bundle as bundle
from course_lib import check, exercises, solution
from course_lib.book.sources import find_book
from course_lib.classroom.assignment import choose
from course_lib.classroom.handout import write_handout
from course_lib.classroom.sample import write_sample
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation, open_runner

START, CHECK = "import numpy as np\nfrom course_lib import check", "check(softmax)"
RIGHT, STUB = solution("softmax").source, exercises.find("softmax").stub
WRONG = "def softmax(x, axis=-1):\n    return x"
BY_NORM = "from helpers import norm\ndef softmax(x, axis=-1):\n    return norm(x, axis)"
NORM = "import numpy as np\n" + RIGHT.replace("def softmax", "def norm")


def edited(text, at, **changes):
    content = json.loads(text)
    content["cells"][at].update(changes)
    return json.dumps(content)


@pytest.mark.parametrize(
    ("meant", "other"),
    [
        ("handout (1).ipynb", "handout.ipynb"),
        ("handout (10).ipynb", "handout (9).ipynb"),
        ("handout-1.ipynb", "handout.ipynb"),
        ("04_attention.ipynb", "04_attention_old.ipynb"),
        ("04_attention.ipynb", "04_attention-Copy1.ipynb"),
        ("04_attention.ipynb", "04_attention - Copy (2).ipynb"),
        ("hw.ipynb", "hwOLD.ipynb"),
        ("hw.ipynb", "old/hw.ipynb"),
        ("hw.ipynb", "hw backup 2026-02-10.ipynb"),
        ("hw.ipynb", "Untitled2.ipynb"),
        ("hw_v10.ipynb", "hw_v2.ipynb"),
        ("hw_final.ipynb", "hw_v2.ipynb"),
        ("hw_final2.ipynb", "hw_final.ipynb"),
        ("golden.ipynb", "draft.ipynb"),
    ],
)
def test_the_likelier_file_counts_and_a_rival_is_flagged(graded, notebook, meant, other):
    for mine, theirs, score in (RIGHT, WRONG, 1), (WRONG, RIGHT, 0), (RIGHT, RIGHT, 1):
        for order in 1, -1:
            files = [(meant, notebook(START, mine, CHECK)), (other, notebook(START, theirs))]
            result = graded(dict(files[::order]))
            assert result.score == score
            assert f"{meant} counts" in result.results[0][1].feedback
            assert other in result.problem if mine != theirs else result.problem is None


def test_an_untouched_copy_is_no_rival(graded, notebook):
    result = graded({"a_old.ipynb": notebook(RIGHT), "a.ipynb": notebook(START, STUB, CHECK)})
    assert (result.score, result.problem) == (1, None)


def test_a_notebook_and_the_script_that_it_imports_are_one_answer(graded, notebook):
    files = {
        "a.ipynb": notebook(START, "from mine import softmax", CHECK),
        "mine.py": START + "\n" + RIGHT,
    }
    ((_, result),) = graded(files).results
    assert result.passed and not result.notes


@pytest.mark.parametrize("name", ["helpers.py", "helpers-1.py", "helpers (2).py", "src/helpers.py"])
def test_a_script_is_imported_under_the_name_that_it_had(graded, notebook, name):
    for rest in [], [CHECK]:
        result = graded({"handout-1.ipynb": notebook(START, BY_NORM, *rest), name: NORM})
        assert (result.score, result.problem) == (1, None)


def test_another_version_of_an_imported_script_is_a_rival(graded, notebook):
    files = {"a.ipynb": notebook(START, BY_NORM, CHECK), "helpers-1.py": NORM}
    result = graded({**files, "helpers.py": "def norm(x, axis): return x"})
    assert result.score == 0 and "does with helpers-1.py" in result.problem
    assert graded({**files, "helpers.py": NORM + "\n# the same"}).problem is None


def test_a_backup_does_not_stand_in_for_a_garbled_answer_in_silence(graded, notebook):
    result = graded({"a.ipynb": notebook("def softmax(x)"), "a_old.ipynb": notebook(RIGHT)})
    assert result.score == 1 and "not with a.ipynb" in result.problem


def test_a_packages_own_files_are_no_rivals(graded, notebook):
    attention = "import numpy as np\nfrom .soft import softmax\n" + solution("attention").source
    files = {
        "a.ipynb": notebook(START, "from nn.attend import attention", "check(attention)"),
        "nn/soft.py": f"import numpy as np\n{RIGHT}",
        "nn/attend.py": attention,
    }
    result = graded(files, "attention")
    assert (result.score, result.problem) == (1, None)


def test_a_package_is_imported_and_its_empty_file_is_no_problem(graded, notebook):
    cells = [START, BY_NORM.replace("helpers", "mine.helpers"), CHECK]
    result = graded({"a.ipynb": notebook(*cells), "mine/helpers.py": NORM, "mine/__init__.py": ""})
    assert (result.score, result.problem) == (1, None)


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_an_answer_outside_a_code_cell_is_pointed_at(graded, notebook, kind):
    result = graded({"a.ipynb": edited(notebook(START, STUB, RIGHT), 2, cell_type=kind)})
    assert result.score == 0 and result.doubtful == {"softmax"}
    assert "a.ipynb, cell 3" in result.problem
    assert "a.ipynb, cell 3" in result.results[0][1].feedback


BODY = RIGHT.partition("\n")[2]
UNSEEN = {
    "below the raise": f"{STUB}\n{BODY}",
    "above the raise": "def softmax(x, axis=-1):\n    y = x\n    raise NotImplementedError",
    "outside its function": f"{STUB}\ne = np.exp(x)\nreturn e / e.sum()",
    "commented out": re.sub("(?m)^", "# ", RIGHT),
    "under a magic": f"%%markdown\n{RIGHT}",
    "in a class": "class Mine:\n" + re.sub("(?m)^", "    ", RIGHT),
    **{n: RIGHT.replace("softmax", n) for n in ("Softmax", "my_softmax", "softmax2", "sofmax")},
}


@pytest.mark.parametrize("source", UNSEEN.values(), ids=UNSEEN)
def test_work_that_never_runs_is_pointed_at(graded, notebook, source):
    result = graded({"a.ipynb": notebook(START, STUB, source, CHECK)})
    assert result.score == 0 and "a.ipynb, cell 3" in result.problem


@pytest.mark.parametrize("source", [STUB, WRONG, "def softmax(x)\n    return x"])
def test_a_plain_zero_is_not_in_doubt(graded, notebook, source):
    cells = [START, source, CHECK, "def log_softmax(x): return x", "import nothing_of_the_kind"]
    result = graded({"a.ipynb": notebook(*cells), "data.csv": "a,b", "notes.txt": "Sorry."})
    assert (result.score, result.problem, result.doubtful) == (0, None, frozenset())
    assert [notice.name for notice in result.notices] == ["notes.txt"]


def test_the_untouched_book_is_not_in_doubt(graded):
    result = graded({path.name: path.read_bytes() for path in find_book().notebooks}, None)
    assert (result.score, result.problem) == (0, None)


def test_a_damaged_notebook_puts_only_the_wanting_answers_in_doubt(graded, notebook):
    files = {"handout.ipynb": notebook(RIGHT)[:90], "utils.py": solution("rope").source}
    result = graded(files, "softmax,rope")
    assert "cut short" in result.problem and result.doubtful == {"softmax"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("answer.txt", RIGHT),
        ("answer.txt", RIGHT.encode("utf-16")),
        ("onlinetext.html", '<span class="k">def</span> <span class="nf">softmax</span>(x)'),
        ("work.pdf", b"%PDF-1.7"),
        ("work.rar", b"Rar!\x1a"),
    ],
)
def test_another_kind_of_file_that_may_hold_the_answer_is_named(graded, notebook, name, content):
    assert name in graded({"a.ipynb": notebook(STUB), name: content}).problem
    passing = graded({"a.ipynb": notebook(RIGHT), name: content})
    assert passing.problem is None and name in passing.notices[0].message


def test_a_notebook_is_read_whatever_it_is_called(graded, notebook):
    assert graded({"a.ipynb.txt": notebook(RIGHT), "utils.py": "x = 1"}).score == 1


def test_a_notebook_from_another_course_is_flagged(graded, notebook):
    result = graded({"a.ipynb": notebook("def quicksort(items): return sorted(items)")})
    assert "None of this assignment's exercises" in result.problem


THREADED = """\
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(2) as pool:
    T = sum(pool.map(float, [0, 1]))"""


def test_what_the_grader_lacks_is_not_held_against_an_answer(graded, notebook, confined):
    for needs in "from fast_maths import T", "T = np.load('t.npy')", "%store -r T", THREADED:
        cells = [START, needs, RIGHT.replace("np.exp(", "T * np.exp("), CHECK]
        assert graded({"a.ipynb": notebook(*cells)}).doubtful == {"softmax"}


def test_a_saved_pass_is_not_overruled_in_silence(graded, notebook, define):
    said = check(define(RIGHT, "softmax")).feedback
    output = {"output_type": "execute_result", "data": {"text/plain": [said]}}
    result = graded({"a.ipynb": edited(notebook(START, WRONG, CHECK), 2, outputs=[output])})
    assert result.score == 0 and "output saved in a.ipynb, cell 3" in result.problem


def handout(folder, answers, change=None, **choices):
    content = json.loads(write_handout(choose(**choices), folder).read_bytes())
    for cell in content["cells"]:
        cell["source"] = answers.get(cell["id"].removesuffix("--answer"), cell["source"])
        if change and cell["id"] == "setup":
            packed = re.search(r'b64decode\("(.*)"', cell["source"])[1]
            archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
            files = {name: change(archive.read(name)) for name in archive.namelist()}
            repacked = base64.b64encode(bundle.zipped(files)).decode()
            cell["source"] = cell["source"].replace(packed, repacked)
    return json.dumps(content)


@pytest.fixture(scope="module")
def patient():
    with open_runner(Limits(), best_isolation(Limits())) as runner:
        yield runner


def test_an_answer_that_passes_only_a_laxer_handout_is_flagged(graded, tmp_path, patient):
    def laxer(source):
        return source.replace(
            b"    return [\n        Case(small),", b"    return [Case(small)] or ["
        )

    unshifted = (
        "def softmax(x, axis=-1):\n    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)"
    )
    for number, (source, change) in enumerate(
        [(unshifted, laxer), (unshifted, None), (WRONG, laxer)]
    ):
        text = handout(tmp_path / str(number), {"softmax": source}, change, only="softmax")
        result = graded({"handout.ipynb": text}, runner=patient)
        assert result.score == 0
        assert "passes the handout's" in result.problem if number == 0 else not result.problem


def test_so_is_one_that_passes_only_a_private_exercises_examples(graded, tmp_path, patient):
    write_sample(tmp_path / "desk", students=7)
    choices = {"only": "unit_rows", "private": tmp_path / "desk" / "private.py"}
    in_place = (
        "def unit_rows(x):\n    y = x.copy()\n    y /= (x * x).sum(1)[:, None] ** 0.5\n    return y"
    )
    text = handout(tmp_path / "week", {"unit_rows": in_place}, **choices)
    result = graded({"handout.ipynb": text}, runner=patient, **choices)
    assert result.score == 0 and "passes the handout's" in result.problem


def test_another_assignments_handout_is_flagged(graded, tmp_path):
    text = handout(tmp_path, {"softmax": RIGHT}, only="softmax,rope")
    assert graded({"handout.ipynb": text}, "softmax").problem is None
    result = graded({"handout.ipynb": text}, "softmax,attention")
    assert "another assignment" in result.problem and result.doubtful == {"attention"}


@pytest.mark.parametrize("megabytes", [1, 17, 200])
def test_a_huge_result_is_called_that(graded, megabytes, patient):
    source = f"def softmax(x, axis=-1):\n    return np.ones({megabytes} * 2**17)"
    assert "far more data" in graded({"a.py": source}, runner=patient).results[0][1].feedback
