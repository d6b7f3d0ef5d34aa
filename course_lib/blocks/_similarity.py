"""Comparing vectors by direction."""

import numpy as np

from course_lib.blocks import _rules as rules
from course_lib.blocks._contract import Array, contract


@contract(rules.no_zero_rows("a", "b"), a="n d", b="m d")
def cosine_similarity(a: Array, b: Array) -> Array:
    """The cosine of the angle between every row of a and every row of b."""
    a_unit = a / np.linalg.norm(a, axis=1, keepdims=True)  # (n, d)
    b_unit = b / np.linalg.norm(b, axis=1, keepdims=True)  # (m, d)
    return a_unit @ b_unit.T  # (n, m)


@contract(
    rules.no_zero_rows("table"),
    rules.ids("start", "minus", "plus", below="vocabulary"),
    table="vocabulary d",
)
def analogy(table: Array, start: int, minus: int, plus: int) -> int:
    """The id nearest to start - minus + plus, other than those three."""
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    scores = unit @ (unit[start] - unit[minus] + unit[plus])
    scores[[start, minus, plus]] = -np.inf  # not 0, which would beat a negative score
    return int(scores.argmax())
