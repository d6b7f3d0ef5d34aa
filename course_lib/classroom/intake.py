"""Works out who handed in what, from a platform's download or a plain folder or zip."""

import functools
import io
import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from course_lib._errors import CourseError
from course_lib._text import decode, printable
from course_lib.classroom import archives
from course_lib.classroom.layout import Entry, Item, find_students
from course_lib.classroom.names import folded, is_system, original
from course_lib.classroom.notices import Notice
from course_lib.classroom.platforms import Upload
from course_lib.submissions.attachments import checkpoint_of
from course_lib.submissions.files import SUFFIXES, File, Unreadable, read_bytes

_SAME_ID = (
    "Another submission has the id {id} too, under another name. "
    "Download the class again into an empty folder."
)
_ALIKE = (
    "Another submission has almost the same name as {student}. If both are one student's, put "
    "them in one folder. If not, give them names that differ more."
)


@dataclass
class Submission:
    student: str
    platform: str = ""
    """As in `platforms`, or empty."""
    id: str = ""
    late: bool = False
    prefix: str = ""
    """How the platform expects the name of a feedback file to begin."""
    files: list[tuple[str, Entry]] = field(default_factory=list)
    """In order of upload, the latest last, where the platform tells. A name may come twice."""
    problems: list[str] = field(default_factory=list)
    """Doubts about whose work this is. Each one sends the mark to a person."""

    @property
    def name(self) -> str:
        """The student's or the group's, without the platform's id."""
        return self.student.removesuffix(f"_{self.id}") if self.id else self.student

    def doubt(self, sentence: str) -> None:
        if sentence and printable(sentence) not in self.problems:
            self.problems.append(printable(sentence))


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
        self.remarks: list[str] = []
        """What `submissions` assumed about the layout, and what it passed over."""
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

    def submissions(
        self, leave_out: Sequence[Path] = (), students_in: str | None = None
    ) -> list[Submission]:
        """One for each student, in order of name. `leave_out` are the instructor's own files.

        `students_in` is the folder of the download that holds the students, if it is known.
        """
        entries = self._members(self._archive) if self._archive else self._listing(leave_out)
        layout = find_students(
            sorted(_without_litter(entries)),
            students_in=students_in,
            zipped=bool(self._archive),
            text_of=self._text_of,
            entries_of=self._entries_of,
        )
        if not layout.students:
            raise CourseError(
                f"{self.path} holds no files that look like submissions. "
                "Give the folder or zip of submissions."
            )
        self.remarks = [printable(remark) for remark in layout.remarks]
        found = _grouped(layout.students)
        _doubt_lookalikes(found)
        for submission in found:  # only now, since two names may print alike
            submission.student = printable(submission.student)
        return sorted(found, key=lambda s: (s.student.casefold(), s.student))

    def _members(self, archive: zipfile.ZipFile) -> list[Entry]:
        try:
            reading = archives.read_names(archive, self._legacy)
            entries = archives.paths(archive, reading.encoding)
        except UnicodeError:
            raise CourseError(
                f"The names in {self.path} do not fit the encoding that was tried. Give theirs "
                "with --zip-encoding NAME, such as cp850 or gbk, or unpack the zip first."
            ) from None
        if not reading.is_unicode:
            self.notices = [Notice("zip", self.path.name, reading.encoding)]
        return entries

    def _listing(self, leave_out: Sequence[Path]) -> Iterator[Entry]:
        """Every file and folder, since an empty folder is a student too. No link is followed."""
        root, ours = self.path.resolve(), {str(path.resolve()) for path in leave_out}
        for place, folders, files in os.walk(root):
            above = Path(place).relative_to(root).parts
            folders[:] = [
                name
                for name in folders
                if not _is_litter(name)
                and os.path.join(place, name) not in ours
                and not os.path.exists(os.path.join(place, name, "pyvenv.cfg"))
            ]
            yield from (((*above, name, ""), -1) for name in folders)
            yield from (((*above, n), -1) for n in files if os.path.join(place, n) not in ours)

    def _text_of(self, entry: Entry) -> str:
        try:
            return decode(self._read(entry), "utf-8").text
        except (Unreadable, UnicodeError):
            return ""

    def _entries_of(self, entry: Entry) -> list[Entry]:
        """What a zip in the download holds. If it cannot be read, `contents` will say why."""
        try:
            limits = archives.CLASS_BYTES, archives.CLASS_ENTRIES
            with archives.open_zip(io.BytesIO(self._read(entry)), *limits) as archive:
                return archives.members(archive, archives.STANDARD_ENCODING)
        except Unreadable:
            return []

    def contents(self, submission: Submission) -> tuple[list[File], list[Notice]]:
        """A student's files, read only when asked for. A student's own zip is looked into."""
        files: list[File] = []
        notices: list[Notice] = []
        for name, entry in submission.files:
            read = functools.partial(self._read, entry)
            is_zip = name.lower().endswith(".zip")
            found, said = _inside(name, read, self._legacy) if is_zip else ([(name, read)], [])
            files += [*found, *((checkpoint_of(name), copy) for copy in self._checkpoint(entry))]
            notices += said
        return files, notices

    def _checkpoint(self, entry: Entry) -> list[Callable[[], bytes]]:
        parts, index = entry
        if self._archive:
            return archives.checkpoint(self._archive, index)
        copy = checkpoint_of("/".join(parts))
        is_there = os.path.isfile(self.path / copy) and not (self.path / copy).parent.is_symlink()
        return [functools.partial(self._read, ((copy,), -1))] if is_there else []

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
    files += [
        (checkpoint_of("/".join((name, *parts))), copy)
        for parts, index in entries
        for copy in archives.checkpoint(archive, index)
    ]
    return files, notices


def _is_litter(name: str) -> bool:
    """On Moodle, a student who has only one name may have a full stop as the other."""
    return is_system(name) and (name.startswith("._") or "_assignsubmission_" not in name)


def _without_litter(entries: Iterable[Entry]) -> Iterator[Entry]:
    """A folder of nothing but litter is kept, as an empty one. So is a hidden notebook."""
    for parts, index in entries:
        at = next((at for at, part in enumerate(parts) if _is_litter(part)), None)
        name = parts[-1]
        is_hidden_work = name[:1] == "." and name[1:2].isalnum() and name.endswith(SUFFIXES)
        if at is None or (at == len(parts) - 1 and is_hidden_work):
            yield parts, index
        elif at:
            yield (*parts[:at], ""), -1


def _grouped(students: Iterable[tuple[Item, Upload]]) -> list[Submission]:
    found: dict[tuple[str, ...], Submission] = {}
    for item, upload in sorted(students, key=lambda pair: (pair[1].order, pair[0].name)):
        new = Submission(upload.student, upload.platform, upload.id, prefix=upload.prefix)
        owner = tuple(unicodedata.normalize("NFC", part) for part in upload.owner)
        submission = found.setdefault(owner, new)
        submission.late |= upload.late
        submission.doubt(upload.doubt)
        for entry in item.entries:
            below = entry[0][item.depth + 1 :]
            name = "/".join(below) if below else upload.file
            if name and entry[0][-1] and not (below and is_system(below[-1])):
                submission.files.append((name, entry))
    return list(found.values())


def _doubt_lookalikes(submissions: Sequence[Submission]) -> None:
    """They are never merged, since handout (1) and handout (2) may be two students' work."""
    by_id, by_name = defaultdict(list), defaultdict(list)
    for submission in submissions:
        if submission.id:
            by_id[submission.platform, submission.id].append(submission)
        else:
            by_name[folded(submission.student)].append(submission)
    for submission in (s for some in by_id.values() if len(some) > 1 for s in some):
        submission.doubt(_SAME_ID.format(id=submission.id))
    alike = {name for name, some in by_name.items() if len(some) > 1}
    for name, (first, *_) in by_name.items():
        if not first.platform and original(name) != name and original(name) in by_name:
            alike |= {name, original(name)}
    for submission in (s for name in alike for s in by_name[name]):
        submission.doubt(_ALIKE.format(student=submission.student))
