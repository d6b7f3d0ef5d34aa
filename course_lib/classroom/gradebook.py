"""Fills scores into a copy of the gradebook that Canvas or Moodle exported."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course_lib._errors import CourseError
from course_lib._text import LEGACY, decode
from course_lib.classroom.notices import Notice
from course_lib.classroom.pages import Row
from course_lib.submissions.files import Unreadable, read_bytes

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_CANVAS_PEOPLE = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID")
_CANVAS_OTHER = ("Integration ID", "Root Account", "Section")


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if risky and cell != "-" and not _NUMBER.fullmatch(cell) else cell


@dataclass
class Gradebook:
    platform: str
    table: list[list[str]]
    delimiter: str
    students: list[list[str]]
    """The rows of `table` that are people."""
    id_column: int
    name_columns: Sequence[int]
    """Names, logins and addresses: what a submission without a platform's id may be called."""
    grade_column: int
    out_of: str
    comment_column: int | None = None
    notices: Sequence[Notice] = ()

    def fill(self, rows: Sequence[Row], max_score: float) -> list[str]:
        """Enter the scores, scaled to the column's maximum. Returns a line for each loose end."""
        by_id = {self._id(student): student for student in self.students}
        names = [
            {student[c].strip().casefold() for c in self.name_columns} for student in self.students
        ]
        counts = Counter(name for known in names for name in known)
        by_name = {n: s for known, s in zip(names, self.students) for n in known if counts[n] == 1}
        matches = [
            by_id.get(row.id)
            if row.platform == self.platform
            else by_name.get(row.student.casefold())
            for row in rows
        ]
        claims = Counter(id(student) for student in matches)
        loose = []
        for row, student in zip(rows, matches):
            if student is None:
                loose.append(f"Not in the gradebook: {row.student}")
            elif claims[id(student)] > 1:
                loose.append(
                    f"Shares a gradebook row with another submission, left as it was: {row.student}"
                )
            elif row.score is None:
                loose.append(f"Unreadable, left as it was: {row.student}")
            else:
                student[self.grade_column] = self._scaled(row.score, max_score)
                if self.comment_column is not None and not student[self.comment_column].strip():
                    student[self.comment_column] = as_text(html.escape(row.summary))
        absent = (student for student in self.students if id(student) not in claims)
        return loose + [f"No submission, left as it was: {self._describe(s)}" for s in absent]

    def write(self, path: Path) -> None:
        for student in self.students:
            for column in self.name_columns:
                student[column] = as_text(student[column])
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=self.delimiter).writerows(self.table)

    def _id(self, student: list[str]) -> str:
        return re.sub(r"^\D*|[.,]0*$", "", student[self.id_column].strip())

    def _describe(self, student: list[str]) -> str:
        return f"{student[self.name_columns[0]] if self.name_columns else ''} ({self._id(student)})"

    def _scaled(self, score: float, max_score: float) -> str:
        out_of = float(self.out_of.replace(",", "."))
        text = f"{score * out_of / max_score if out_of and max_score else score:.2f}"
        return text.replace(".", ",") if "," in self.out_of else text


def read_gradebook(
    path: Path, column: str | None, title: str, max_score: float, legacy: Sequence[str] = LEGACY
) -> Gradebook:
    """Read an export, and settle which column the scores go in.

    `legacy` are the encodings that it may be in, if it is not Unicode.
    """
    if not path.exists():
        raise CourseError(
            f"{path} does not exist. Give the CSV file that Canvas or Moodle exported."
        )
    try:
        reading = decode(read_bytes(path), legacy=legacy)
    except Unreadable as error:
        raise CourseError(f"{path} could not be read: {error}") from None
    except UnicodeError:
        raise CourseError(
            f"{path} is not text, or does not fit the encoding that was tried. Export it again as "
            "CSV in UTF-8, or give its encoding with --encoding NAME."
        ) from None
    notices = [] if reading.is_unicode else [Notice("file", path.name, reading.encoding)]
    try:
        book = _gradebook(path, reading.text, column, title, max_score)
    except CourseError as error:  # a wrong reading may be why a column was not found
        raise CourseError("\n".join([str(error), *(n.message for n in notices)])) from None
    book.notices = notices
    return book


def _gradebook(
    path: Path, text: str, column: str | None, title: str, max_score: float
) -> Gradebook:
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        numbered = [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
    except csv.Error:
        numbered = []
    table = [row for _, row in numbered]
    header = [cell.strip() for cell in table[0]] if len(table) > 1 else []
    is_canvas = "ID" in header and any(row[0].strip() == "Points Possible" for row in table[1:4])
    is_moodle = header and all(re.fullmatch(r"\D+\d+\s*", row[0]) for row in table[1:])
    if not (is_canvas or is_moodle):
        raise CourseError(
            f"{path} is neither Canvas's gradebook (with an ID column and a Points "
            "Possible row) nor "
            "Moodle's grading worksheet (with an Identifier column first). Export it again as CSV."
        )
    for line, row in numbered:
        if any(row[len(header) :]):
            raise CourseError(
                f"{path}, line {line}, has more cells than the header. Export it again."
            )
        row += [""] * (len(header) - len(row))
    if is_canvas:
        return _canvas(table, header, delimiter, column, title, max_score)
    return _moodle(table, header, delimiter, column)


def _canvas(
    table: list[list[str]],
    header: list[str],
    delimiter: str,
    column: str | None,
    title: str,
    max_score: float,
) -> Gradebook:
    possible = next(row for row in table if row[0].strip() == "Points Possible")
    students = [row for row in table[1:] if row[header.index("ID")].strip()]
    marked = {
        i: m[1] for i, name in enumerate(header) if (m := re.fullmatch(r"(.*) \(\d+\)", name))
    }
    wanted = (column or title).strip()
    named = [
        i
        for i, name in marked.items()
        if wanted.casefold() in (name.casefold(), header[i].casefold())
    ]
    blank = [i for i in marked if not any(student[i].strip() for student in students)]
    if not named and column is None and len(marked) == 1:
        named = blank
    if len(named) > 1 or (not named and column is None and marked):
        choices = ", ".join(repr(header[i]) for i in named or marked)
        raise CourseError(f"Say which column to fill with --column: {choices}, or a new name.")
    if named:
        (at,) = named
    else:  # Canvas offers to make a new assignment for a column that it does not know
        at = max(i for i, name in enumerate(header) if name in _CANVAS_PEOPLE + _CANVAS_OTHER) + 1
        for row in table:
            row.insert(at, as_text(wanted) if row is table[0] else "")
    possible[at] = possible[at].strip() or f"{max_score:g}"
    if not _NUMBER.fullmatch(possible[at]):
        raise CourseError(
            f"Points Possible for {table[0][at]!r} is {possible[at]!r}. Make it a plain number."
        )
    people = [i for i, name in enumerate(header) if name in _CANVAS_PEOPLE]
    return Gradebook(
        "canvas", table, delimiter, students, header.index("ID"), people, at, possible[at]
    )


def _moodle(
    table: list[list[str]], header: list[str], delimiter: str, column: str | None
) -> Gradebook:
    """The names may be translated, so the grade is found as the column before the maximum grade."""
    students = table[1:]

    def is_maximum(i: int) -> bool:
        values = {student[i].strip() for student in students}
        return len(values) == 1 and bool(_NUMBER.fullmatch(values.pop()))

    def is_grade(i: int) -> bool:
        return all(_NUMBER.fullmatch(student[i].strip() or "0") for student in students)

    if column is not None and column not in header:
        raise CourseError(f"The worksheet has no column {column!r}. It has: {', '.join(header)}.")
    name = column or "Grade"
    places = [header.index(name)] if name in header else range(1, len(header))
    found = [i for i in places if i + 1 < len(header) and is_grade(i) and is_maximum(i + 1)]
    if not found:
        raise CourseError(
            "The worksheet has no grade column followed by a numeric maximum grade. "
            "Set the assignment's grade type to points in Moodle, and download the worksheet again."
        )
    at = found[-1]  # if everyone already has one same grade, that column looks like a maximum too
    comments = header.index("Feedback comments") if "Feedback comments" in header else None
    return Gradebook(
        "moodle",
        table,
        delimiter,
        students,
        0,
        range(1, at),
        at,
        students[0][at + 1].strip(),
        comments,
    )
