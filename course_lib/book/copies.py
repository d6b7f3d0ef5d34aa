"""Gives a learner their own copy of each page, and keeps it up to date until they change it."""

import contextlib
import itertools
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from course_lib._errors import CourseError
from course_lib.book.sources import Book
from course_lib.book.versions import RECORD, History, Version, version_of

# Sphinx fills this page in, so it only reads well on the site.
_SITE_ONLY = {"reference.md"}

_AGAIN = "and run `course start` again."
#: What may become of a page that is already there.
_SAID = {
    "untouched": "Updated {name}, which you had not changed.",
    "run": "Updated {name}, whose text you had not changed. "
    "Your copy, with its outputs, is now {backup}.",
    "cut": "Restored {name}, which was cut short and held none of your work.",
    "damaged": "Restored {name}, which was damaged. "
    "The damaged file may hold work of yours, and is now {backup}.",
    "edited": "Kept {name}, which you have changed. To start it afresh, rename it " + _AGAIN,
    "behind": "Kept {name}, which you have changed. "
    "The course has a new version: to get it, rename your copy " + _AGAIN,
    "foreign": "Kept {name}, which is not a notebook. To get the course's, rename it " + _AGAIN,
    "not a file": "Kept {name}, which is a link or a folder. "
    "To get the course's page, rename it " + _AGAIN,
    "protected": "Kept {name}, which its permissions protect. "
    "To get the course's page, change them or rename it, " + _AGAIN,
    "ahead": "Kept {name}, since a later version of the course has been used in this folder. "
    "Update the course, or rename your copy, " + _AGAIN,
}
_REPLACED, _BACKED_UP = {"untouched", "run", "cut", "damaged"}, {"run", "damaged"}


def copy_notebooks(book: Book, folder: Path, tell: Callable[[str], object]) -> None:
    """`tell` is given a sentence for each page that is replaced or kept, and one to sum up."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Name a folder to keep your notebooks in.")
    folder.mkdir(parents=True, exist_ok=True)
    history, outcomes = History(folder), []
    try:
        for page in (page for page in book.pages if page.name not in _SITE_ONLY):
            try:
                outcome, backup = _copy(page.read_bytes(), folder / page.name, history)
            except OSError as error:
                raise CourseError(
                    f"{page.name} could not be copied to {folder}: {error.strerror or error}. "
                    "Check the folder's permissions and the free space, " + _AGAIN
                ) from None
            outcomes.append(outcome)
            if outcome in _SAID:
                tell(_SAID[outcome].format(name=page.name, backup=backup))
    finally:
        if not history.is_newer:
            with contextlib.suppress(OSError):  # a folder that cannot be written can still be read
                _write(folder / RECORD, history.as_json())
    copied = sum(outcome == "missing" or outcome in _REPLACED for outcome in outcomes)
    current = f" Already up to date: {n}." if (n := outcomes.count("current")) else ""
    tell(f"Copied {copied} {'file' if copied == 1 else 'files'} to {folder}.{current}")


def _copy(ours: bytes, target: Path, history: History) -> tuple[str, str]:
    """What became of the page, and the name of its backup if it got one."""
    version, backup = version_of(target.name, ours), ""
    if version is None:
        raise CourseError(f"The course's own {target.name} is damaged. Install the course again.")
    if not os.path.lexists(target):
        outcome = "missing"
        _write(target, ours)
    elif target.is_symlink() or not target.is_file():
        outcome = "not a file"
    else:
        try:
            theirs = target.read_bytes()
            outcome = _judge(target.name, theirs, ours, version, history)
            if outcome in _REPLACED:
                if not target.stat().st_mode & stat.S_IWUSR:
                    return "protected", ""
                backup = _back_up(target, theirs) if outcome in _BACKED_UP else ""
                _write(target, ours, replaces=theirs)
        except PermissionError:
            outcome = "protected"
    if outcome in {"missing", "current", *_REPLACED}:
        history.add(target.name, version)
    return outcome, backup


def _judge(name: str, theirs: bytes, ours: bytes, latest: Version, history: History) -> str:
    found, given = version_of(name, theirs), history.given(name)
    if found and found.text == latest.text and (found == latest or found not in given):
        return "current"
    # A crash can leave zeros where the rest of a file should be.
    start = theirs.rstrip(b"\0").replace(b"\r\n", b"\n").removesuffix(b"\r")
    is_ours = found is not None and any(found.text == version.text for version in given)
    is_ahead = history.has_passed(name, latest)
    if is_ahead and found and (is_ours or history.is_newer):
        return "ahead"
    if is_ours:
        return "untouched" if found in given else "run"
    if ours.replace(b"\r\n", b"\n").startswith(start):
        return "cut"
    if found is None:
        return "damaged" if b'"cell' in start or start.lstrip().startswith(b"{") else "foreign"
    return "edited" if is_ahead or (given and given[-1].text == latest.text) else "behind"


def _back_up(target: Path, content: bytes) -> str:
    """Its name ends in `.bak`, so that the learner sees it and `course grade` does not read it."""
    stems = itertools.chain([target.stem], (f"{target.stem}-{n}" for n in itertools.count(2)))
    paths = (target.with_name(f"{stem}{target.suffix}.bak") for stem in stems)
    backup = next(path for path in paths if not os.path.lexists(path) or _holds(path, content))
    _write(backup, content)
    return backup.name


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and not path.is_symlink() and path.read_bytes() == content


def _write(target: Path, content: bytes, replaces: bytes | None = None) -> None:
    """Whole or not at all, and not if the file no longer holds what it `replaces`."""
    if _holds(target, content):
        return
    draft = target.with_name(f".{target.name}.{os.getpid()}.unfinished")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if replaces is not None:
            shutil.copymode(target, draft)
            if not _holds(target, replaces):
                raise CourseError(f"{target} was saved as it was being updated. Close it, {_AGAIN}")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
