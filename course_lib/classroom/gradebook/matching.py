"""Settles which of a gradebook's students each submission belongs to."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from course_lib.classroom.gradebook.book import Gradebook, Student
from course_lib.classroom.intake import Submission
from course_lib.classroom.names import folded, unspaced, words

_SHARED = (
    "Another submission belongs to the same row of the gradebook. "
    "Remove the one that should not count, and grade again."
)
_NAMESAKES = (
    "The name {name} fits more than one student or group in the gradebook. "
    "Name the submission after the student's login or email address, or enter the mark by hand."
)
_OTHER_NAME = (
    "The worksheet has no group called {name}, and its participant {id} has another name. Check "
    "that the worksheet is this assignment's, has its Group column and was read in its encoding."
)
_ANONYMOUS = (
    "Canvas hid whose work this is, and its gradebook does not hold these ids, so no mark was "
    "entered. Enter them in SpeedGrader, or download both again once the names are shown."
)
_BY_ID = (
    "{student} is not named like {owner}, whose id it has and whose row it is given. "
    "Check that they are the same person before importing."
)
_PERHAPS_GROUP = (
    "{student} is not named like {owner}, whose id it has and whose row it is given. If it is "
    "a group's, Canvas's export does not name the other members: check their marks after importing."
)


def match(
    book: Gradebook, submissions: Sequence[Submission]
) -> tuple[list[list[Student]], list[str]]:
    """Each submission's students, and remarks for the instructor. Doubts go to the submissions."""
    roster = _Roster(book)
    theirs = [s for s in submissions if s.platform == book.platform == "moodle"]
    ids_hold = roster.ids_hold(theirs)
    is_anonymous = any(submission.platform == "anonymous canvas" for submission in submissions)
    places = []
    for submission in submissions:
        if submission.platform == book.platform == "moodle":
            students = roster.on_moodle(submission, ids_hold)
        elif submission.platform == book.platform:
            students = roster.on_canvas(submission)
        elif submission.platform in ("canvas", "anonymous canvas", "moodle"):
            students = []
        else:
            students = roster.called(submission)
        places.append(students)
    claims = Counter(student for students in places for student in students)
    for submission, students in zip(submissions, places):
        if any(claims[student] > 1 for student in students):
            submission.doubt(_SHARED)
    return places, [_ANONYMOUS, *roster.remarks] if is_anonymous else roster.remarks


class _Roster:
    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.remarks: list[str] = []
        self.by_id = self._index(lambda s: [s.id])
        self.by_name = self._index(lambda s: map(folded, [s.name, *s.handles]))
        self.by_spelling = self._index(lambda s: _spellings(s.name))
        columns = book.unknown_columns if book.group_column is None else [book.group_column]
        self.groups: dict[str, dict[tuple[int, str], list[Student]]] = defaultdict(dict)
        for at in columns:
            for student in book.students:
                name = student.cells[at].strip()
                for key in {_as_file(name), _as_file(html.escape(name, quote=False))} - {""}:
                    self.groups[key].setdefault((at, name), []).append(student)

    def _index(self, keys_of: Callable[[Student], Iterable[str]]) -> dict[str, list[Student]]:
        index = defaultdict(list)
        for student in self.book.students:
            for key in set(keys_of(student)) - {""}:
                index[key].append(student)
        return dict(index)

    def called(self, submission: Submission) -> list[Student]:
        """By name, login, id or address; else by a looser spelling of the name; else by group."""
        name = submission.name
        students = self.by_name.get(folded(name)) or self.by_spelling.get(unspaced(name), [])
        if len({student.id for student in students}) > 1:
            submission.doubt(_NAMESAKES.format(name=name))
            return []
        return students or self._members(submission)

    def _members(self, submission: Submission) -> list[Student]:
        groups = list(self.groups.get(_as_file(submission.name), {}).values())
        if len(groups) > 1:
            submission.doubt(_NAMESAKES.format(name=submission.name))
        return groups[0] if len(groups) == 1 else []

    def on_moodle(self, submission: Submission, ids_hold: bool) -> list[Student]:
        """A group's id looks like a participant's, so the name must say which it is."""
        if self._is_group(submission):
            return self._members(submission)
        students = self.by_id.get(submission.id, [])
        is_anothers = unspaced(submission.name) in self.by_spelling
        if not students or self._fits(submission):
            return students
        if is_anothers or not ids_hold:
            submission.doubt(_OTHER_NAME.format(name=submission.name, id=submission.id))
            return []
        if not self._is_illegible(submission):
            self.remarks.append(_BY_ID.format(student=submission.student, owner=students[0].label))
        return students

    def on_canvas(self, submission: Submission) -> list[Student]:
        students = self.by_id.get(submission.id, [])
        if students and not _could_be_on_canvas(submission.name, students[0].name):
            who = {"student": submission.student, "owner": students[0].label}
            self.remarks.append(_PERHAPS_GROUP.format(**who))
        return students

    def ids_hold(self, submissions: Sequence[Submission]) -> bool:
        """Whether the ids are participants', even where a name differs."""
        if self.book.group_column is not None or any(map(self._is_group, submissions)):
            return False
        known = [s for s in submissions if s.id in self.by_id]
        return 2 * sum(self._fits(s) or self._is_illegible(s) for s in known) > len(known)

    def _is_illegible(self, submission: Submission) -> bool:
        """Whether a worksheet that surely has no groups hides the name, or may be misread."""
        name = self.by_id[submission.id][0].name
        is_guessed = bool(self.book.notices) and not (name.isascii() or submission.name.isascii())
        return not self.book.unknown_columns and (is_guessed or not name.strip("? "))

    def _is_group(self, submission: Submission) -> bool:
        is_listed = _as_file(submission.name) in self.groups
        return is_listed and (self.book.group_column is not None or not self._fits(submission))

    def _fits(self, submission: Submission) -> bool:
        """Older versions of Moodle put the group's name and a hyphen before the student's."""
        if submission.id not in self.by_id:
            return False
        student, name = self.by_id[submission.id][0], submission.name
        at = self.book.group_column
        hidden = {_as_file(self.book.anonymous), "participant"}
        if at is not None and _as_file(name).startswith(_as_file(f"{student.cells[at]}-")):
            return True
        if {_as_file(name), _as_file(name).rpartition("-")[2]} & hidden:
            return True
        given, listed = set(words(_as_file(name))), set(words(_as_file(student.name)))
        is_within = bool(listed) and (listed <= given or (len(given) > 1 and given <= listed))
        return is_within or unspaced(name) in _spellings(student.name)


def _spellings(name: str) -> set[str]:
    last, _, first = name.partition(",")
    return {unspaced(name), unspaced(f"{first} {last}")}


def _as_file(name: str) -> str:
    """What is left of a name in Moodle's download."""
    return folded(re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " ")))


def _could_be_on_canvas(given: str, listed: str) -> bool:
    """Canvas runs a name together, and some versions drop all but its ASCII letters."""
    letters = [sorted(re.sub(r"[^a-z0-9]", "", folded(name))) for name in (given, listed)]
    return given == "anon" or letters[0] == letters[1]
