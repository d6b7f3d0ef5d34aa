"""`course grade-class`, from the download to the results folder."""

import contextlib
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from course_lib._text import printable
from course_lib.classroom import results
from course_lib.classroom.assignment import Assignment
from course_lib.classroom.batch import Marked, Plan, mark_all
from course_lib.classroom.gradebook import read_gradebook
from course_lib.classroom.intake import Download
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.runner import best_isolation

NO_SANDBOX = (
    "There is no sandbox here, so students' code runs with your rights: it can read your files "
    "and use the network. To isolate it, grade on Linux with bubblewrap installed and working."
)
_MOST_LISTED = 20


def grade_class(
    path: Path,
    assignment: Assignment,
    out: Path,
    *,
    limits: Limits,
    workers: int,
    gradebook: Path | None = None,
    column: str | None = None,
) -> str:
    """Grade everyone and write the results. Returns a summary for the instructor."""
    max_score = sum(assignment.points.values())
    assignment.exercises()  # whatever is wrong with the set-up should show before the wait
    book = gradebook and read_gradebook(gradebook, column, assignment.title, max_score)
    own = [*(out / name for name in results.OURS), *filter(None, [assignment.private, gradebook])]
    submissions = Download(path).submissions(leave_out=[out, *own])
    isolation = best_isolation(limits, [path, *own])
    if not isolation.sandbox:
        print(NO_SANDBOX, file=sys.stderr)
    plan = Plan(path, assignment, limits, isolation)
    with (
        results.replacing(out) as draft,
        contextlib.closing(mark_all(plan, submissions, workers)) as marks,
    ):
        rows = results.write_results(
            draft, assignment, submissions, _shown(marks, len(submissions))
        )
        loose = book.fill(rows, max_score) if book else []
        if book:
            book.write(draft / results.GRADEBOOK)
            (draft / results.UNMATCHED).write_text(
                "".join(f"{x}\n" for x in loose), encoding="utf-8"
            )
    graded = sum(row.score is not None for row in rows)
    lines = [f"Graded {graded} of {len(rows)} submissions."]
    problems = [f"{row.student}: {row.remark}" for row in rows if row.remark not in ("", "Late.")]
    lines += _listed(problems, out / results.CSV)
    if book:
        filled = book.table[0][book.grade_column]
        lines.append(
            f"Import {out / results.GRADEBOOK}: it fills {filled!r}, out of {book.out_of}."
        )
        lines += _listed(loose, out / results.UNMATCHED)
    return printable("\n".join([*lines, f"Open {(out / results.PAGE).resolve().as_uri()}"]))


def _listed(lines: Sequence[str], whole: Path) -> list[str]:
    more = (
        [f"and {len(lines) - _MOST_LISTED} more, in {whole}"] if len(lines) > _MOST_LISTED else []
    )
    return [f"  {line}" for line in [*lines[:_MOST_LISTED], *more]]


def _shown(marks: Iterator[Marked], total: int) -> Iterator[Marked]:
    """A progress bar: redrawn in place on a terminal, and a line every few seconds in a log."""
    live = sys.stderr.isatty()
    drawn = -float("inf") if live else time.monotonic()
    for done, marked in enumerate(marks, 1):
        if done == total or time.monotonic() - drawn > (0.1 if live else 5):
            drawn, end = time.monotonic(), "\r" if live and done < total else "\n"
            print(
                f"[{'#' * (30 * done // total):.<30}] {done}/{total}",
                end=end,
                file=sys.stderr,
                flush=True,
            )
        yield marked
