"""Chapter 9: every head of a model on one sentence, searched for four habits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.figures._live._embed import LiveFigure


def figure(tokens: Sequence[str], weights: Any) -> LiveFigure:
    """`weights` is the causal attention among the n `tokens`, of shape (blocks, heads, n, n)."""
    weights, n = np.asarray(weights, dtype=float), len(tokens)
    if n < 2 or weights.shape[2:] != (n, n):
        raise ValueError(
            "gpt2_heads: give n tokens, 2 or more, and weights of shape (blocks, heads, n, n), "
            f"not {n} tokens and shape {weights.shape}."
        )
    habits = [
        {"name": name, "pairs": pairs, "scores": _scores(weights, pairs)}
        for name, pairs in _habits([token.strip() or token for token in tokens]).items()
        if pairs
    ]
    # Only the triangle that the causal mask leaves, which halves the size.
    triangles = [
        [[row[: i + 1].round(3) for i, row in enumerate(head)] for head in block]
        for block in weights
    ]
    data = {"tokens": list(tokens), "weights": triangles, "habits": habits}
    return LiveFigure("gpt2_heads", "Search GPT-2's heads", data, digits=4)


def _habits(words: list[str]) -> dict[str, list[tuple[int, int]]]:
    """The (query, key) pairs on which a head with each habit would put its weight."""
    later = range(1, len(words))
    copies = [(i, j) for i in later for j in range(i) if words[i] == words[j]]
    return {
        "the previous token": [(i, i - 1) for i in later],
        "an earlier copy of the token": copies,
        "the token after that copy": [(i, j + 1) for i, j in copies],
        "the first token": [(i, 0) for i in later],
    }


def _scores(weights: Any, pairs: list[tuple[int, int]]) -> Any:
    """Each head's weight on those keys, averaged over the queries that have any."""
    queries, keys = np.transpose(pairs)
    return weights[..., queries, keys].sum(axis=-1) / len(set(queries))
