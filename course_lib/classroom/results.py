"""Writes the tables and the pages of a class's results."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from course_lib.classroom.assignment import Assignment
from course_lib.classroom.batch import Marked
from course_lib.classroom.grade import FORMAT
from course_lib.classroom.gradebook import as_text
from course_lib.classroom.intake import Submission
from course_lib.classroom.pages import Row, class_page, feedback_page
from course_lib.grading import Exercise
from course_lib.grading.cells import heading

CSV, JSON, PAGE, FEEDBACK = "grades.csv", "grades.json", "class.html", "feedback"
GRADEBOOK, UNMATCHED = "gradebook.csv", "unmatched.txt"
OURS = (CSV, JSON, PAGE, FEEDBACK, GRADEBOOK, UNMATCHED)


def write_results(
    folder: Path,
    assignment: Assignment,
    exercises: Sequence[Exercise],
    submissions: Sequence[Submission],
    marks: Iterable[Marked],
    notices: Sequence[str],
) -> list[Row]:
    """`notices` are those that concern no one student."""
    title, headings = assignment.title, [heading(exercise) for exercise in exercises]
    rows: list[Row] = []
    passes, mistakes = Counter(dict.fromkeys(assignment.points, 0)), Counter[tuple[str, str]]()
    taken: set[str] = set()
    with (
        (folder / CSV).open("w", encoding="utf-8-sig", newline="") as table,
        (folder / JSON).open("w", encoding="utf-8") as records,
    ):
        sheet = csv.writer(table)
        sheet.writerow(
            ["student", "id", "late", "score", "max_score", *assignment.points, "problem"]
        )
        records.write(f'{{"format": {FORMAT}, "notices": {json.dumps(notices)}, "submissions": [')
        for marked, submission in zip(marks, submissions):
            records.write(("," if rows else "") + "\n" + json.dumps(marked.record))
            sheet.writerow(_line(submission, marked))
            page = _page_name(submission, taken)
            feedback = feedback_page(title, headings, marked)
            (folder / FEEDBACK / page).write_text(feedback, encoding="utf-8")
            rows.append(_row(submission, marked, page))
            passes.update(e["name"] for e in marked.record["exercises"] if e["status"] == "passed")
            mistakes.update((v.name, mistake) for v in marked.verdicts for mistake in v.mistakes)
        records.write("\n]}\n")
    overview = class_page(title, rows, sum(assignment.points.values()), passes, mistakes, notices)
    (folder / PAGE).write_text(overview, encoding="utf-8")
    return rows


def _line(submission: Submission, marked: Marked) -> list[object]:
    """An unreadable submission gets blanks, not zeros."""
    record = marked.record
    score, *scores = (p["score"] if marked.readable else "" for p in [record, *record["exercises"]])
    who = [as_text(submission.student), submission.id, "late" if submission.late else ""]
    return [*who, score, record["max_score"], *scores, as_text(record["problem"] or "")]


def _row(submission: Submission, marked: Marked, page: str) -> Row:
    record = marked.record
    summary = "; ".join(f"{e['name']}: {e['status']}" for e in record["exercises"])
    score = record["score"] if marked.readable else None
    who = submission.student, submission.platform, submission.id
    return Row(*who, score, page, summary, submission.late, record["problem"], record["notices"])


def _page_name(submission: Submission, taken: set[str]) -> str:
    """Safe on every file system, and unique even where case is ignored."""
    wanted = f"{submission.prefix}feedback" if submission.prefix else submission.student
    stem = re.sub(r"[^\w ,'-]", "_", wanted).encode()[:200].decode(errors="ignore").strip()
    if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d|", stem):
        stem += "_"
    name, number = stem, 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return f"{name}.html"
