"""The class's progress bar, on standard error."""

import io
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

_FORMAT = "Grading {percentage:3.0f}% |{bar:30}| {n}/{total} [{elapsed}<{remaining}]"


def progress(items: Iterable[T], total: int) -> AbstractContextManager[Iterable[T]]:
    """Redrawn in place on a terminal, and a line every few seconds in a log."""
    file, seconds = (sys.stderr, 0.1) if sys.stderr.isatty() else (_Log(), 5)
    return tqdm(items, total=total, file=file, mininterval=seconds, miniters=1, bar_format=_FORMAT)


class _Log(io.TextIOBase):
    """Gives each drawing of the bar a line of its own, without the carriage returns."""

    def write(self, text: str) -> int:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)
