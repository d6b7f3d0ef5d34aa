"""Works out who handed in what, from Canvas's, Moodle's or a plain folder or zip."""

import functools
import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from course_lib._errors import CourseError
from course_lib._text import printable
from course_lib.classroom import archives
from course_lib.classroom.notices import Notice
from course_lib.submissions.files import SUFFIXES, File, Unreadable, files_in, is_litter, read_bytes

# An entry typed into Canvas, or a link, has no attachment number.
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<file>.*))?"
)

#: A file's path in parts, and its index if it is in a zip.
Entry = tuple[tuple[str, ...], int]


@dataclass
class Submission:
    student: str
    platform: str = ""
    """Either "canvas" or "moodle", or empty."""
    id: str = ""
    late: bool = False
    prefix: str = ""
    """How the platform expects the name of a feedback file to begin."""
    files: list[tuple[str, Entry]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Doubts about whose work this is. Each one sends the mark to a person."""


class Download:
    """The folder or zip that holds a class's work.

    `legacy` are the encodings that the names in it, or in a student's zip, may be in.
    """

    def __init__(self, path: Path, legacy: Sequence[str] = archives.ZIP_LEGACY) -> None:
        if not path.exists():
            raise CourseError(f"{path} does not exist. Give the folder or zip of submissions.")
        self.path = path
        self.notices: list[Notice] = []
        """How the names in the class's zip were read, once `submissions` has listed them."""
        self._legacy = legacy
        self._archive: zipfile.ZipFile | None = None
        if path.is_dir():
            return
        if path.suffix.lower() in SUFFIXES:
            raise CourseError(f"{path} is one file. Use `course grade`, or give a folder or a zip.")
        try:
            self._archive = archives.open_zip(path, archives.CLASS_BYTES, archives.CLASS_ENTRIES)
        except Unreadable as error:
            raise CourseError(f"{path} is refused: {error}") from None

    def submissions(self, leave_out: Sequence[Path] = ()) -> list[Submission]:
        """One for each student, in order of name. `leave_out` are the instructor's own files."""
        entries = self._members(self._archive) if self._archive else self._listing(leave_out)
        if not entries:
            raise CourseError(f"{self.path} holds no files. Give the folder or zip of submissions.")
        depth = self._wrapping(entries)
        canvas = _is_canvas([parts[depth] for parts, _ in entries if len(parts) == depth + 1])
        found: dict[tuple[str, str], Submission] = {}
        for entry in sorted(entries, key=lambda entry: _upload_order(entry[0][depth:], canvas)):
            new, name = _identify(entry[0][depth:], canvas)
            submission = found.setdefault((new.platform, new.id or new.student), new)
            new.student = printable(new.student)  # only now, since two names may print alike
            submission.late |= new.late
            if name:
                submission.files.append((name, entry))
        return sorted(found.values(), key=lambda s: (s.student.casefold(), s.student))

    def _members(self, archive: zipfile.ZipFile) -> list[Entry]:
        try:
            entries, self.notices = _named(self.path.name, archive, self._legacy)
        except UnicodeError:
            raise CourseError(
                f"The names in {self.path} do not fit the encoding that was tried. Give theirs "
                "with --zip-encoding NAME, such as cp850 or gbk, or unpack the zip first."
            ) from None
        return entries

    def _listing(self, leave_out: Sequence[Path]) -> list[Entry]:
        root = self.path.resolve()
        ours = tuple(
            p.relative_to(root).parts for p in map(Path.resolve, leave_out) if root in p.parents
        )
        paths = [file.relative_to(root).parts for file in files_in(root)]
        # An empty folder is a student too, and must be reported rather than lost.
        begun = {parts[0] for parts in paths}
        paths += [
            (f.name, "") for f in root.iterdir() if f.name not in begun and not is_litter(f.name)
        ]
        return [(parts, -1) for parts in paths if not any(parts[: len(own)] == own for own in ours)]

    def _wrapping(self, entries: Sequence[Entry]) -> int:
        """1 if everything is inside one folder that is not a student's, as in a zipped folder."""
        tops = {parts[0] for parts, _ in entries}
        if len(tops) > 1 or len(entries[0][0]) == 1 or _MOODLE.fullmatch(tops.pop()):
            return 0
        inner = [parts[1] for parts, _ in entries]
        return int(
            (bool(self._archive) and len(set(inner)) > 1)
            or _is_canvas(inner)
            or any(map(_MOODLE.fullmatch, inner))
        )

    def contents(self, submission: Submission) -> tuple[list[File], list[Notice]]:
        """A student's files, read only when asked for. A student's own zip is looked into."""
        files: list[File] = []
        notices: list[Notice] = []
        for name, entry in submission.files:
            read = functools.partial(self._read, entry)
            is_zip = name.lower().endswith(".zip")
            found, said = _inside(name, read, self._legacy) if is_zip else ([(name, read)], [])
            files += found
            notices += said
        return files, notices

    def _read(self, entry: Entry) -> bytes:
        parts, index = entry
        if self._archive:
            return archives.read_member(self._archive, index)
        path = self.path.joinpath(*parts)
        if path.is_symlink():
            raise Unreadable("it is a link to another file. Hand in the file itself.")
        return read_bytes(path)


def _refusal(cause: str) -> Callable[[], bytes]:
    def refuse() -> bytes:
        raise Unreadable(cause)

    return refuse


def _named(
    name: str, archive: zipfile.ZipFile, legacy: Sequence[str]
) -> tuple[list[Entry], list[Notice]]:
    reading = archives.read_names(archive, legacy)
    notices = [] if reading.is_unicode else [Notice("zip", name, reading.encoding)]
    return archives.members(archive, reading.encoding), notices


def _inside(
    name: str, read: Callable[[], bytes], legacy: Sequence[str]
) -> tuple[list[File], list[Notice]]:
    try:
        limits = archives.STUDENT_BYTES, archives.STUDENT_ENTRIES
        archive = archives.open_zip(io.BytesIO(read()), *limits)
    except Unreadable as error:
        return [(name, _refusal(str(error)))], []
    try:
        entries, notices = _named(name, archive, legacy)
    except UnicodeError:  # what a student called a file must not cost the marks for what is in it
        standard = archives.STANDARD_ENCODING
        entries, notices = archives.members(archive, standard), [Notice("zip", name, standard)]
    files: list[File] = [
        ("/".join((name, *parts)), functools.partial(archives.read_member, archive, index))
        for parts, index in entries
    ]
    return files, notices


def _is_canvas(names: Sequence[str]) -> bool:
    """Names such as hw_1_2_a.py and hw_1_2_b.py fit the pattern too, and are different people."""
    matches = [match for match in map(_CANVAS.fullmatch, names) if match]
    owners = {(m["id"], m["name"]) for m in matches}
    one_name_an_id = len(owners) == len({m["id"] for m in matches})
    one_file_an_attachment = len({(m["id"], m["attachment"]) for m in matches}) == len(matches)
    return 2 * len(matches) > len(names) and one_name_an_id and one_file_an_attachment


def _upload_order(parts: tuple[str, ...], canvas: bool) -> tuple[int, tuple[str, ...]]:
    """On Canvas a later upload has a higher number, and the last definition is the one to count."""
    match = _CANVAS.fullmatch(parts[0]) if canvas else None
    return int(match["attachment"] or 0) if match else 0, parts


def _identify(parts: tuple[str, ...], canvas: bool) -> tuple[Submission, str]:
    """Whose file this is, and what they called it."""
    top, below = parts[0], "/".join(parts[1:])
    if match := _MOODLE.fullmatch(top):
        student = f"{match['name']}_{match['id']}"
        prefix = f"{student}_assignsubmission_file_"
        return Submission(student, "moodle", match["id"], False, prefix), below or match[
            "file"
        ] or ""
    if canvas and len(parts) == 1 and (match := _CANVAS.fullmatch(top)):
        student, prefix = f"{match['name']}_{match['id']}", top.removesuffix(match["file"])
        return Submission(student, "canvas", match["id"], bool(match["late"]), prefix), match[
            "file"
        ]
    return (
        (Submission(top), below) if len(parts) > 1 else (Submission(PurePosixPath(top).stem), top)
    )
