"""Chapter 7: the axes that a norm averages over decide which cells can move one another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course_lib.figures._live._embed import LiveFigure


def figure(x: Any, sentences: Sequence[str]) -> LiveFigure:
    """`x` is a small array of shape (batch, n, d). Each of the `sentences` names its n tokens."""
    x, words = np.asarray(x), [sentence.split() for sentence in sentences]
    if x.ndim != 3 or [len(row) for row in words] != [x.shape[1]] * len(x):
        raise ValueError(
            "norm_axes: x must have shape (batch, n, d), with a sentence of n words for each "
            f"example. It has shape {x.shape}, and the lengths are {[len(row) for row in words]}."
        )
    return LiveFigure("norm_axes", "Choose the axes to average over", {"x": x, "words": words})
