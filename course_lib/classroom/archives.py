"""Reads zip files without unpacking them, and refuses the dangerous ones."""

import functools
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from course_lib._text import Reading, decode
from course_lib.classroom.names import is_system
from course_lib.submissions.attachments import checkpoint_of
from course_lib.submissions.files import MOST_BYTES, Unreadable, check_size

CLASS_BYTES = 20 * 2**30
CLASS_ENTRIES = 200_000
STUDENT_BYTES = 200 * 2**20
STUDENT_ENTRIES = 2_000

#: What zip tools write names in, where they do not use UTF-8. On Windows it is the DOS code page,
#: which in the West and in Russia is not that of text files. cp850 has cp437's accented letters.
ZIP_LEGACY = ("cp850", "cp866", "gb18030", "cp949", "cp932")
#: What the zip format prescribes for an unmarked name, and so how Python has read it.
STANDARD_ENCODING = "cp437"

_UTF8 = 0x800
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


def open_zip(source: Path | BinaryIO, most_bytes: int, most_entries: int) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(source)
    except _DAMAGE:
        raise Unreadable(
            "it is not a zip file, or is damaged. Download or make it again."
        ) from None
    entries = archive.infolist()
    escaping = next((e.filename for e in entries if _escapes(e.filename)), None)
    if escaping is not None:
        refusal = (
            f"its entry {escaping[:80]!r} points outside the zip's own folder. "
            "Make a zip of the notebooks alone."
        )
    elif len(entries) > most_entries:
        refusal = f"it holds more than {most_entries:,} files. Make a zip of the notebooks alone."
    elif sum(entry.file_size for entry in entries) > most_bytes:
        refusal = (
            f"it expands to more than {most_bytes // 2**20:,} MB. "
            "Make a zip of the notebooks alone."
        )
    else:
        return archive
    archive.close()
    raise Unreadable(refusal)


def _escapes(name: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:[/\\]", name)) or ".." in re.split(r"[/\\]", name)


def read_names(archive: zipfile.ZipFile, legacy: Sequence[str]) -> Reading:
    """The names whose encoding the zip does not state, read together. May raise UnicodeError."""
    names = b"\n".join(filter(None, map(_unmarked_name, archive.infolist())))
    return decode(names, legacy=legacy) if names else Reading("", "ascii")


def _unmarked_name(entry: zipfile.ZipInfo) -> bytes:
    """The bytes of a name that is neither ASCII nor marked as UTF-8, or else none."""
    stored = entry.orig_filename
    # Since Python 3.12, a UTF-8 copy in an extra field takes the stored name's place.
    if (
        stored.isascii()
        or entry.flag_bits & _UTF8
        or entry.filename != zipfile.ZipInfo(stored).filename
    ):
        return b""
    return stored.encode(STANDARD_ENCODING)


def paths(archive: zipfile.ZipFile, encoding: str) -> list[tuple[tuple[str, ...], int]]:
    """Each entry's path, in parts, and its index in the archive. A folder's ends with "".

    `encoding` is from `read_names`.
    """
    found = []
    for index, entry in enumerate(archive.infolist()):
        name = _unmarked_name(entry).decode(encoding) or entry.filename
        if parts := tuple(part for part in re.split(r"[/\\]", name) if part not in ("", ".")):
            found.append(((*parts, "") if name.endswith(("/", "\\")) else parts, index))
    return sorted(found)


def members(archive: zipfile.ZipFile, encoding: str) -> list[tuple[tuple[str, ...], int]]:
    """Those of the `paths` that are files, and that a person made."""
    found = paths(archive, encoding)
    return [(parts, i) for parts, i in found if parts[-1] and not any(map(is_system, parts))]


def checkpoint(archive: zipfile.ZipFile, index: int) -> list[Callable[[], bytes]]:
    """What reads Jupyter's copy of a member, if the archive has one."""
    entry = archive.NameToInfo.get(checkpoint_of(archive.infolist()[index].filename))
    return [functools.partial(_read, archive, entry)] if entry else []


def read_member(archive: zipfile.ZipFile, index: int) -> bytes:
    return _read(archive, archive.infolist()[index])


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    check_size(entry.file_size)
    if entry.flag_bits & 1:
        raise Unreadable("it is locked with a password. Hand it in without one.")
    # The other methods decompress a whole block at once, however large it turns out to be.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it uses an unusual compression method. Zip it with the default settings.")
    try:
        with archive.open(entry) as file:
            return file.read(MOST_BYTES)
    except _DAMAGE:
        raise Unreadable("it is damaged inside its zip. Download or make the zip again.") from None
