"""Canvas's gradebook. Its importer wants the people's columns in order, then the custom ones."""

import re
from collections.abc import Sequence

from course_lib._errors import CourseError
from course_lib.classroom.gradebook.book import Gradebook, Student
from course_lib.classroom.gradebook.cells import as_text, bare, maximum, number, plain, whole
from course_lib.classroom.gradebook.sheet import Table
from course_lib.classroom.names import folded, unspaced

_NAMES = ("Student", "LastName", "FirstName")
_HANDLES = ("ID", "SIS User ID", "SIS Login ID")
_PEOPLE = (*_NAMES, *_HANDLES, "Integration ID", "Root Account", "Section")
_WITH_ID = re.compile(r"(?P<title>.*?) ?\((?P<id>\d+)\)")
_COMPUTED = re.compile(r"(current|final|override) (score|points|grade|status)")
_POSTING = re.compile(r"muted|manual posting.*|")
_TOTALS = re.compile(r"((grand|sub) ?)?(totals?|sum|average|mean|median|count):?")


def is_header(row: list[str], below: list[str]) -> bool:
    names = set(map(folded, row))
    has_people = not names.isdisjoint(("student", "lastname", "section", "sis login id"))
    return "id" in names and (has_people or _is_possible(below))


def _is_possible(row: list[str]) -> bool:
    return "points possible" in map(folded, row)


def gradebook(table: Table, column: str | None, title: str, max_score: float) -> Gradebook:
    """Only the people, the custom columns and one assignment are kept."""
    line = next((line for line, row in table.rows.items() if _is_possible(row)), None)
    if line is None:
        raise CourseError(
            f"{table.path} has no Points Possible row, so the marks cannot be scaled. "
            "Export it again from Canvas as CSV."
        )
    possible = table.rows.pop(line)
    people = {name: at for name in _PEOPLE if (at := table.column(name)) is not None}
    posting = [line for line, row in table.rows.items() if _is_posting(row)]
    above = [*map(table.rows.pop, posting), possible]
    students = _students(table, people)
    custom, assignments = _columns(table.header, possible, people)
    wanted = (column or title).strip()
    at = _chosen(table.header, assignments, students, wanted, is_named=column is not None)
    is_new = at is None
    if at is None:  # Canvas offers to make a new assignment for a column that it does not know
        _check_new(table.header, assignments, wanted)
        at = len(table.header)
        table.header.append(as_text(wanted))
        for row in [*above, *table.rows.values()]:
            row.append("")
    points = possible[at].strip() or f"{max_score:g}"
    if (out_of := maximum(points)) is None:
        raise CourseError(
            f"Points Possible for {table.header[at]!r} is {points!r}. "
            "Make it a plain number, such as 10 or 1000."
        )
    possible[at] = plain(points)
    if match := _WITH_ID.fullmatch(folded(table.header[at])):
        table.header[at] = re.sub(r"\s*\W\d+\W$", f" ({match['id']})", table.header[at])
    kept = [*people.values(), *custom, at]
    heading = [[*people, *(table.header[i] for i in [*custom, at])]]
    heading += [[row[i] for i in kept] for row in above if row is possible or row[at].strip()]
    if heading[-1][0] != "    Points Possible":
        heading[-1][: len(people)] = ["Points Possible", *[""] * (len(people) - 1)]
    has_commas = any("," in row[at][-3:] for row in [possible, *table.rows.values()])
    for student in students:
        student.cells = [student.cells[i] for i in kept]
    return Gradebook(
        "canvas",
        ";" if table.delimiter == ";" else ",",  # the only two that it imports
        heading,
        students,
        len(kept) - 1,
        out_of,
        "," if has_commas else ".",
        range(len(people)),
        is_new_column=is_new,
        remarks=table.remarks,
    )


def _is_posting(row: list[str]) -> bool:
    return all(_POSTING.fullmatch(folded(cell)) for cell in row)


def _students(table: Table, people: dict[str, int]) -> list[Student]:
    students, names = [], dict[str, str]()
    for line, row in list(table.rows.items()):
        name = ", ".join(row[people[n]].strip() for n in _NAMES if n in people).strip(", ")
        cell = row[people["ID"]]
        if number(cell) is None or any(_TOTALS.fullmatch(folded(c)) for c in (name, row[0])):
            table.leave_out(line)
            continue
        id = row[people["ID"]] = whole(cell)
        if not id or names.setdefault(id, name) != name:
            raise CourseError(
                f"{table.path}, line {line}, has the ID {cell!r}, which has been rounded or is "
                "another student's too. Export it again, and do not save it from a spreadsheet."
            )
        handles = [bare(row[people[n]]) for n in _HANDLES if n in people]
        handles += [whole(handle) for handle in handles if not handle.isdecimal()]
        students.append(Student(id, name, row, handles))
    return students


def _columns(
    header: list[str], possible: list[str], people: dict[str, int]
) -> tuple[list[int], list[int]]:
    """The custom columns, which come first, and the assignments. The rest Canvas computes."""
    custom, assignments, is_past = [], [], False
    for at, name in enumerate(map(folded, header)):
        if at in people.values() or not name:
            continue
        has_points = number(possible[at]) is not None
        if not has_points and _COMPUTED.search(name):
            is_past = at > people.get("Section", at)
        elif has_points or _WITH_ID.fullmatch(name):
            assignments.append(at)
            is_past = at > people.get("Section", at)
        elif not is_past:
            custom.append(at)
        elif not possible[at].strip() and at > max(people.values()):
            assignments.append(at)  # typed in after the others, as Canvas allows
    return custom, assignments


def _title(name: str) -> str:
    match = _WITH_ID.fullmatch(folded(name))
    return match["title"] if match else folded(name)


def _chosen(
    header: list[str],
    assignments: list[int],
    students: Sequence[Student],
    wanted: str,
    is_named: bool,
) -> int | None:
    """The column to fill, or None for a new one."""
    tight = folded(wanted).replace(" ", "")
    named = [i for i in assignments if header[i] == wanted] or [
        i
        for i in assignments
        if tight in (_title(header[i]).replace(" ", ""), folded(header[i]).replace(" ", ""))
    ]
    if not named and not is_named and len(assignments) == 1:
        cells = {folded(student.cells[assignments[0]]) for student in students}
        named = assignments if cells <= {"", "ex", "excused", "n/a"} else []
    if len(named) > 1 or (not named and not is_named and assignments):
        choices = ", ".join(repr(header[i]) for i in named or assignments)
        raise CourseError(f"Say which column to fill with --column: {choices}, or a new name.")
    return named[0] if named else None


def _check_new(header: list[str], assignments: list[int], wanted: str) -> None:
    """A slip of the pen must not make a second assignment, or fill another by its number."""
    for at, name in enumerate(header):
        if unspaced(_title(wanted)) in (unspaced(_title(name)), unspaced(name)):
            if at not in assignments:
                raise CourseError(
                    f"The column {name!r} is not an assignment's. Give --column an assignment's "
                    "name or a new one, or give that column its Points Possible."
                )
            raise CourseError(
                f"The gradebook has no column {wanted!r}, but has {name!r}. "
                "Give that with --column, or a new name that differs more."
            )
    if _WITH_ID.fullmatch(folded(wanted)):
        raise CourseError(
            f"The gradebook has no column {wanted!r}, and Canvas would take the number in brackets "
            "for an assignment's id. Give --column a name from the gradebook, or one without it."
        )
