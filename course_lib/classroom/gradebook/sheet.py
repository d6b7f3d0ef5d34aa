"""Finds the table in an export, as the platform wrote it or as a spreadsheet saved it again."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from course_lib._errors import CourseError
from course_lib._text import Reading, decode
from course_lib.classroom.names import folded
from course_lib.submissions.files import MOST_BYTES, Unreadable, read_bytes

_MOST_TITLE_ROWS = 50
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATOR = re.compile(r'\s*"?sep=(.)"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)


@dataclass
class Table:
    path: Path
    delimiter: str
    header: list[str]
    rows: dict[int, list[str]]
    """By line number. Each is as long as the header."""
    remarks: list[str] = field(default_factory=list)

    def column(self, name: str) -> int | None:
        return next((i for i, c in enumerate(self.header) if folded(c) == folded(name)), None)

    def leave_out(self, line: int) -> None:
        start = " ".join(" ".join(self.rows.pop(line)).split())[:40]
        self.remarks.append(
            f"{self.path.name}, line {line} ({start}), is not a student's row, and is left out of "
            "the copy. If it is a student's, export the gradebook again."
        )


def read_text(path: Path, legacy: Sequence[str]) -> Reading:
    if not path.is_file():
        raise CourseError(
            f"{path} does not exist, or is not a file. "
            "Give the CSV file that Canvas or Moodle exported."
        )
    try:
        content = read_bytes(path)
        if content.startswith(_WORKBOOKS):
            raise CourseError(
                f"{path} is a workbook or a zip, and the gradebook must be CSV. Export it again as "
                'CSV, or open it in your spreadsheet and save it as "CSV UTF-8".'
            )
        return decode(content, legacy=legacy)
    except Unreadable as error:
        raise CourseError(f"{path} could not be read: {error}") from None
    except UnicodeError:
        raise CourseError(
            f"{path} is not text, or does not fit the encoding that was tried. Export it again as "
            "CSV in UTF-8, or give its encoding with --encoding NAME."
        ) from None


def find_table(
    path: Path, text: str, is_header: Callable[[list[str], list[str]], bool]
) -> Table | None:
    """`is_header` is asked about a row, and is also shown the next that is not empty."""
    text = text.lstrip("\ufeff").rstrip("\x1a\0")
    stated = _SEPARATOR.match(text)
    for delimiter in dict.fromkeys([*(stated[1] if stated else ""), *",;\t|"]):
        rows = _rows(text, delimiter)
        for at in range(min(len(rows) - 1, _MOST_TITLE_ROWS)):
            if is_header(rows[at][1], rows[at + 1][1]):
                return _table(path, delimiter, rows[at][1], rows[at + 1 :])
    return None


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    limit = csv.field_size_limit(MOST_BYTES)  # Moodle puts a whole online text in one cell
    try:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        return [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
    except (csv.Error, ValueError):
        return []
    finally:
        csv.field_size_limit(limit)


def _table(
    path: Path, delimiter: str, header: list[str], rows: list[tuple[int, list[str]]]
) -> Table:
    names, kept = [cell.strip() for cell in header], {}
    for line, row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise CourseError(
                f"{path}, line {line}, has more cells than the header. Export it again."
            )
        if row != header:
            kept[line] = (row + [""] * len(header))[: len(header)]
    return Table(path, delimiter, names, kept)
