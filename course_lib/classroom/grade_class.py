"""`course grade-class`, from the download to the results folder."""

import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

from course_lib._text import LEGACY, printable
from course_lib.classroom import results
from course_lib.classroom.archives import ZIP_LEGACY
from course_lib.classroom.assignment import Assignment
from course_lib.classroom.batch import Plan, mark_all
from course_lib.classroom.folder import replacing
from course_lib.classroom.gradebook import read_gradebook
from course_lib.classroom.intake import Download
from course_lib.classroom.progress import progress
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
    encoding: str | None = None,
    zip_encoding: str | None = None,
) -> str:
    """Grade everyone and write the results. Returns a summary for the instructor.

    `encoding` is that of whatever is not Unicode. For names in zips, `zip_encoding` overrides it.
    """
    zip_encoding = zip_encoding or encoding
    legacy = (encoding,) if encoding else LEGACY
    zip_legacy = (zip_encoding,) if zip_encoding else ZIP_LEGACY
    max_score = sum(assignment.points.values())
    chosen = assignment.exercises()  # whatever is wrong with the set-up should show before the wait
    book = gradebook and read_gradebook(gradebook, column, assignment.title, max_score, legacy)
    own = [*(out / name for name in results.OURS), *filter(None, [assignment.private, gradebook])]
    download = Download(path, zip_legacy)
    submissions = download.submissions(leave_out=[out, *own])
    notices = [notice.message for notice in (*download.notices, *(book.notices if book else ()))]
    isolation = best_isolation(limits, [path, *own])
    if not isolation.sandbox:
        print(NO_SANDBOX, file=sys.stderr)
    plan = Plan(path, assignment, limits, isolation, legacy, zip_legacy)
    with (
        replacing(out, gradebook, tell=notices.append) as draft,
        contextlib.closing(mark_all(plan, submissions, workers)) as marks,
        progress(marks, len(submissions)) as shown,
    ):
        rows = results.write_results(draft, assignment, chosen, submissions, shown, notices)
        loose = book.fill(rows, max_score) if book else []
        if book:
            book.write(draft / results.GRADEBOOK)
            (draft / results.UNMATCHED).write_text(
                "".join(f"{x}\n" for x in loose), encoding="utf-8"
            )
    graded = sum(row.score is not None for row in rows)
    lines = [f"Graded {graded} of {len(rows)} submissions."]
    problems = [f"{row.student}: {row.remark}" for row in rows if row.problem]
    lines += _listed(problems, out / results.CSV)
    theirs = [f"{row.student}: {notice}" for row in rows for notice in row.notices]
    lines += [*_listed(theirs, out / results.PAGE), *notices]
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
