"""Read a table from a file as people save it: bytes, then rows, then a layout, then columns."""

import gc
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from course_lib.data._columns import build_frame
from course_lib.data._delimited import split_text
from course_lib.data._layout import find_table
from course_lib.data._messages import TableError, counted
from course_lib.data._options import Options
from course_lib.data._source import read_bytes, read_text
from course_lib.data._workbook import split_workbook


def read_table(
    path: str | os.PathLike[str],
    *,
    delimiter: str | None = None,
    header: bool | Literal["auto"] = "auto",
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip: Iterable[int] | None = None,
    missing: Iterable[str | float] = (),
    text: Iterable[str] = (),
    quotes: bool | None = None,
) -> pd.DataFrame:
    """Read delimited text or an ``.xlsx`` workbook, and print what was found.

    Start with the path alone. If the file can be read in more than one way, the error names the
    line and the argument that settles it. Titles, comments and totals are left out, and the
    printed line says so. Columns become numbers, booleans or text; dates stay text.

    :param path: The file. It may be up to 50 MB, and a workbook up to 50 MB when unpacked.
    :param delimiter: The character between fields. ``" "`` means any run of spaces and tabs.
    :param header: Whether the table's first row holds the column names. Columns without names
        are called ``column_1``, ``column_2`` and so on.
    :param decimal: The decimal mark. The other mark then separates thousands.
    :param encoding: A text file's encoding, such as ``"gbk"``.
    :param sheet: The name of the sheet to read from a workbook.
    :param skip: Lines to leave out, counted from 1 as in an editor. ``[]`` keeps a row that could
        be either data or a total, a comment or a footnote.
    :param missing: More values that mark a gap, such as ``["unknown", -999]``.
    :param text: Names of columns to keep as text, as they are written.
    :param quotes: Whether quotation marks enclose values. ``False`` keeps them all as written.
    :raises TableError: If the file is absent, too large, ragged, ambiguous or not a table.
    """
    if not isinstance(path, str | os.PathLike):
        raise TableError(f"read_table needs a file's path, not a {type(path).__name__}.")
    options = Options(delimiter, header, decimal, encoding, sheet, skip, missing, text, quotes)
    file, collecting = Path(os.path.expanduser(path)), gc.isenabled()
    gc.disable()  # rows form no cycles, and searching a million of them for some takes seconds
    try:
        table, report = _read(file, options)
    except TableError as error:
        raise TableError(f"{file.name or file}: {error}") from None
    finally:
        if collecting:
            gc.enable()
    terminal = getattr(sys.stdout, "encoding", None) or "utf-8"  # it may lack the file's letters
    print(report.encode(terminal, "replace").decode(terminal))
    return table


def _read(file: Path, options: Options) -> tuple[pd.DataFrame, str]:
    """The table, and what to tell the user about it."""
    data, advice = read_bytes(file), ""
    notes: list[str] = []
    source: str | None
    if data.startswith(b"PK\x03\x04"):
        rows, source = split_workbook(data, options, notes), "workbook"
    else:
        reading = read_text(data, options.encoding)
        if not reading.is_unicode or reading.encoding.startswith(("utf-16", "utf-32")):
            notes.append(reading.name)
        if not reading.is_unicode:
            advice = (
                f"\nThe file was read as {reading.name}, not Unicode. If its letters look wrong, "
                "name another encoding, as in encoding='cp1252', 'cp1250', 'gbk' or 'big5'."
            )
        rows, source = split_text(reading.text, options, notes)
    table = build_frame(*find_table(rows, options, notes), source, options, notes)
    height = counted(table.shape[0], "{n} row", "{n} rows")
    width = counted(table.shape[1], "{n} column", "{n} columns")
    return table, f"{file.name}: {height}, {width} ({'; '.join(notes)}){advice}"
