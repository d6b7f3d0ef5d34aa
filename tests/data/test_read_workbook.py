import datetime
import io
import re
import zipfile

import openpyxl
import pytest

from course_lib.data import TableError

ROWS = [["k", "v"], ["a", 1.234], ["b", 2]]
TABLE = {"k": ["a", "b"], "v": [1.234, 2]}


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_a_table_away_from_the_corner(read):
    rows = [["Results"], [], *([None, *row] for row in ROWS), [None, "Total", 3.234]]
    assert read(workbook(data=rows)) == TABLE


def test_the_decimal_mark_applies_only_to_numbers_stored_as_text(read):
    content = workbook(data=[["a", "b"], [1.234, "1,5"], [2.345, "2,5"]])
    assert read(content) == read(content, decimal=",") == {"a": [1.234, 2.345], "b": [1.5, 2.5]}


def test_dates_ids_and_errors(read):
    rows = [["day", "id", "v"], [datetime.date(2024, 1, 31), "007", "#DIV/0!"], [None, "8", 1]]
    expected = {"day": ["2024-01-31", None], "id": ["007", "8"], "v": [None, 1]}
    assert read(workbook(data=rows)) == expected


def test_a_cover_sheet_is_passed_over_but_two_tables_need_a_choice(read):
    assert read(workbook(cover=[["About this file"]], data=ROWS)) == TABLE
    content = workbook(old=[["x"], [1]], new=ROWS)
    with pytest.raises(TableError, match="'old', 'new'.*sheet="):
        read(content)
    with pytest.raises(TableError, match="no sheet 'newer'"):
        read(content, sheet="newer")
    assert read(content, sheet="new") == TABLE


def test_a_formula_without_a_result_is_not_a_gap(read):
    content = workbook(data=[*ROWS, ["c", "=B2*2"]])
    with pytest.raises(TableError, match=r"B4.*skip=\[4\]"):
        read(content)
    assert read(content, skip=[4]) == TABLE


def test_the_unpacked_size_is_limited(read):
    buffer = io.BytesIO(workbook(data=ROWS))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(51_000_000))
    with pytest.raises(TableError, match="unpacked, the file is 51.0 MB"):
        read(buffer.getvalue())


def edited(content, old, new):
    """The workbook as another program would have written its sheets."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, re.sub(old, new, part) if "worksheets" in name else part)
    return buffer.getvalue()


@pytest.mark.parametrize("formula", [b"<f>B2*2</f><v>0</v>", b'<f t="shared" si="0"/><v/>'])
def test_other_ways_to_leave_a_formula_uncalculated(read, formula):
    content = edited(workbook(data=[*ROWS, ["c", "=B2*2"]]), rb"<f>.*</f><v ?(/>|></v>)", formula)
    with pytest.raises(TableError, match="B4 has no saved result"):
        read(content)


def test_a_saved_result_is_read(read):
    content = edited(workbook(data=[*ROWS, ["c", "=B3*2"]]), rb"<v ?(/>|></v>)", b"<v>4</v>")
    assert read(content)["v"] == [1.234, 2, 4]


@pytest.mark.parametrize("cell", ["1.10", "1.200", "+4930123", "+49", "12E3", "2.50"])
def test_text_cells_keep_what_a_number_would_lose(read, cell, capsys):
    assert read(workbook(data=[["v"], [cell], ["7"]])) == {"v": [cell, "7"]}
    assert "'v' kept as text" in capsys.readouterr().out


def test_text_cells_become_numbers_if_nothing_is_lost_or_on_request(read):
    assert read(workbook(data=[["v"], ["1.25"], ["7"], [3.5]])) == {"v": [1.25, 7, 3.5]}
    assert read(workbook(data=[["v"], ["1.10"], ["7"]]), decimal=".") == {"v": [1.1, 7]}


def test_a_stored_point_is_never_a_thousands_separator(read):
    content = workbook(data=[["v"], [1.234], ["2,5"]])
    with pytest.raises(TableError, match="does not fit"):
        read(content)
    assert read(content, decimal=",") == {"v": [1.234, 2.5]}


def test_hidden_rows_are_read_and_reported(read, capsys):
    assert read(edited(workbook(data=ROWS), b'<row r="2"', b'<row r="2" hidden="1"')) == TABLE
    assert "hidden rows" in capsys.readouterr().out
