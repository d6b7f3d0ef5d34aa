"""Scaled dot-product attention."""

import numpy as np

from course_lib import blocks
from course_lib.blocks import _rules as rules
from course_lib.blocks._contract import Array, contract


@contract(rules.axis, x="...")
def softmax(x: Array, axis: int = -1) -> Array:
    """Turn scores into positive weights that sum to 1 along an axis."""
    shifted = x - x.max(axis=axis, keepdims=True)  # so exp cannot overflow
    powers = np.exp(shifted)
    return powers / powers.sum(axis=axis, keepdims=True)


@contract(rules.mask, q="... n d_k", k="... m d_k", v="... m d_v")
def attention(q: Array, k: Array, v: Array, mask: Array | None = None) -> Array:
    """For each query, average the values, weighted by how well their keys match it."""
    d_k = q.shape[-1]
    scores = q @ np.swapaxes(k, -1, -2) / d_k**0.5  # (..., n, m)
    if mask is not None:
        scores = np.where(mask, scores, -np.inf)  # True may attend
    return softmax(scores) @ v  # (..., n, d_v)


@contract(rules.count("n"))
def causal_mask(n: int) -> Array:
    """True where a query (row) may look: at its own position and the earlier ones."""
    positions = np.arange(n)
    return positions[None, :] <= positions[:, None]  # (n, n)


@contract(q="n d_k", k="m d_k")
def attention_weights(q: Array, k: Array) -> Array:
    """How much each query attends to each key.

    Shift each row so that its largest score is 0, which leaves its weights as they were.
    """
    scores = q @ k.T / q.shape[-1] ** 0.5  # (n, m)
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


@contract(
    q="... n d_k", k="... n d_k", v="... n d_v", past_k="... past? d_k", past_v="... past? d_v"
)
def cached_attention(
    q: Array, k: Array, v: Array, past_k: Array, past_v: Array
) -> tuple[Array, Array, Array]:
    """Causal attention for new tokens, and the keys and values of all the tokens so far.

    The new tokens are the last ones, so their mask is the last rows of the causal mask.
    """
    keys = np.concatenate([past_k, k], axis=-2)  # (..., m, d_k)
    values = np.concatenate([past_v, v], axis=-2)  # (..., m, d_v)
    n, m = q.shape[-2], keys.shape[-2]
    mask = blocks.causal_mask(m)[m - n :]  # (n, m)
    return blocks.attention(q, keys, values, mask), keys, values
