"""Chooses the next token from its scores."""

import numpy as np

from course_lib.blocks import softmax, top_k_probabilities
from course_lib.blocks._contract import Array
from course_lib.language.errors import ModelError


def choose(logits: Array, temperature: float, top_k: int | None, rng: "np.random.Generator") -> int:
    """The likeliest token at a temperature of 0, and otherwise one drawn by its probability."""
    if temperature == 0:
        return int(logits.argmax())
    # With the top score at 0 and the temperature in float32's range, nothing can overflow.
    gaps, temperature = logits - logits.max(), min(max(temperature, 1e-20), 1e20)
    if top_k is None or top_k >= len(logits):
        return draw(softmax(gaps / temperature), rng)
    # The others would get a probability of 0, and leaving them out saves sorting them all.
    ids = np.sort(np.argpartition(logits, -top_k)[-top_k:])
    return int(ids[draw(top_k_probabilities(gaps[ids], top_k, temperature), rng)])


def draw(chances: Array, rng: "np.random.Generator") -> int:
    """Lay the chances end to end, and see which of them a random point falls in."""
    running = np.cumsum(chances, dtype=np.float64)
    if not 0 < running[-1] < np.inf:
        raise ModelError(
            "No token can be drawn, as the probabilities are NaN or all 0. "
            "Run check on each function of your own that the model uses."
        )
    return int(np.argmax(running > rng.random() * running[-1]))
