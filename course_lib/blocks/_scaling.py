"""Putting the columns of a table on a common scale."""

import numpy as np

from course_lib.blocks import _rules as rules
from course_lib.blocks._contract import Array, contract


@contract(rules.finite("x"), rules.feature_range, x="n d")
def minmax_scale(x: Array, feature_range: tuple[float, float] = (0.0, 1.0)) -> Array:
    """Stretch each column to fill the range. A constant column maps to its lower bound."""
    low, high = feature_range
    smallest = x.min(axis=0)  # (d,)
    span = x.max(axis=0) - smallest  # (d,)
    span = np.where(span == 0, 1, span)
    return low + (high - low) * (x - smallest) / span


@contract(rules.finite("train", "test"), train="n d", test="m d")
def standardize(train: Array, test: Array) -> tuple[Array, Array]:
    """Scale both tables by the mean and the deviation of each column of train."""
    mean = train.mean(axis=0)  # (d,)
    constant = train.max(axis=0) == train.min(axis=0)  # exact, unlike std == 0
    deviation = np.where(constant, 1, train.std(axis=0))  # (d,)
    return (train - mean) / deviation, (test - mean) / deviation


@contract(rules.finite("scaled", "train"), rules.feature_range, train="n d", scaled="m d")
def inverse_minmax(
    scaled: Array, train: Array, feature_range: tuple[float, float] = (0.0, 1.0)
) -> Array:
    """Take scaled values back to the units of the table that the scaler was fitted on."""
    low, high = feature_range
    unit = (scaled - low) / (high - low)  # (m, d): undo the last step first
    smallest = train.min(axis=0)  # (d,)
    return smallest + unit * (train.max(axis=0) - smallest)


@contract(rules.finite("x"), rules.count("n_train"), x="n d")
def scale_split(x: Array, n_train: int) -> tuple[Array, Array]:
    """Split the rows in two, and min-max scale both parts.

    Split first, so that the statistics know nothing of the test rows.
    """
    train, test = x[:n_train], x[n_train:]
    smallest = train.min(axis=0)
    span = train.max(axis=0) - smallest
    return (train - smallest) / span, (test - smallest) / span


@contract(rules.finite("x"), x="n d")
def robust_scale(x: Array) -> Array:
    """Centre each column on its median, and divide it by its interquartile range."""
    lower, median, upper = (np.percentile(x, q, axis=0) for q in (25, 50, 75))  # (d,) each
    spread = np.where(upper == lower, 1, upper - lower)
    return (x - median) / spread
