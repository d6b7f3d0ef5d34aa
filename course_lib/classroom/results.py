"""Writes the tables and the pages of a class's results."""

import csv
import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from course_lib._text import printable
from course_lib.classroom.assignment import Assignment
from course_lib.classroom.batch import Marked
from course_lib.classroom.feedback_files import PageNames, for_canvas
from course_lib.classroom.grade import FORMAT
from course_lib.classroom.gradebook.book import Gradebook
from course_lib.classroom.gradebook.cells import as_text
from course_lib.classroom.gradebook.marks import Outcome
from course_lib.classroom.intake import Submission
from course_lib.classroom.pages import Overview, Row, feedback_page
from course_lib.grading import Exercise
from course_lib.grading.cells import heading

CSV, JSON, PAGE, FEEDBACK = "grades.csv", "grades.json", "class.html", "feedback"
GRADEBOOK, UNMATCHED = "gradebook.csv", "unmatched.txt"
CHANGES, FOR_CANVAS = "changed-marks.csv", "canvas-feedback.zip"
OURS = (CSV, JSON, PAGE, FEEDBACK, GRADEBOOK, UNMATCHED, CHANGES, FOR_CANVAS)


def write_results(
    folder: Path,
    assignment: Assignment,
    exercises: Sequence[Exercise],
    submissions: Sequence[Submission],
    marks: Iterable[Marked],
    notices: Sequence[str],
) -> Overview:
    """Each student's results. `notices` are those that concern no one student."""
    title, headings = assignment.title, [heading(exercise) for exercise in exercises]
    passes = Counter(dict.fromkeys(assignment.points, 0))
    overview = Overview(title, [], sum(assignment.points.values()), passes, Counter(), notices)
    names = PageNames()
    on_canvas = any(submission.platform == "canvas" for submission in submissions)
    with (
        (folder / CSV).open("w", encoding="utf-8-sig", newline="") as table,
        (folder / JSON).open("w", encoding="utf-8") as records,
        zipfile.ZipFile(folder / FOR_CANVAS if on_canvas else io.BytesIO(), "w") as returned,
    ):
        sheet = csv.writer(table)
        sheet.writerow(
            ["student", "id", "late", "score", "max_score", *assignment.points, "problem"]
        )
        records.write(f'{{"format": {FORMAT}, "notices": {json.dumps(notices)}, "submissions": [')
        for marked, submission in zip(marks, submissions):
            records.write(("," if overview.rows else "") + "\n" + json.dumps(marked.record))
            sheet.writerow(_line(submission, marked))
            page = names.name_for(submission)
            feedback = feedback_page(title, headings, marked)
            (folder / FEEDBACK / page).write_text(feedback, encoding="utf-8")
            if submission.platform == "canvas" and (f := for_canvas(submission, marked, feedback)):
                returned.writestr(zipfile.ZipInfo(f[0]), f[1])
            overview.rows.append(row := _row(submission, marked, page))
            if row.is_settled:
                passes.update(verdict.name for verdict in marked.verdicts if verdict.passed)
            overview.mistakes.update((v.name, m) for v in marked.verdicts for m in v.mistakes)
        records.write("\n]}\n")
    return overview


def write_gradebook(folder: Path, book: Gradebook, outcome: Outcome, keep_marks: bool) -> None:
    book.write(folder / GRADEBOOK)
    loose = printable("".join(f"{line}\n" for line in outcome.loose))
    (folder / UNMATCHED).write_text(loose, encoding="utf-8")
    with (folder / CHANGES).open("w", encoding="utf-8-sig", newline="") as table:
        sheet = csv.writer(table)
        sheet.writerow(["student", "id", "old", "new", "in the gradebook"])
        for change in outcome.changes:
            cells = change.student, change.id, change.old, change.new
            sheet.writerow([*map(as_text, cells), "old" if keep_marks else "new"])


def _line(submission: Submission, marked: Marked) -> list[object]:
    """What could not be read, or failed for a doubtful reason, gets a blank and not a zero."""
    record = marked.record
    scores = [
        e["score"] if marked.readable and (e["status"] == "passed" or not e.get("doubtful")) else ""
        for e in record["exercises"]
    ]
    total = record["score"] if marked.readable and "" not in scores else ""
    who = [as_text(submission.student), submission.id, "late" if submission.late else ""]
    return [*who, total, record["max_score"], *scores, as_text(record["problem"] or "")]


def _row(submission: Submission, marked: Marked, page: str) -> Row:
    record = marked.record
    summary = "; ".join(f"{e['name']}: {e['status']}" for e in record["exercises"])
    score = record["score"] if marked.readable else None
    who = submission.student, submission.platform, submission.id
    return Row(*who, score, page, summary, submission.late, record["problem"], record["notices"])
