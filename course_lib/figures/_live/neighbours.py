"""Chapter 2: a word's nearest neighbours, as more and more columns of its vector are kept."""

import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.figures._live._embed import LiveFigure

#: One character stands for each number, so that thousands of vectors fit in a page.
LEVELS = (string.digits + string.ascii_letters)[:61]


def figure(words: Sequence[str], table: Any, word: str, other: str) -> LiveFigure:
    """`table` has a row for each of `words`, and its most important columns come first.

    The figure opens on `word`, compared with `other`.
    """
    words, table = list(words), np.asarray(table, dtype=float)
    if table.ndim != 2 or len(table) != len(words) or table.shape[1] < 2:
        raise ValueError(
            f"neighbours: the table needs a row for each of the {len(words)} words and at least "
            f"2 columns, but its shape is {table.shape}."
        )
    for start in (word, other):
        if start not in words:
            raise ValueError(f"neighbours: {start!r} is not one of the words.")
    data = {"words": words, "rows": _packed(table), "levels": LEVELS, "start": [word, other]}
    return LiveFigure("neighbours", "Find a word's neighbours", data)


def _packed(table: Any) -> list[str]:
    """A string for each row. A cosine ignores length, so each row can use all the levels."""
    middle = len(LEVELS) // 2
    largest = np.abs(table).max(axis=1, keepdims=True)
    steps = np.rint(middle * table / np.where(largest > 0, largest, 1)).astype(int)
    return ["".join(LEVELS[middle + step] for step in row) for row in steps.tolist()]
