import pytest

from course_lib._errors import CourseError
from course_lib.classroom.gradebook import read_gradebook
from course_lib.classroom.pages import Row

CANVAS = """\
Student,ID,SIS Login ID,Section,Quiz (1),Week 4 (2),Current Score
,,,,Manual Posting,,
    Points Possible,,,,5.00,20.00,(read only)
"One, Student",11,s1,A,4.00,,80
=Two,12,s2,A,EX,7.00,
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in11;Student 1;Abgegeben;;50,00;-
Teilnehmer/in12;Student 2;Abgegeben;12,00;50,00;-
"""


@pytest.fixture
def filled(tmp_path, table):
    def fill(text, *rows, column=None, title="Week 4", encoding="utf-8"):
        (tmp_path / "in.csv").write_bytes(text.encode(encoding))
        book = read_gradebook(tmp_path / "in.csv", column, title, 4)
        loose = book.fill([Row(*row, "", "") for row in rows], 4)
        book.write(tmp_path / "out.csv")
        return table(tmp_path / "out.csv", delimiter=book.delimiter), loose

    return fill


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_assignments_column_changes(filled, encoding):
    rows, loose = filled(CANVAS, ("one_11", "canvas", "11", 3), encoding=encoding)
    assert [row["Week 4 (2)"] for row in rows] == ["", "20.00", "15.00", "7.00"]
    assert [row["Quiz (1)"] for row in rows] == ["Manual Posting", "5.00", "4.00", "EX"]
    assert rows[3]["Student"] == "'=Two"
    assert loose == ["No submission, left as it was: =Two (12)"]


def test_an_unclear_column_is_asked_about_and_a_new_one_can_be_named(filled):
    with pytest.raises(CourseError, match=r"--column: 'Quiz \(1\)', 'Week 4 \(2\)'"):
        filled(CANVAS, title="Other")
    rows, _ = filled(CANVAS, ("one_11", "canvas", "11", 3), column="Extra")
    assert [row["Extra"] for row in rows] == ["", "4", "3.00", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_translated_worksheet_is_understood(filled, encoding):
    rows, _ = filled(GERMAN, ("Student 1_11", "moodle", "11", 1), encoding=encoding)
    assert [row["Bewertung"] for row in rows] == ["12,50", "12,00"]
    assert rows[0]["Vollständiger Name"] == "Student 1"


def test_plain_names_match_logins_but_one_platforms_ids_never_match_anothers(filled):
    rows, loose = filled(CANVAS, ("S1", "", "", 4), ("Student 2_12", "moodle", "12", 4))
    assert [row["Week 4 (2)"] for row in rows[2:]] == ["20.00", "7.00"]
    assert loose[0] == "Not in the gradebook: Student 2_12"


def test_what_a_spreadsheet_did_to_the_numbers_is_understood_or_refused(filled):
    rows, _ = filled(CANVAS.replace(",11,", ",11.0,"), ("one_11", "canvas", "11", 3))
    assert rows[2]["Week 4 (2)"] == "15.00"
    with pytest.raises(CourseError, match="Points Possible for 'Week 4"):
        filled(CANVAS.replace("20.00", "2E+01"))


def test_two_submissions_for_one_row_are_both_listed(filled):
    rows, loose = filled(CANVAS, ("s1", "", "", 4), ("11", "", "", 0))
    assert rows[2]["Week 4 (2)"] == ""
    assert sum("Shares a gradebook row" in line for line in loose) == 2
