"""Turning words into vectors."""

import numpy as np

from course_lib.blocks import _rules as rules
from course_lib.blocks._contract import Array, contract


@contract(rules.count("size"), rules.ids("ids", below="size"), ids="int ...")
def one_hot(ids: Array, size: int) -> Array:
    """For each id, a vector of zeros with a 1 at that id."""
    matches = ids[..., None] == np.arange(size)  # (..., 1) against (size,) gives (..., size)
    return matches.astype(float)


@contract(rules.ids("ids", below="vocabulary"), ids="int batch n", table="vocabulary d")
def mean_embedding(ids: Array, table: Array, pad_id: int = 0) -> Array:
    """One vector for each sentence: the mean of its real tokens' vectors."""
    real = (ids != pad_id)[:, :, None]  # (batch, n, 1)
    total = (table[ids] * real).sum(axis=1)  # (batch, d)
    count = real.sum(axis=1, dtype=table.dtype)  # (batch, 1)
    return total / np.maximum(count, 1)


@contract(rules.finite("counts"), rules.counts, counts="n m")
def ppmi(counts: Array) -> Array:
    """The log of how many times more often than chance each pair occurs, or 0 if it does not."""
    rows = counts.sum(axis=1, keepdims=True)  # (n, 1)
    columns = counts.sum(axis=0, keepdims=True)  # (1, m)
    expected = rows * columns / counts.sum()  # (n, m)
    ratio = counts / np.where(expected > 0, expected, 1)  # where 0 is expected, the count is 0
    return np.log(np.maximum(ratio, 1))  # log(1) is 0, and log(0) is never taken
