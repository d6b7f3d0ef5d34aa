"""Chapter 6: one example is held still while the rest of its batch changes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure

SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)
BATCHES = 30
EPS = 1e-5


def figure(
    value: float, pools: Mapping[str, Any], moving_mean: float, moving_variance: float
) -> LiveFigure:
    """`value` is one feature of one example. Its batch-mates are drawn from one of the named
    `pools` of that feature's values. Inference mode uses the two moving averages.
    """
    rng = np.random.default_rng(0)
    drawn = {
        name: rng.choice(np.ravel(pool), (SIZES[-1] - 1, BATCHES)) for name, pool in pools.items()
    }
    deviation = np.sqrt(moving_variance + EPS)
    everything = np.append(list(drawn.values()), [value, moving_mean])
    data = {
        "value": value,
        "sizes": SIZES,
        "limits": [everything.min(), everything.max()],
        "stored": {
            "mean": moving_mean,
            "deviation": deviation,
            "output": (value - moving_mean) / deviation,
        },
        "pools": [
            {"name": name, "mates": mates.T, "measured": [_measure(value, mates, n) for n in SIZES]}
            for name, mates in drawn.items()
        ],
    }
    return LiveFigure("batch_mates", "Hold one example still, and change its batch", data)


def _measure(value: float, mates: Any, n: int) -> dict[str, Any]:
    """Training mode on batches of n. Each column is a batch, with the example in its first row."""
    batches = np.vstack([np.full(BATCHES, value), mates[: n - 1]]).astype(float)
    outputs = blocks.batch_norm(batches, np.ones(BATCHES), np.zeros(BATCHES), EPS)[0]
    return {
        "means": batches.mean(axis=0),
        "deviations": np.sqrt(batches.var(axis=0) + EPS),
        "outputs": outputs,
        "noise": outputs.std(),
    }
