"""Tells the cells that the course wrote from a learner's own.

A lesson's cells train models, and a handout's first cell replaces the checker, so neither is ever
replayed. `lesson_cells.txt` holds the id and a digest of each code cell that a lesson has had.
"""

import base64
import binascii
import hashlib
import re
from functools import cache
from pathlib import Path

from course_lib.submissions.files import Document

LESSON_CELLS = Path(__file__).with_name("lesson_cells.txt")
_SET_UP = re.compile(r"""_checker\.write_bytes\(\s*base64\.b64decode\(\s*["']([^"']*)["']""")
#: A few cells, such as an import, may be a lesson's by chance.
_LEAST_IN_A_LESSON = 5


def digest(source: str) -> str:
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:10]


@cache
def _lesson_cells() -> frozenset[str]:
    return frozenset(LESSON_CELLS.read_text(encoding="ascii").split())


def given_cells(document: Document) -> set[int]:
    """A lesson's cell is known by its id even if it was edited, and by its text if it lost that."""
    known = _lesson_cells()
    given = {n for n, source in document.cells if document.ids.get(n) in known}
    if len(document.cells) >= _LEAST_IN_A_LESSON:
        alike = {n for n, source in document.cells if digest(source) in known}
        given |= alike if given or len(alike) >= _LEAST_IN_A_LESSON else set()
    return given | {n for n, source in document.cells if _SET_UP.search(source)}


def handouts_checker(document: Document) -> bytes:
    """The zip that a handout carries, or nothing if this is no handout."""
    found = next(filter(None, (_SET_UP.search(source) for _, source in document.cells)), None)
    try:
        return base64.b64decode(found[1]) if found else b""
    except (binascii.Error, ValueError):
        return b""
