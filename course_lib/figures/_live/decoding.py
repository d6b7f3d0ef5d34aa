"""Chapter 8: greedy decoding, one step at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure

_START, _END = 1, 2
_BARS = 4


def figure(
    sources: Sequence[str], vocabulary: Sequence[str], logits: Any, weights: Any
) -> LiveFigure:
    """`logits`, of shape (batch, n, vocabulary), come from the model's own greedy choices.

    `weights` is the cross-attention at the same steps, of shape (depth, batch, n, m). Each
    character of a source is a token. Id 1 is the start token, and id 2 is the end token.
    """
    chances, weights = blocks.softmax(logits), np.asarray(weights)
    runs = [
        {"source": list(source), "steps": _steps(vocabulary, rows, looks[..., : len(source)])}
        for source, rows, looks in zip(sources, chances, weights.swapaxes(0, 1), strict=True)
    ]
    data = {"runs": runs, "start": vocabulary[_START], "depth": len(weights)}
    return LiveFigure("decoding", "Watch the decoder write", data, digits=4)


def _steps(vocabulary: Sequence[str], chances: Any, weights: Any) -> list[dict[str, Any]]:
    """The likeliest tokens and each layer's weights, at every step as far as the end token."""
    steps = []
    for i, row in enumerate(chances):
        best = np.argsort(-row, kind="stable")[:_BARS]
        tokens = [vocabulary[token] for token in best]
        steps.append({"tokens": tokens, "chances": row[best], "weights": weights[:, i]})
        if best[0] == _END:
            break
    return steps
