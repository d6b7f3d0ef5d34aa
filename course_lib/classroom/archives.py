"""Reads zip files without unpacking them, and refuses the dangerous ones."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from course_lib.submissions.files import MOST_BYTES, Unreadable, check_size, is_litter

CLASS_BYTES = 20 * 2**30
CLASS_ENTRIES = 200_000
STUDENT_BYTES = 200 * 2**20
STUDENT_ENTRIES = 2_000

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


def members(archive: zipfile.ZipFile) -> list[tuple[tuple[str, ...], int]]:
    """Each file's path, in parts, and its index in the archive."""
    paths = (
        (tuple(part for part in re.split(r"[/\\]", _name(entry)) if part not in ("", ".")), index)
        for index, entry in enumerate(archive.infolist())
        if not entry.is_dir()
    )
    return sorted((parts, i) for parts, i in paths if parts and not any(map(is_litter, parts)))


def _name(entry: zipfile.ZipInfo) -> str:
    """Many tools store UTF-8 or GBK names unmarked, and Python then reads code page 437."""
    if not entry.flag_bits & 0x800:
        for encoding in ("utf-8", "gb2312"):
            try:
                return entry.filename.encode("cp437").decode(encoding)
            except UnicodeError:
                continue
    return entry.filename


def read_member(archive: zipfile.ZipFile, index: int) -> bytes:
    entry = archive.infolist()[index]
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
