"""Reads a learner's notebooks and Python files into cells of code."""

import contextlib
import functools
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

from course_lib._errors import CourseError
from course_lib._text import LEGACY, decode

#: A file's name, and a function that reads it or raises `Unreadable`.
File = tuple[str, Callable[[], bytes]]

SUFFIXES = (".ipynb", ".py")
MOST_BYTES = 50 * 2**20
MOST_CODE = 2**20
MOST_LINES = 20_000
#: In the answers that the site saves, a cell's id is its exercise's name and this.
_EDITOR = "--editor"
_OTHER_KIND = "it is neither a notebook nor Python code. Save it as .ipynb or .py."
_SAVE_AGAIN = "Save or download it again as .ipynb."


class Unreadable(Exception):
    """A file that cannot be graded. The message gives the cause and the remedy."""


@dataclass(frozen=True, eq=False)
class Document:
    """A file's code. A cell is numbered among all the cells; a script is one cell, numbered 0."""

    name: str
    cells: tuple[tuple[int, str], ...]
    editors: Mapping[int, str] = field(default_factory=dict)
    """The cells that were written in the site's editors, each with its exercise's name."""
    encoding: str = ""
    """What it was read as, if that was not Unicode. Its owner must then be told."""
    ids: Mapping[int, str] = field(default_factory=dict)
    prose: Mapping[int, str] = field(default_factory=dict)
    """The Markdown and raw cells."""
    outputs: Mapping[int, str] = field(default_factory=dict)
    """The text that was saved under each cell that mentions `check`."""

    def place(self, cell: int) -> str:
        if not self.name:  # still on the site, where there is no file
            return f"the `{self.editors[cell]}` editor" if cell in self.editors else "the page"
        return f"{self.name}, cell {cell}" if cell else self.name


def is_litter(name: str) -> bool:
    """Checkpoints, environments and the like: files and folders that are nobody's work."""
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "_build", "site-packages")


def files_in(folder: Path) -> Iterator[Path]:
    """Every file below `folder`, in a fixed order. Linked folders are not followed."""
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not is_litter(name) and not Path(root, name, "pyvenv.cfg").exists()
        )
        yield from (Path(root, name) for name in sorted(names) if not is_litter(name))


def gather(paths: Sequence[Path]) -> list[File]:
    """The files named, and the notebooks and scripts in the folders named, each once."""
    found: dict[Path, str] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"{path} does not exist. Give a notebook, a .py file or a folder.")
        if not path.is_dir():
            found.setdefault(path.resolve(), path.name)
        for file in files_in(path):
            if file.suffix.lower() in SUFFIXES:
                found.setdefault(file.resolve(), file.relative_to(path).as_posix())
    return [(name, functools.partial(read_bytes, path)) for path, name in found.items()]


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Unreadable(
            f"it is larger than {MOST_BYTES // 2**20} MB. Clear its outputs and save it again."
        )


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable("it is not an ordinary file. Give a notebook or a .py file.")
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"{error.strerror}. Check the file's permissions.") from None


def parse(name: str, content: bytes, legacy: Sequence[str] = LEGACY) -> Document:
    """A file's code. `legacy` are the encodings that it may be in, if it is not Unicode."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".ipynb":
        # JSON settles its own encoding, which spares each grading process the detector's memory.
        with contextlib.suppress(ValueError, RecursionError):
            return _within_limits(_notebook(name, json.loads(content, strict=False)))
    try:
        reading = decode(content, legacy=legacy)
    except UnicodeError:
        damaged = "it is damaged, or does not fit the encoding that was tried. Save it as UTF-8."
        raise Unreadable(damaged if suffix in SUFFIXES else _OTHER_KIND) from None
    document = parse_text(name, reading.text)
    return document if reading.is_unicode else replace(document, encoding=reading.encoding)


def parse_text(name: str, text: str) -> Document:
    """A notebook or a script, told apart by what it holds as well as by its name."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Unreadable("it is empty. Save it again.")
    suffix = PurePath(name).suffix.lower()
    if suffix == ".ipynb" or (text.lstrip().startswith("{") and '"cell_type"' in text):
        return _within_limits(_notebook(name, _json(text)))
    if suffix == ".py" and "\0" not in text:
        return _within_limits(Document(name, ((0, text),)))
    raise Unreadable(_OTHER_KIND)


def _within_limits(document: Document) -> Document:
    code = "\n".join(source for _, source in document.cells)
    if len(code) > MOST_CODE or code.count("\n") > MOST_LINES:
        raise Unreadable(
            f"its code runs past 1 MB or {MOST_LINES:,} lines. Remove any pasted data."
        )
    return document


def _json(text: str) -> Any:
    if text.lstrip().startswith("<"):
        raise Unreadable(f"it is a web page, not a notebook. {_SAVE_AGAIN}")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"it is damaged or cut short at line {error.lineno}. {_SAVE_AGAIN}"
        ) from None
    except (ValueError, RecursionError):  # a number too long, or brackets too deep
        return None


def _notebook(name: str, notebook: Any) -> Document:
    try:
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        numbered = dict(enumerate(cells, 1))
        texts = {
            n: "".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n")
            for n, cell in numbered.items()
        }
        code = {n: texts.pop(n) for n, cell in numbered.items() if cell.get("cell_type") == "code"}
        ids = {n: str(cell.get("id")) for n, cell in numbered.items()}
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable(f"it does not have a notebook's structure. {_SAVE_AGAIN}") from None
    editors = {n: id.removesuffix(_EDITOR) for n, id in ids.items() if id.endswith(_EDITOR)}
    outputs = {n: _output(numbered[n]) for n, source in code.items() if "check" in source}
    return Document(name, tuple(code.items()), editors, ids=ids, prose=texts, outputs=outputs)


def _output(cell: Any) -> str:
    with contextlib.suppress(LookupError, TypeError, AttributeError):
        parts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell["outputs"])
        return "\n".join(map("".join, parts))
    return ""
