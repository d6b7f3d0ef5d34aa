"""Sorts what a learner handed in: the files that are graded, and the rest, which may hide work."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from course_lib._text import printable
from course_lib.submissions.files import SUFFIXES, Document, File, Unreadable, parse

MOST_FILES = 100
CHECKPOINTS = ".ipynb_checkpoints"
_DATA = re.compile(
    r"\.(csv|tsv|xlsx?|np[yz]|pkl|parquet|h5|keras|safetensors|pyc|png|jpe?g|gif|svg|webp)$",
    re.IGNORECASE,
)
_DEF = re.compile(rb"\bdef(?:\s|&nbsp;)+(\w+)")
_NOT_TEXT = re.compile(rb"%PDF|PK\x03\x04|Rar!|7z\xbc\xaf|\x1f\x8b|\xd0\xcf\x11|\xfd7zXZ|BZh")


@dataclass(frozen=True)
class Unread:
    """A file that is not graded, though it could hold code."""

    name: str
    functions: frozenset[str] | None
    """Those that its text defines, or None if it is not text."""


@dataclass
class Attachments:
    documents: list[Document] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    checkpoints: list[Document] = field(default_factory=list)
    """Jupyter's copies of the notebooks. They are never graded."""

    def is_export(self, file: Unread) -> bool:
        """Whether it is a web page or a PDF that was made from a file that is graded."""
        path = PurePosixPath(file.name)
        stems = {PurePosixPath(document.name).stem for document in self.documents}
        return path.suffix.lower() in (".html", ".htm", ".pdf") and path.stem in stems


def sort_out(files: Iterable[File], legacy: Sequence[str]) -> Attachments:
    # Code comes first, so that a folder of data cannot crowd it out.
    handed = sorted(files, key=lambda file: not _is_code(file[0]))
    copies = [file for file in handed if CHECKPOINTS in file[0].split("/")]
    handed = [file for file in handed if file not in copies]
    has_code = any(_is_code(name) for name, _ in handed)
    handed = [file for file in handed if not (has_code and _DATA.search(file[0]))]
    found, empty = Attachments(), []
    for name, read in ((printable(name), read) for name, read in handed[:MOST_FILES]):
        try:
            content = read()
            is_notebook = (
                content.lstrip(b"\xef\xbb\xbf \r\n")[:1] == b"{" and b'"cell_type"' in content
            )
            if name.lower().endswith(".py") and not content.strip():
                empty.append(name)  # such as `__init__.py`
            elif _is_code(name) or is_notebook or not has_code:
                found.documents.append(parse(name, content, legacy))
            else:
                found.unread.append(Unread(name, _functions(content)))
        except Unreadable as error:
            if _is_code(name) or not has_code:
                found.problems.append(f"{name} could not be read: {error}")
            else:
                found.unread.append(Unread(name, None))
    for name, _ in handed[MOST_FILES : MOST_FILES + 1]:
        found.problems.append(
            f"{printable(name)} could not be read: only {MOST_FILES} files are read. Hand in fewer."
        )
    for name, read in copies[:MOST_FILES]:
        with contextlib.suppress(Unreadable):
            found.checkpoints.append(parse(printable(name), read(), legacy))
    if not found.documents:
        found.problems += [f"{n} could not be read: it is empty. Save it again." for n in empty]
    return found


def checkpoint_of(notebook: str) -> str:
    """Where Jupyter keeps its copy of the notebook at this path."""
    folder, slash, name = notebook.rpartition("/")
    return f"{folder}{slash}{CHECKPOINTS}/{name.removesuffix('.ipynb')}-checkpoint.ipynb"


def _is_code(name: str) -> bool:
    return name.lower().endswith((*SUFFIXES, ".zip"))


def _functions(content: bytes) -> frozenset[str] | None:
    if _NOT_TEXT.match(content):
        return None
    # Names are ASCII, so this finds them in any encoding, and between a web page's tags.
    text = re.sub(rb"<[^<>]{0,200}>", b"", content.replace(b"\0", b""))
    return frozenset(name.decode() for name in _DEF.findall(text))
