"""From an export to the copy that is imported. Each file here holds its score, out of 4."""

import csv
import io

import pytest

from course_lib._errors import CourseError

CANVAS = """\
Student,ID,SIS Login ID,Section,Notes,Quiz (1),Week 4 (2),Current Score,Final Score (2026)
,,,,,Manual Posting,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only),(read only)
"01, Student",1001,s01,A,- extension,4.00,,80,80
=Student 02,1002,s02,A,,EX,7.00,,
"""
CANVAS_COPY = """\
Student,ID,SIS Login ID,Section,Notes,Week 4 (2)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"01, Student",1001,s01,A,- extension,15.00
'=Student 02,1002,s02,A,,7.00
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Online text,Feedback comments
Participant 1,Student 01,s01@example.org,Submitted,,20.00,=1+1,
Participant 2,Student 02,s02@example.org,Submitted,7.00,20.00,,- Good
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)
Teilnehmer/in1;Student 01;Abgegeben;;50,00;-
Teilnehmer/in2;Student 02;Abgegeben;12,00;50,00;-
"""
TEAMS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 3,Student 03,Submitted,Team A,,4
Participant 4,Student 04,Submitted,Team B,,4
Participant 5,Student 05,Submitted,Team B,,4
Participant 6,Student 06,Submitted,Default group,,4
"""
FIRST, SECOND = "01student_1001_7001_a.py", "student02_1002_7002_a.py"


def on_moodle(**scores):
    return {f"{name}_assignsubmission_file/a.py": score for name, score in scores.items()}


def resaved(text, change=lambda rows: rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(change(list(csv.reader(io.StringIO(text)))))
    return buffer.getvalue()


RESAVES = {
    "as exported": lambda text: text,
    "utf-16": lambda text: text.encode("utf-16"),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "sep": lambda text: "sep=;\r\n" + resaved(text, delimiter=";"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "a title": lambda text: "Marks; all sections; term 1\nExported,2026,by hand\n,,,\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "a totals row": lambda text: text + "Total,2003,,,7,40\n",
    "a note under the header": lambda text: text.replace("\n", "\nchecked,,,\n", 1),
    "the header again": lambda text: text + text.partition("\n")[0],
    "reversed columns": lambda text: resaved(text, lambda rows: [row[::-1] for row in rows]),
    "reversed rows": lambda text: resaved(text, lambda rows: [rows[0], *rows[:0:-1]]),
    "an empty first column": lambda text: resaved(text, lambda rows: [["", *r] for r in rows]),
    "a shouted header": lambda text: resaved(
        text, lambda rows: [[f" {cell.upper()} " for cell in rows[0]], *rows[1:]]
    ),
    "exponents": lambda text: text.replace("20.00", "2E+01").replace("1001", "1.001E+03"),
    "ids with decimals": lambda text: text.replace("1001", "1001.0"),
    "ids with thousands": lambda text: text.replace("1001", '"1,001"'),
    "a huge cell": lambda text: text.replace("=1+1", "x" * 200_000).replace("80", "8" * 200_000),
}


@pytest.mark.parametrize("resave", RESAVES.values(), ids=RESAVES)
@pytest.mark.parametrize(
    ("export", "files"),
    [(CANVAS, {FIRST: "3"}), (MOODLE, on_moodle(**{"Student 01_1": "3"}))],
    ids=["canvas", "moodle"],
)
def test_a_resaved_export_gives_the_same_marks_in_a_copy_that_imports(enter, export, files, resave):
    done = enter(resave(export), files)
    assert sorted(done.marks) == ["15.00", "7.00"]
    header = done.text.partition("\n")[0].replace(";", ",")
    if export is CANVAS:
        assert header.startswith("Student,ID,SIS Login ID,Section,") and "uiz" not in header.lower()
        assert ",1001," in done.text.replace(";", ",") and "E+0" not in done.text
    else:
        assert {"Identifier", "Grade"} <= set(header.replace("\t", ",").split(","))


def test_canvas_gets_back_no_other_assignment_and_no_total(enter):
    done = enter(CANVAS, {FIRST: "3"})
    assert done.text == CANVAS_COPY
    assert done.loose == ["No submission, left as it was: =Student 02 (1002)"]
    assert done.changes == done.remarks == []


def test_a_row_that_is_nobodys_is_named(enter):
    [remark] = enter(CANVAS + "Average,1001.5\n", {FIRST: "3"}).remarks
    assert remark.startswith("export.csv, line 6 (Average 1001.5), is not a student's row")


def test_a_new_column_follows_the_custom_ones(enter):
    lines = enter(CANVAS, {FIRST: "3"}, column="Extra").text.splitlines()
    assert lines[0] == "Student,ID,SIS Login ID,Section,Notes,Extra"
    assert [line.rpartition(",")[2] for line in lines[1:]] == ["4", "3.00", ""]


@pytest.mark.parametrize("column", ["WEEK 4", "week  4 (2)", "Week 4（2）", "Ｗeek\xa04", "Week4"])
def test_a_column_is_found_however_it_is_typed(enter, column):
    assert enter(CANVAS, {FIRST: "3"}, column=column).text == CANVAS_COPY


def test_a_column_is_found_in_another_unicode_form(enter):
    done = enter(CANVAS.replace("Week", "\xc9tape"), {FIRST: "3"}, column="E\u0301tape 4")
    assert done.text == CANVAS_COPY.replace("Week", "\xc9tape")


@pytest.mark.parametrize(
    ("export", "column", "said"),
    [
        (CANVAS.replace("Week 4", "Other"), None, r"--column: 'Quiz \(1\)', 'Other \(2\)'"),
        (CANVAS.replace("Quiz", "week 4"), "Week 4", "Say which column"),
        (CANVAS, "Week-4", r"but has 'Week 4 \(2\)'"),
        (CANVAS, "Week 4 (3)", r"but has 'Week 4 \(2\)'"),
        (CANVAS, "Extra (1)", "for an assignment's id"),
        (CANVAS, "notes", "'Notes' is not an assignment's"),
        (CANVAS.replace("20.00", '"1,000"'), None, "Points Possible for 'Week 4"),
        (CANVAS.replace("1001", "1.23457E+11"), None, "line 4, has the ID '1.23457E"),
        (CANVAS.replace("1002", "1001"), None, "line 5, has the ID '1001'"),
        (CANVAS.replace("Points Possible", ""), None, "no Points Possible row"),
        (MOODLE, "Status", "no grade column"),
        (MOODLE.replace("7.00,20.00", "7.00,#N/A"), None, "line 3, has the maximum grade '#N/A'"),
        (b"PK\x03\x04xl/workbook.xml", None, 'save it as "CSV UTF-8"'),
    ],
)
def test_what_is_unclear_is_refused(enter, export, column, said):
    with pytest.raises(CourseError, match=said):
        enter(export, {FIRST: "3"}, column=column)


@pytest.mark.parametrize("word", ["EX", "ex", " Ex ", "Excused", "N/A"])
def test_an_excused_student_stays_excused(enter, word):
    done = enter(CANVAS.replace("7.00", word), {FIRST: "3", SECOND: "4"})
    assert (done.marks, done.changes) == (["15.00", word], [])
    assert done.loose == [f"Marked {word.strip()}, left as it was: student02_1002"]


@pytest.mark.parametrize(("keep_marks", "second"), [(False, "20.00"), (True, "7.00")])
def test_a_mark_that_changes_is_listed_and_can_be_kept(enter, keep_marks, second):
    done = enter(CANVAS, {FIRST: "3", SECOND: "4"}, keep_marks=keep_marks)
    assert (done.marks, done.changes) == (["15.00", second], [("=Student 02", "7.00", "20.00")])


def test_the_same_mark_in_another_spelling_is_no_change(enter):
    assert enter(CANVAS.replace("7.00", "2E+01"), {SECOND: "4"}).changes == []


def test_two_submissions_for_one_row_are_both_held_and_its_mark_stays(enter):
    done = enter(CANVAS, {"s02.py": "4", "1002.py": "0"})
    assert (done.marks, set(done.problems)) == (["", "7.00"], {"s02", "1002"})
    assert "Needs a person, and keeps the mark 7.00 that it had: s02" in done.loose


@pytest.mark.parametrize(
    "name", ["S01", "1001", "01, Student", "student 01", "Student_01", "Ｓtudent\xa0 01"]
)
def test_a_plain_name_is_matched_however_it_is_typed(enter, name):
    assert enter(CANVAS, {f"{name}.py": "3"}).marks == ["15.00", "7.00"]


@pytest.mark.parametrize(
    "name", ["Student 10.py", "10.01.py", "Student 01_1001_assignsubmission_file_a.py"]
)
def test_a_name_that_is_only_similar_matches_nobody(enter, name):
    done = enter(CANVAS, {name: "3"})
    assert done.marks == ["", "7.00"] and done.loose[0].startswith("Not in the gradebook")


def test_namesakes_are_told_apart_by_id_or_not_at_all(enter):
    export = MOODLE.replace("Student 02", "Student 01")
    assert enter(export, on_moodle(**{"Student 01_1": "3"})).marks == ["15.00", "7.00"]
    done = enter(export, {"Student 01.py": "3"})
    assert done.marks == ["", "7.00"] and "more than one" in done.problems["Student 01"]


def test_a_canvas_group_fills_its_one_known_member_and_says_so(enter):
    done = enter(CANVAS, {"teamb_1001_7001_a.py": "3"})
    assert done.marks == ["15.00", "7.00"] and "other members" in done.remarks[0]


def test_an_anonymous_id_is_not_a_students_id(enter):
    done = enter(CANVAS.replace("1001", "12345"), {"anon_12345_801_a.py": "3"})
    assert done.marks == ["", "7.00"] and done.remarks[0].startswith("Canvas hid")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_translated_worksheet_is_understood(enter, encoding):
    done = enter(GERMAN.encode(encoding), on_moodle(**{"Student 01_1": "1"}))
    assert done.text == GERMAN.replace(";;", ";12,50;")


@pytest.mark.parametrize(
    "header",
    [TEAMS.partition("\n")[0], "ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung"],
)
@pytest.mark.parametrize(
    ("scores", "marks"),
    [
        ({"Team B_3": "1"}, ["", "1.00", "1.00", ""]),
        ({"Team B_4": "1", "Team A_5": "2"}, ["2.00", "1.00", "1.00", ""]),
        ({"Default group": "3"}, ["", "", "", "3.00"]),
        ({"Team C_3": "1"}, ["", "", "", ""]),
        ({"Team B-Student 04_4": "1", "Team B-Student 05_5": "2"}, ["", "1.00", "2.00", ""]),
        ({"Team B-Participant_4": "1"}, ["", "1.00", "", ""]),
    ],
)
def test_a_moodle_groups_mark_goes_to_its_members_alone(enter, header, scores, marks):
    export = header + "\n" + TEAMS.partition("\n")[2]
    assert enter(export, on_moodle(**scores)).marks == marks


def test_a_groups_name_is_found_as_moodle_cleans_it(enter):
    done = enter(TEAMS.replace("Team B", "Q/K_V & co"), on_moodle(**{"QK V amp; co_3": "1"}))
    assert done.marks == ["", "1.00", "1.00", ""]


def test_one_renamed_student_among_others_is_matched_by_id_and_named(enter):
    export = MOODLE + "Participant 3,Student 03,,Submitted,,20.00,,\n"
    done = enter(export, on_moodle(**{"Student 01_1": "1", "Student 02_2": "2", "Other_3": "3"}))
    assert done.marks[2] == "15.00" and done.remarks[0].startswith("Other_3 is not named like")


def test_names_in_a_misread_encoding_do_not_stop_a_match_by_id(enter):
    export = MOODLE.replace("Student", "学生").encode("gbk")
    assert enter(export, on_moodle(**{"学生 01_1": "3"})).marks == ["15.00", "7.00"]


@pytest.mark.parametrize("name", ["Team B_1", "Équipe B_1", "Élève 02_1"])
def test_an_id_alone_does_not_outweigh_another_name(enter, name):
    done = enter(MOODLE.replace("Student", "Élève"), on_moodle(**{name: "3"}))
    assert done.marks == ["", "7.00"] and "has another name" in done.problems[name]


@pytest.mark.parametrize("names_shown", [True, False])
def test_moodles_anonymous_participants_are_matched_by_id(enter, names_shown):
    export = MOODLE if names_shown else resaved(MOODLE, lambda rows: [r[:1] + r[3:] for r in rows])
    done = enter(export, on_moodle(Participant_1="3", Participant_2="1"))
    assert (done.marks, done.problems) == (["15.00", "5.00"], {})


@pytest.mark.parametrize(
    ("comment", "is_ours"),
    [
        ("", True),
        ("softmax: failed; rope: missing", True),
        ("<p>softmax: timeout</p>", True),
        ("softmax: failed. See me.", False),
        ("softmax: failed; style: passed", False),
        ("<img src=a.png>", False),
    ],
)
def test_only_our_own_comment_is_refreshed_and_only_with_its_mark(enter, comment, is_ours):
    export, files = MOODLE.replace("- Good", comment), on_moodle(**{"Student 02_2": "4"})
    assert enter(export, files).text.endswith(f",{'rope: passed' if is_ours else comment}\n")
    assert enter(export, files, keep_marks=True).text.endswith(f",{comment}\n")


def test_a_students_text_is_not_run_and_an_instructors_comment_is_not_touched(enter):
    text = enter(MOODLE, on_moodle(**{"Student 02_2": "4"})).text
    assert ",'=1+1," in text and text.endswith(",- Good\n")
