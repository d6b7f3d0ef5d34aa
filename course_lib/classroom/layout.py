"""Finds the students in a download: inside what wraps them, and beside what is nobody's work."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from course_lib import exercises
from course_lib._errors import CourseError
from course_lib._text import printable
from course_lib.classroom.names import folded, original, words
from course_lib.classroom.platforms import Upload, recognise
from course_lib.submissions.files import SUFFIXES

#: A file's path in parts, and its index if it is in a zip. A folder's own entry ends with "".
Entry = tuple[tuple[str, ...], int]

_WORK = (*SUFFIXES, ".zip", ".ipynb.txt", ".py.txt", ".ipynb.json")
_NO_ANSWER = (
    *(".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers"),
    *(".db", ".inf", ".ini", ".lnk", ".log", ".tmp", ".url"),
)
_PAPERS = re.compile(
    r"(read ?me|index|licen[cs]e|roster|class ?list|grade(s|book)?|marks|notes?|instructions|rubric"
    r"|syllabus|assignment|requirements|environment|manifest|report|data|feedback|icon)(?![^\W_]).*"
)
_NOT_A_PERSON = re.compile(
    r"(handout|answers?|solutions?|template|starter|private|helpers?|utils?|main|untitled"
    r"|notebooks?|src|code|tests?|__init__|part|attempt|version|v|draft|old|new|final|backup)\d?"
)
_MOST_ZIPS_OPENED = 20
_MOST_SECTION_DEPTH = 30

_WHICH = (
    "Is {folder} the whole class, or one student's work? It holds {some}. Grade again with "
    '--students-in "{folder}" for the class, or with --students-in "{parent}" for one student.'
)
_ZIPPED_CLASS = (
    "Is {file} a whole class, or one student's work? For a class, give that zip itself, or unpack "
    'it first. For one student, grade again with --students-in "{parent}".'
)
_TAKEN_AS_CLASS = (
    "{folder} was taken to hold the whole class. If it is one student's work, grade again with "
    '--students-in "{parent}".'
)
_TAKEN_AS_STUDENT = (
    "{folder} was taken to be one student's work. If the students are inside it, grade again with "
    '--students-in "{folder}".'
)
_PASSED_OVER = (
    "{path} was passed over, since it does not look like a submission. If it is one, put it in a "
    "folder with the student's name, beside the other submissions."
)
_SEVERAL = (
    "The folder {folder} seems to hold the work of several students. "
    "Move each one's up beside the other submissions, or if it is one student's, grade again "
    'with --students-in "{parent}".'
)


@dataclass(eq=False)
class Item:
    """A file, or a folder with everything below it."""

    name: str
    depth: int
    is_folder: bool
    entries: list[Entry] = field(default_factory=list)

    @property
    def path(self) -> str:
        return "/".join(self.entries[0][0][: self.depth + 1])

    @property
    def parent(self) -> str:
        return "/".join(self.entries[0][0][: self.depth]) or "."

    @property
    def label(self) -> str:
        """Whose it is, where no platform named it."""
        stem = PurePosixPath(self.name).stem
        return self.name if self.is_folder else re.sub(r"(?i)(?<=.)\.(ipynb|py)$", "", stem)

    @functools.cached_property
    def is_work(self) -> bool:
        return any(parts[-1].lower().endswith(_WORK) for parts, _ in self.entries)

    @functools.cached_property
    def inside(self) -> list["Item"]:
        return _items(self.entries, self.depth + 1) if self.is_folder else []


@dataclass
class Layout:
    students: list[tuple[Item, Upload]]
    remarks: list[str]
    """What was assumed or passed over."""


def find_students(
    entries: Sequence[Entry],
    *,
    students_in: str | None,
    zipped: bool,
    text_of: Callable[[Entry], str],
    entries_of: Callable[[Entry], list[Entry]],
) -> Layout:
    """`students_in` is the folder that the instructor named. `entries_of` looks into a zip."""
    top = _items(entries, 0)
    if students_in is None:
        level, aside, remarks = _unwrapped(top, zipped)
        level = _without_sections(level)
    else:
        (level, aside), remarks = _named_folder(top, students_in), []
    files = {item.name: item.entries[0] for item in level if not item.is_folder}
    folders = [item.name for item in level if item.is_folder]
    uploads = recognise(files, folders, text_of=lambda n: text_of(files[n]) if n in files else "")
    others = [item for item in level if item.name not in uploads]
    strays = _strays(others, on_platform=bool(uploads))
    if students_in is None:
        strays |= _zipped_classes([i for i in level if i not in strays], uploads, entries_of)
    plain = [item for item in others if item not in strays]
    crowded = _crowded(plain) if students_in is None else set()
    students = [(item, uploads[item.name]) for item in level if item.name in uploads]
    for item in plain:
        doubt = _SEVERAL.format(folder=item.path, parent=item.parent) if item in crowded else ""
        file = "" if item.is_folder else item.name
        students.append((item, Upload("", item.label, file=file, doubt=doubt)))
    has_index = any(upload.platform == "brightspace" for upload in uploads.values())
    aside += [i for i in others if i in strays and not (has_index and i.name == "index.html")]
    return Layout(students, remarks + [_PASSED_OVER.format(path=item.path) for item in aside])


def _items(entries: Iterable[Entry], depth: int) -> list[Item]:
    found: dict[tuple[str, bool], Item] = {}
    for entry in entries:
        if name := entry[0][depth]:
            key = name, len(entry[0]) > depth + 1
            if key not in found:
                found[key] = Item(name, depth, key[1])
            found[key].entries.append(entry)
    return list(found.values())


def _uploads(level: Sequence[Item], sure: bool = False) -> dict[str, Upload]:
    files, folders = ([i.name for i in level if i.is_folder == kind] for kind in (False, True))
    return recognise(files, folders, sure=sure)


def _named_folder(level: list[Item], path: str) -> tuple[list[Item], list[Item]]:
    """What it holds, and what lay beside it or the folders above it."""
    aside = []
    for part in re.split(r"[/\\]", path):
        if part not in ("", "."):
            folders = [item for item in level if item.is_folder]
            named = [item for item in folders if item.name == part]
            named = named or [item for item in folders if folded(item.name) == folded(part)]
            if len(named) != 1:
                raise CourseError(
                    f"The download has no folder {printable(path)}. Give --students-in a path from "
                    "the top of the download, or . for the top itself."
                )
            aside += [item for item in level if item is not named[0]]
            level = named[0].inside
    return level, aside


def _unwrapped(top: list[Item], zipped: bool) -> tuple[list[Item], list[Item], list[str]]:
    """The students' level, what lay beside the folders above it, and what was assumed."""
    level, trail, aside = top, [], []
    while folder := _only_folder(level):
        trail.append(folder)
        aside += [item for item in level if item is not folder]
        level = folder.inside
    if not trail or _uploads(_without_sections(level)):
        return level, aside, []
    people = _people(level, zipped)
    if len(people) < 2:
        is_plain = len(trail) == 1 and not people
        return top, [], [] if is_plain else [_TAKEN_AS_STUDENT.format(folder=trail[0].path)]
    places = {"folder": trail[-1].path, "parent": trail[-1].parent}
    has_rivals = any(not (i.is_work or _is_paper(i) or _is_impersonal(i)) for i in aside)
    if all(i.is_folder or i.name.lower().endswith(".zip") for i in people) or (
        zipped and not has_rivals
    ):
        return level, aside, [_TAKEN_AS_CLASS.format(**places)]
    some = ", ".join(item.name for item in people[:3])
    raise CourseError(printable(_WHICH.format(some=some, **places)))


def _only_folder(level: Sequence[Item]) -> Item | None:
    """The one folder that holds all the work here, unless something shows it to be a student's."""
    work = [item for item in level if item.is_work and not _is_paper(item)]
    folders = [item for item in work if item.is_folder]
    if len(folders) != 1 or _uploads(level):
        return None
    (folder,) = folders
    for item in level:
        if item.label == folder.name or _is_paper(item):
            continue
        if (item.is_work and not _is_impersonal(item)) or _shape(item) == _shape(folder):
            return None
    return folder


def _people(level: Sequence[Item], any_file: bool) -> list[Item]:
    """An item for each name here that may be a person's. With `any_file`, a report's counts too."""
    named = [item for item in level if not (_is_paper(item) or _is_impersonal(item))]
    shapes = {_shape(item) for item in named if item.is_work}
    named = [item for item in named if _shape(item) in shapes or (any_file and shapes)]
    by_name = {folded(item.label): item for item in named}
    return [i for name, i in by_name.items() if by_name.get(original(name), i) is i]


def _shape(item: Item) -> str:
    """The same for s01 and s02."""
    return re.sub(r"\d+", "0", folded(item.label))


@functools.cache
def _chapters() -> set[str]:
    return {e.chapter.notebook for e in exercises.by_name().values() if e.chapter}


def _is_impersonal(item: Item) -> bool:
    name = original(original(item.label))
    return bool(_NOT_A_PERSON.fullmatch(name)) or name in _chapters()


def _is_paper(item: Item) -> bool:
    """Whether it is the instructor's or a platform's: a roster, a README, earlier results."""
    name = folded(item.name)
    if not item.is_work and _PAPERS.fullmatch(name):
        return True
    if item.is_folder:
        names = {inner.name for inner in item.inside}
        is_assignment = names - {"handout.ipynb", "private.py"} == {"assignment.json"}
        return is_assignment or (names >= {"grades.json", "class.html"} and not item.is_work)
    return name.startswith((".", "readme.")) or name.endswith(_NO_ANSWER)


def _without_sections(level: list[Item]) -> list[Item]:
    """Opens the folders that hold a platform's files, such as one for each section."""
    here = _uploads(level)
    opened = {item: _section(item) for item in level if item.name not in here}
    # A folder around one student's files is that student's, unless the others are in none.
    if here or any(len(owners) > 1 for _, owners in opened.values()):
        return [i for item in level for i in (opened[item][0] if item in opened else [item])]
    return level


def _section(item: Item, depth: int = 0) -> tuple[list[Item], set[tuple[str, ...]]]:
    """What takes an item's place if it holds a platform's files, and whose they are."""
    if not item.is_folder or depth > _MOST_SECTION_DEPTH:
        return [item], set()
    uploads = _uploads(item.inside, sure=True)
    items, owners = [], {upload.owner for upload in uploads.values()}
    for inner in item.inside:
        below, theirs = ([inner], set()) if inner.name in uploads else _section(inner, depth + 1)
        items += below
        owners |= theirs
    return items if owners else [item], owners


def _strays(items: Sequence[Item], on_platform: bool) -> set[Item]:
    """Elsewhere than on a platform, a lone report is a student's, who must be told."""
    if on_platform:
        return {i for i in items if not i.is_work or _is_paper(i) or _is_impersonal(i)}
    labels = {item.label for item in items if item.is_work and not _is_paper(item)}
    return {
        item
        for item in items
        if item.label not in labels
        and (_is_paper(item) or (not item.is_work and _is_impersonal(item)))
    }


def _zipped_classes(
    level: Sequence[Item], uploads: dict[str, Upload], entries_of: Callable[[Entry], list[Entry]]
) -> set[Item]:
    """The zips here that were unpacked beside themselves. A class still in its zip is refused."""
    loose = [item for item in level if item.name not in uploads and not item.is_folder]
    zips = [item for item in loose if item.name.lower().endswith(".zip")]
    names, owners = {item.name for item in level}, {upload.owner for upload in uploads.values()}
    unpacked = set()
    for item in zips if len(zips) <= _MOST_ZIPS_OPENED else ():
        inner = _items(entries_of(item.entries[0]), 0)
        while folder := _only_folder(inner):
            inner = folder.inside
        theirs = {u.owner for u in _uploads(_without_sections(inner), sure=True).values()}
        people = {person.name for person in _people(inner, False)}
        if (theirs and theirs <= owners) or (len(people) > 1 and people <= names):
            unpacked.add(item)
        elif len(theirs) > 1 or (len(people) > 1 and len(level) == 1):
            raise CourseError(printable(_ZIPPED_CLASS.format(file=item.path, parent=item.parent)))
    return unpacked


def _crowded(plain: Sequence[Item]) -> set[Item]:
    """The folders that hold s01 and s02, say, while s03 is somewhere else or there is no other."""
    inner = {item: _people(item.inside, False) for item in plain}
    everyone = [*plain, *(person for people in inner.values() for person in people)]
    uses, places = Counter(folded(item.label) for item in everyone), defaultdict(set)
    for item, people in inner.items():
        for person in (item, *people):
            places[_shape(person)].add(item)
    folders = [item for item in plain if item.is_folder and item.is_work]
    crowded, nested = set(), set()
    for item, people in inner.items():
        own = set(words(item.label))  # s01_part1 and s01_part2 are both s01's
        unique = [p for p in people if uses[folded(p.label)] == 1 and own - set(words(p.label))]
        if sum(person.is_folder for person in unique) > 1:
            nested.add(item)
        counts = Counter(map(_shape, unique))
        goes_on = any(count > 1 and len(places[shape]) > 1 for shape, count in counts.items())
        is_odd = folders == [item] and len(people) >= len(plain) and len(places[_shape(item)]) == 1
        if goes_on or (is_odd and (counts.total() > 2 or 2 in counts.values())):
            crowded.add(item)
    # If most folders hold folders whose names occur nowhere else, those names are people's.
    return crowded | nested if len(nested) > max(1, len(plain) / 2) else crowded
