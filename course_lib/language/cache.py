"""The key-value cache: `blocks.cached_attention`, arranged so that no step copies the past.

A network's cache is a list, with one `Past` for each block.
"""

from collections.abc import Callable

import numpy as np

from course_lib.blocks import causal_mask
from course_lib.blocks._contract import Array

#: Queries attend this many at a time, which skips most of the scores that the mask would hide.
STRIPE = 64


class Past:
    """One block's keys and values for the tokens so far, with `room` for that many in all."""

    def __init__(self, room: int) -> None:
        self._room, self._length = room, 0

    def __len__(self) -> int:
        return self._length

    def add(self, k: Array, v: Array) -> tuple[Array, Array]:
        """Store the new tokens' keys and values, each (heads, n, d), and return all m of them."""
        start, end = self._length, self._length + k.shape[1]
        if start == 0:
            self._keys = np.empty((len(k), self._room, k.shape[2]), k.dtype)
            self._values = np.empty((len(v), self._room, v.shape[2]), v.dtype)
        self._keys[:, start:end], self._values[:, start:end] = k, v
        self._length = end
        return self._keys[:, :end], self._values[:, :end]


def causally(attention: Callable[..., Array], q: Array, k: Array, v: Array) -> Array:
    """`attention` with a causal mask, where the n queries are the last of the m tokens."""
    n, m = q.shape[1], k.shape[1]
    if n == 1:  # the last token may look at them all
        return attention(q, k, v, None)
    mask, stripes = causal_mask(m)[m - n :], []
    for start in range(0, n, STRIPE):
        rows, seen = slice(start, start + STRIPE), slice(m - n + start + STRIPE)
        stripes.append(attention(q[:, rows], k[:, seen], v[:, seen], mask[rows, seen]))
    return np.concatenate(stripes, axis=1)
