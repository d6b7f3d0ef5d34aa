"""From a path to bytes, and from bytes to text, refusing what cannot be a table."""

import re
from difflib import get_close_matches
from pathlib import Path

from course_lib._text import Reading, decode
from course_lib.data._messages import TableError

MAX_MB = 50
SAVE_AS = "Save the table as CSV or .xlsx."
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": f"this is an old .xls workbook, or one with a password. {SAVE_AS}",
    b"\x1f\x8b": "this is compressed with gzip. Unpack it first.",
    b"%PDF-": f"this is a PDF. {SAVE_AS}",
    b"{\\rtf": "this is rich text. Save it as plain text.",
    b"PAR1\x15": "this is a Parquet file. Read it with pandas.read_parquet.",
    b"\x93NUMPY": "this is a NumPy array. Read it with numpy.load.",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1e]")


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise TableError(_not_a_file(path))
        if (size := path.stat().st_size / 1e6) > MAX_MB:
            raise TableError(
                f"the file is {size:,.1f} MB, and the limit is {MAX_MB} MB. "
                "Save a part of it, or read it with pandas."
            )
        data = path.read_bytes()
    except OSError as error:
        raise TableError(
            f"cannot open the file ({error.strerror}). "
            "Check its path and permissions, and close it in other programs."
        ) from None
    for signature, message in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise TableError(message)
    return data


def read_text(data: bytes, encoding: str | None) -> Reading:
    try:
        reading = decode(data, encoding)
    except UnicodeError as error:
        name = encoding or getattr(error, "encoding", "utf-8")
        _refuse_binary(data[:100_000].decode(name, "replace"))
        before = data[: getattr(error, "start", 0)].decode(name, "replace")
        line = len(re.split(r"\r\n?|\n", before))
        raise TableError(
            f"line {line} is not valid {name.upper()}. Save the file as UTF-8, "
            "or name its encoding, as in encoding='cp1252' or encoding='gbk'."
        ) from None
    _refuse_binary(reading.text[:100_000].rstrip("\0"))
    return reading


def _refuse_binary(head: str) -> None:
    if len(_CONTROL.findall(head)) > max(1, len(head) / 25):
        raise TableError(f"this is a binary file, or needs encoding='utf-16-le'. {SAVE_AS}")


def _not_a_file(path: Path) -> str:
    folder = path.absolute().parent
    if path.is_dir():
        return "this is a folder. Give the path of a file inside it."
    if str(path).startswith(("http:", "https:")):
        return "this is a web address. Download the file, and give its path."
    if not folder.is_dir():
        return f"there is no folder {folder}. Check the path."
    similar = get_close_matches(path.name, [entry.name for entry in folder.iterdir()], n=1)
    remedy = f"Did you mean {similar[0]!r}?" if similar else "Check the name, or give a full path."
    return f"there is no such file in {folder}. {remedy}"
