"""Chapter 4: where each token looks, with and without the scale and the causal mask."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure


def figure(tokens: Sequence[str], vectors: Mapping[str, tuple[Any, Any]]) -> LiveFigure:
    """`vectors` holds a pair of queries and keys, each `(n, d_k)`, for each stop of a slider.

    A pair's name is what the slider shows as its width. Seven short tokens fit on a phone.
    """
    n = len(tokens)
    if n == 0 or not vectors:
        raise ValueError("attention: give at least one token, and one pair of queries and keys.")
    heads = []
    for name, pair in vectors.items():
        q, k = (np.asarray(part, dtype=float) for part in pair)
        if q.ndim != 2 or q.shape != k.shape or len(q) != n:
            raise ValueError(
                f"attention: the queries and keys of {name!r} must both have shape ({n}, d_k), "
                f"not {q.shape} and {k.shape}."
            )
        products = q @ k.T
        scaled = products / np.sqrt(q.shape[1])
        heads.append({"name": name, "plain": _weighed(products), "scaled": _weighed(scaled)})
    data = {"tokens": list(tokens), "heads": heads, "causal": blocks.causal_mask(n)}
    return LiveFigure("attention", "Follow one token's attention", data)


def _weighed(scores: Any) -> dict[str, Any]:
    masked = np.where(blocks.causal_mask(len(scores)), scores, -np.inf)
    return {
        "scores": scores,
        "deviation": scores.std(),
        "open": blocks.softmax(scores),
        "masked": blocks.softmax(masked),
    }
