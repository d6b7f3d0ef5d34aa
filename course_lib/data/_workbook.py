"""From an .xlsx workbook to rows of text, which are then read as a text file's would be."""

import datetime
import io
import re
import warnings
import zipfile
from itertools import islice
from typing import Any

from course_lib.data._cells import Row, Stored, kind
from course_lib.data._messages import TableError, quote
from course_lib.data._options import Options
from course_lib.data._source import MAX_MB, SAVE_AS

MAX_CELLS = 10_000_000
_UNSAVED = re.compile(rb"(\bf>|<f [^<>]*/>)\s*(<(\w+:)?v ?/>|<v></v>|</(\w+:)?c>)")
_HIDDEN = re.compile(rb'<(\w+:)?(row|col) [^<>]*hidden="(1|true)"')


def split_workbook(data: bytes, options: Options, notes: list[str]) -> list[Row]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if "xl/workbook.xml" not in archive.namelist():
            raise TableError(f"this is a zip archive or a document, not a workbook. {SAVE_AS}")
        if (size := sum(part.file_size for part in archive.infolist()) / 1e6) > MAX_MB:
            raise TableError(
                f"unpacked, the file is {size:,.1f} MB, and the limit is {MAX_MB} MB. "
                "Save a part of it, or read it with pandas."
            )
        with warnings.catch_warnings(action="ignore"):  # openpyxl's remarks on styles
            sheets = _sheets(data, values=True)
            sheet = _choose(sheets, options.sheet)
            rows, xml = _rows(sheet, options), archive.read(sheet._worksheet_path)
            # XlsxWriter saves 0 as every result, and asks Excel to calculate on opening.
            stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
            zeros = stale and set(re.findall(rb"</f><v>([^<]*)", xml)) == {b"0"}
            if zeros or _UNSAVED.search(xml):
                formulas = _sheets(data, values=False)[sheets.index(sheet)]
                _check_formulas(sheet, formulas, zeros, options)
    except TableError:
        raise
    except Exception:  # damage surfaces as zip, zlib, XML, key, type and value errors
        raise TableError("the workbook is damaged. Open it in Excel and save it again.") from None
    title = quote(sheet.title)
    notes.append(f"sheet {title} of {len(sheets)}" if len(sheets) > 1 else f"sheet {title}")
    if _HIDDEN.search(xml):
        notes.append("hidden rows and columns included")
    return rows


def _sheets(data: bytes, *, values: bool) -> list[Any]:
    import openpyxl  # slow to import, and most tables are text

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs declare too few rows, which would cut the table
    return book.worksheets


def _choose(sheets: list[Any], name: str | None) -> Any:
    if name is not None:
        if named := [sheet for sheet in sheets if sheet.title == name]:
            return named[0]
        titles = quote(*(sheet.title for sheet in sheets), most=10)
        raise TableError(f"there is no sheet {name!r}. Set sheet to one of {titles}.")
    used = [s for s in sheets if any(value is not None for row in s.values for value in row)]
    used = [sheet for sheet in used if sheet.sheet_state == "visible"] or used or sheets[:1]
    used = [sheet for sheet in used if not _is_notes(sheet)] or used
    if len(used) > 1:
        raise TableError(
            f"several sheets hold data: {quote(*(sheet.title for sheet in used), most=10)}. "
            f"Choose one, as in sheet={used[0].title!r}."
        )
    return used[0]


def _is_notes(sheet: Any) -> bool:
    """A few lines of words, as on a cover sheet."""
    rows = [[kind(str(v)) for v in row if v is not None] for row in islice(sheet.values, 31)]
    return len(rows) <= 30 and all(row in ([], ["text"]) for row in rows)


def _rows(sheet: Any, options: Options) -> list[Row]:
    rows, width, used, visited = [], 0, 0, 0
    for line, values in enumerate(sheet.values, 1):
        cells = [_as_text(value, options.decimal) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if line not in (options.skip or ()):
            rows.append((line, cells))
            width, used = max(width, len(cells)), used + bool(cells)
        visited += len(values) or 1
        if max(visited, width * used) > MAX_CELLS:
            raise TableError(
                f"the sheet spans more than {MAX_CELLS:,} cells. Copy the table to a new workbook."
            )
    return [Row(line, cells and cells + [""] * (width - len(cells))) for line, cells in rows]


def _as_text(value: Any, decimal: str | None) -> str:
    if isinstance(value, float):
        return Stored(repr(value).replace(".", decimal or "."))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return "" if value is None else str(value).strip()


def _check_formulas(results: Any, formulas: Any, zeros: bool, options: Options) -> None:
    """A formula that was never calculated would otherwise pass for an empty cell, or for 0."""
    for result_row, formula_row in zip(results.rows, formulas.rows):
        for result, cell in zip(result_row, formula_row):
            unset = zeros or result.value is None and result.data_type == "n"
            if cell.data_type == "f" and unset and cell.row not in (options.skip or ()):
                raise TableError(
                    f"line {cell.row}: the formula in {cell.coordinate} has no saved result. "
                    "Open the workbook in Excel and save it, or pass "
                    f"{options.skipping(cell.row)} to leave the row out."
                )
