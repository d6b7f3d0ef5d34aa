"""Fills scores into a copy of the gradebook that Canvas or Moodle exported."""

from collections.abc import Sequence
from pathlib import Path

from course_lib._errors import CourseError
from course_lib._text import LEGACY, printable
from course_lib.classroom.gradebook import canvas, moodle, sheet
from course_lib.classroom.gradebook.book import Gradebook
from course_lib.classroom.notices import Notice


def read_gradebook(
    path: Path, column: str | None, title: str, max_score: float, legacy: Sequence[str] = LEGACY
) -> Gradebook:
    """Read an export, and settle which column the scores go in.

    `legacy` are the encodings that it may be in, if it is not Unicode.
    """
    reading = sheet.read_text(path, legacy)
    notices = [] if reading.is_unicode else [Notice("file", path.name, reading.encoding)]
    try:
        book = _gradebook(path, reading.text, column, title, max_score)
    except CourseError as error:  # a wrong reading may be why a column was not found
        said = "\n".join([str(error), *(notice.message for notice in notices)])
        raise CourseError(printable(said)) from None
    book.notices = notices
    return book


def _gradebook(
    path: Path, text: str, column: str | None, title: str, max_score: float
) -> Gradebook:
    if table := sheet.find_table(path, text, canvas.is_header):
        return canvas.gradebook(table, column, title, max_score)
    if table := sheet.find_table(path, text, moodle.is_header):
        return moodle.gradebook(table, column)
    raise CourseError(
        f"{path} is neither Canvas's gradebook (with an ID column and a Points Possible row) nor "
        "Moodle's grading worksheet (with an Identifier column). Export it again as CSV."
    )
