"""Builds notebooks from learners' habits, and compares their grades with a run in real IPython.

Run from the checkout: python benchmarks/habits.py [COUNT] [--first SEED] [--no-sandbox]
Each notebook's `softmax` is right exactly when a number that it reads is 1. The habits are ways to
keep that number, to change it, to define the answer and to check it, with noise in between.
"""

import argparse
import json
import multiprocessing
import os
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from unittest import mock

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_lib import _checking, exercises
from course_lib.classroom.assignment import choose
from course_lib.classroom.grade import Grade, grade
from course_lib.classroom.sample import notebook
from course_lib.grading.judge import judge
from course_lib.sandbox.isolation import Isolation
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation, open_runner

NAMES = "softmax,attention"
# How the number is set up, how it is read, and the ways to make it $V.
NUMBERS: list[tuple[str, str, list[str]]] = [
    (
        "T = $V\ndef set_t(value):\n    global T\n    T = value",
        "T",
        [
            *("T = $V", "T, other = $V, 0", "T: float = $V", "T *= 0\nT += $V", "set_t($V)"),
            *("for T in [7, $V]:\n    pass", "if __name__ == '__main__':\n    T = $V"),
            *("%time T = $V", "%%capture\nT = $V", "globals()['T'] = $V", "exec('T = $V')"),
            *("del T\nT = $V", "if len('a') > 5:\n    T = $V", "[T := v for v in (7, $V)]"),
            *("try:\n    T = $V\nfinally:\n    pass", "%%timeit -n 1 -r 1\nT = $V"),
            *("T = $V / 0", "1 / 0\nT = 7", "T = 7\nprint 'a'", "print(set_t($V))"),
        ],
    ),
    (
        "def t():\n    return $V",
        "t()",
        [
            *("def t():\n    return $V", "t = lambda: $V", "def t(tokens):\n    return tokens"),
            *("def newer():\n    return $V\nt = newer", "t = functools.partial(float, $V)"),
        ],
    ),
    (
        "table = {'t': $V}\nsame = table\ndef put(d, v):\n    d['t'] = v",
        "table['t']",
        [
            *("table['t'] = $V", "table.update(t=$V)", "same['t'] = $V", "put(table, $V)"),
            *("table = dict(t=$V)", "_ = table.update(t=$V)", "[put(d, $V) for d in [same]]"),
        ],
    ),
    (
        "from dataclasses import dataclass\n@dataclass\nclass Settings:\n    t: float = $V\n"
        "    def set(self, t):\n        self.t = t\nsettings = Settings()",
        "settings.t",
        [
            *("settings.t = $V", "settings = Settings($V)", "settings.set($V)"),
            *("setattr(settings, 't', $V)", "other = Settings($V)", "Settings.t = $V"),
        ],
    ),
    (
        "w = np.full(2, $V, float)\nview = w[:1]",
        "w[0]",
        ["w[:] = $V", "w.fill($V)", "view[0] = $V", "np.copyto(w, $V)", "w = w * 0 + $V"],
    ),
    (
        "T = $V\n@functools.cache\ndef t():\n    return T",
        "t()",
        ["T = $V", "t()\nT = $V", "T = $V\nt.cache_clear()"],
    ),
    (
        "def make(v):\n    return lambda: v\nT = $V\nt = make(T)",
        "t()",
        ["T = $V", "t = make($V)", "T = $V\nt = make(T)"],
    ),
    ("T = $V\ndef t(v=T):\n    return v", "t()", ["T = $V", "T = $V\ndef t(v=T):\n    return v"]),
    ("def t():\n    return t.v\nt.v = $V", "t()", ["t.v = $V", "u = t\nu.v = $V"]),
    (
        "%%writefile mine.py\nT = $V\n---\nimport mine",
        "mine.T",
        [
            *("mine.T = $V", "%%writefile mine.py\nT = $V\n---\nimport mine"),
            "%%writefile -a mine.py\nT = $V\n---\nimport importlib\nimportlib.reload(mine)",
        ],
    ),
]
_BODY = (
    "(x, axis=-1):\n    $FIRST\n    e = np.exp((x - x.max(axis, keepdims=True)) / $T)\n"
    "    return e / e.sum(axis, keepdims=True)"
)
FIRST_LINES = ["pass", "pass", "display(x.shape)", "print(x)", "global calls; calls += 1"]
ANSWERS = [
    *[f"def softmax{_BODY}"] * 3,
    f"def mine_first{_BODY}\nsoftmax = mine_first",
    f"def general{_BODY}\n---\nsoftmax = functools.partial(general)",
    f"def general{_BODY}\nsoftmax = lambda x, axis=-1: general(x, axis)",
    f"def logged(f):\n    return lambda *a: f(*a)\n---\n@logged\ndef softmax{_BODY}",
    f"def general{_BODY}\nclass Layer:\n    def __call__(self, *a):\n        return general(*a)\n"
    "softmax = Layer()",
    f"def softmax(x, axis=-1):\n    return x\n---\ncheck(softmax)\n---\ndef softmax{_BODY}",
]
ATTENTION = """\
def attention(q, k, v, mask=None):
    scores = q @ np.swapaxes(k, -1, -2) / np.sqrt(q.shape[-1])
    return softmax(scores if mask is None else np.where(mask, scores, -np.inf)) @ v"""
CHECKS = [
    *["check($F)"] * 4,
    *("print(check($F))", "result = check($F)\nresult.passed", "%time check($F)"),
    *("display(check($F))", "for f in [$F]:\n    print(check(f).feedback)", "check(answer=$F)"),
    *("import course_lib\ncourse_lib.check($F)", "from course_lib import check as c\nc($F)"),
    "def test_$F():\n    return check($F)\n---\ntest_$F()",
    "if __name__ == '__main__':\n    print(check($F))",
]
NOISE = [
    *("x = np.arange(3.0)", "softmax(np.ones(3))", "undefined_name", "e = 5", "%pwd", "def (:"),
    *("import nothing_of_the_kind", "import math\nmath.e", "axis = 0", "np.seterr(all='ignore')"),
    *("# check(softmax)", "if False:\n    check(softmax)", "np.random.seed(0)", "input()"),
    *(
        "from math import *",
        "def unused():\n    global T\n    T = 7",
        "%%writefile notes.txt\nT = 7",
    ),
]


def cells_for(seed: int) -> list[str]:
    rng = random.Random(seed)
    set_up, read, changes = rng.choice(NUMBERS)

    def valued(text: str) -> str:
        return text.replace("$V", rng.choice(["1", "1", "2"]))

    def meanwhile() -> list[str]:
        return [valued(rng.choice(rng.choice([changes, NOISE]))) for _ in range(rng.randrange(3))]

    answer = rng.choice(ANSWERS).replace("$T", read).replace("$FIRST", rng.choice(FIRST_LINES))
    parts = ["import functools\nimport numpy as np\nfrom course_lib import check", valued(set_up)]
    parts += ["def reset():\n    global calls\n    calls = 0\nreset()"] * ("calls" in answer)
    parts += [*meanwhile(), answer, ATTENTION]
    for name in ["softmax", "attention"] + ["softmax"] * rng.randrange(2):
        parts += [*meanwhile(), rng.choice(CHECKS).replace("$F", name)]
    return "\n---\n".join([*parts, *meanwhile()]).split("\n---\n")


def told_by_check(cells: Sequence[str]) -> dict[str, bool]:
    """What each exercise's last check says. It takes over the process."""
    told = {}

    def noting(*args: Any) -> Any:
        result = judge(*args)
        told[result.name] = result.passed
        return result

    with tempfile.TemporaryDirectory() as folder, mock.patch.object(_checking, "judge", noting):
        os.chdir(folder)
        os.environ["IPYTHONDIR"] = folder
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
        shell.run_cell(
            "import sys; sys.path.insert(0, ''); sys.dont_write_bytecode = True; del sys"
        )
        shell.run_line_magic("xmode", "Minimal")
        for cell in cells:
            shell.run_cell(cell)
    return told


def compared(seeds: Sequence[int], sandbox: bool) -> Iterator[tuple[int, dict[str, bool], Grade]]:
    chosen, limits = choose(only=NAMES).exercises(), Limits()
    notebooks = [cells_for(seed) for seed in seeds]
    with (
        multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool,
        open_runner(limits, best_isolation(limits) if sandbox else Isolation()) as runner,
    ):
        runs = pool.map(told_by_check, notebooks, chunksize=1)
        pool.terminate()  # or a spare worker would hold the runner's sockets
        for seed, cells, told in zip(seeds, notebooks, runs):
            files = [("work.ipynb", notebook(cells).__bytes__)]
            yield seed, told, grade("", files, chosen, exercises.by_name(), runner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", nargs="?", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--no-sandbox", action="store_true")
    args = parser.parse_args()
    tally = Counter[str]()
    seeds = range(args.first, args.first + args.count)
    for seed, told, graded in compared(seeds, not args.no_sandbox):
        for exercise, result in graded.results:
            agrees, flagged = result.passed == told[exercise.name], exercise.name in graded.doubtful
            tally["passed by check" if told[exercise.name] else "failed by check"] += 1
            tally[f"{'agree' if agrees else 'differ'}{', flagged' if flagged else ''}"] += 1
            if not agrees and not (flagged and args.no_sandbox):
                print(f"Seed {seed}, {exercise.name}: {result.status}, flagged: {flagged}")
    print(json.dumps(dict(sorted(tally.items())), indent=1))


if __name__ == "__main__":
    main()
