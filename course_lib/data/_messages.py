"""The reader's one error, and the values that fill the slots of its messages."""

from collections.abc import Iterable
from itertools import groupby

from course_lib._errors import ExplainedError


class TableError(ExplainedError):
    """A file that cannot be read as a table. The message gives the cause and the remedy."""


def quote(*texts: str, most: int = 3) -> str:
    """Pieces of the file, few and short enough to sit in a sentence."""
    return _few([repr(text if len(text) <= 40 else text[:37] + "...") for text in texts], most)


def spans(lines: Iterable[int]) -> str:
    """Line numbers with runs joined, as in "1-3, 9"."""
    pairs = groupby(enumerate(sorted(lines)), key=lambda pair: pair[1] - pair[0])
    runs = [[line for _, line in run] for _, run in pairs]
    return _few([f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs], 5)


def counted(n: int, one: str, many: str, **slots: str) -> str:
    """The whole message that suits the number `n`, as gettext's ngettext would choose it."""
    return (one if n == 1 else many).format(n=f"{n:,}", **slots)


def _few(items: list[str], most: int) -> str:
    return ", ".join(items[:most]) + (f", ... (+{len(items) - most:,})" if items[most:] else "")
