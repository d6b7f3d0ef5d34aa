"""The Transformer's two kinds of layer, wired from the other blocks."""

import numpy as np

from course_lib import blocks
from course_lib.blocks._contract import Array, contract


@contract(x="... n d", w="4 d d", w1="d d_ff", w2="d_ff d")
def encoder_layer(
    x: Array, w: Array, w1: Array, w2: Array, heads: int, mask: Array | None = None
) -> Array:
    """One post-norm encoder layer. w holds the matrices for q, k, v and the output.

    Self-attention, then the feed-forward network, each followed by Add & Norm.
    """
    w_q, w_k, w_v, w_o = w
    gamma, beta = np.ones(x.shape[-1], x.dtype), np.zeros(x.shape[-1], x.dtype)
    merged = blocks.multi_head_attention(x @ w_q, x @ w_k, x @ w_v, heads, mask)
    x = blocks.layer_norm(x + merged @ w_o, gamma, beta)  # (..., n, d)
    return blocks.layer_norm(x + blocks.relu(x @ w1) @ w2, gamma, beta)


@contract(y="... n d", memory="... m d", w1="d d_ff", w2="d_ff d")
def decoder_layer(y: Array, memory: Array, w1: Array, w2: Array) -> Array:
    """One pre-norm decoder layer, whose attention has no projections.

    Three sublayers, each of which reads a normalised copy of the stream and adds to it.
    """
    gamma, beta = np.ones(y.shape[-1], y.dtype), np.zeros(y.shape[-1], y.dtype)
    z = blocks.layer_norm(y, gamma, beta)
    y = y + blocks.attention(z, z, z, blocks.causal_mask(y.shape[-2]))
    z = blocks.layer_norm(y, gamma, beta)
    y = y + blocks.attention(z, memory, memory)
    z = blocks.layer_norm(y, gamma, beta)
    return y + blocks.relu(z @ w1) @ w2  # (..., n, d)
