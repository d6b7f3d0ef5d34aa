"""Normalisation inside a network: one operation, over different axes."""

import numpy as np

from course_lib.blocks import _rules as rules
from course_lib.blocks._contract import Array, contract


@contract(rules.eps, x="n d", gamma="d", beta="d")
def batch_norm(x: Array, gamma: Array, beta: Array, eps: float = 1e-5) -> Array:
    """Give each feature mean 0 and variance 1 over the batch, then rescale it."""
    mean = x.mean(axis=0)  # (d,)
    variance = x.var(axis=0)  # (d,)
    return gamma * (x - mean) / np.sqrt(variance + eps) + beta


@contract(rules.eps, x="... d", gamma="d", beta="d")
def layer_norm(x: Array, gamma: Array, beta: Array, eps: float = 1e-5) -> Array:
    """Give each token's features mean 0 and variance 1, then rescale them."""
    mean = x.mean(axis=-1, keepdims=True)  # (..., 1)
    variance = x.var(axis=-1, keepdims=True)  # (..., 1)
    return gamma * (x - mean) / np.sqrt(variance + eps) + beta


@contract(rules.eps, x="... d", gamma="d")
def rms_norm(x: Array, gamma: Array, eps: float = 1e-5) -> Array:
    """Give each token's features a root mean square of 1, then rescale them."""
    mean_square = (x**2).mean(axis=-1, keepdims=True)  # (..., 1)
    return gamma * x / np.sqrt(mean_square + eps)


@contract(rules.momentum, x="... n d", moving_mean="d", moving_variance="d")
def update_moving_averages(
    x: Array, moving_mean: Array, moving_variance: Array, momentum: float = 0.99
) -> tuple[Array, Array]:
    """Move each stored statistic a little of the way towards this batch's."""
    rows = x.reshape(-1, x.shape[-1])  # (every position of every example, d)
    mean = momentum * moving_mean + (1 - momentum) * rows.mean(axis=0)
    variance = momentum * moving_variance + (1 - momentum) * rows.var(axis=0)
    return mean, variance


@contract(rules.eps, x="n d", gamma="d", beta="d", moving_mean="d", moving_variance="d")
def batch_norm_inference(
    x: Array,
    gamma: Array,
    beta: Array,
    moving_mean: Array,
    moving_variance: Array,
    eps: float = 1e-5,
) -> Array:
    """Batch normalisation after training.

    Use only the stored statistics, so that no row affects another.
    """
    z = (x - moving_mean) / np.sqrt(moving_variance + eps)
    return gamma * z + beta


@contract(rules.eps, w="d_in d", b="d", gamma="d", beta="d", moving_mean="d", moving_variance="d")
def fold_batch_norm(
    w: Array,
    b: Array,
    gamma: Array,
    beta: Array,
    moving_mean: Array,
    moving_variance: Array,
    eps: float = 1e-5,
) -> tuple[Array, Array]:
    """The weights and bias of one dense layer that also does the batch normalisation after it."""
    scale = gamma / np.sqrt(moving_variance + eps)  # (d,): one for each column of w
    return w * scale, (b - moving_mean) * scale + beta


@contract(rules.eps, x="... d", update="... d", gamma="d", beta="d")
def add_and_norm(x: Array, update: Array, gamma: Array, beta: Array, eps: float = 1e-5) -> Array:
    """Add first, then normalise each token of the sum."""
    total = x + update  # (..., d)
    mean = total.mean(axis=-1, keepdims=True)  # (..., 1)
    variance = total.var(axis=-1, keepdims=True)  # (..., 1)
    return gamma * (total - mean) / np.sqrt(variance + eps) + beta
