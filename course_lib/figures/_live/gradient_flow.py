"""Chapter 5: the gradient that reaches each block of a plain stack and of a residual one."""

from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure

#: What every weight can be multiplied by.
SIZES = np.arange(1, 21) / 10


def figure(x: Any, w1s: Any, w2s: Any, grad_y: Any) -> LiveFigure:
    """`x` enters the first block, and `grad_y` is the gradient at the last one's output.

    Both are `(n, d)`. `w1s` is `(N, d, d_ff)` and `w2s` is `(N, d_ff, d)`, for up to `N` blocks.
    """
    x, w1s, w2s, grad_y = (np.asarray(part, dtype=float) for part in (x, w1s, w2s, grad_y))
    fits = x.ndim == 2 and w1s.ndim == 3 and len(w1s) > 0 and w1s.shape[1] == x.shape[1]
    if not (fits and w2s.shape == w1s.swapaxes(1, 2).shape and grad_y.shape == x.shape):
        raise ValueError(
            "gradient_flow: the shapes must be (n, d), (N, d, d_ff), (N, d_ff, d) and (n, d), "
            f"not {x.shape}, {w1s.shape}, {w2s.shape} and {grad_y.shape}."
        )
    lengths = {
        kind: [_lengths(x, size * w1s, size * w2s, grad_y, shortcut) for size in SIZES]
        for kind, shortcut in {"plain": False, "residual": True}.items()
    }
    data = {"sizes": SIZES, **lengths}
    return LiveFigure("gradient_flow", "Send a gradient back through the stack", data, digits=3)


def _lengths(x: Any, w1s: Any, w2s: Any, grad_y: Any, shortcut: bool) -> list[Any]:
    """For 1 to N blocks: the gradient's relative length before each block, and after the last."""
    active = []
    for w1, w2 in zip(w1s, w2s, strict=True):
        hidden = blocks.relu(x @ w1)
        active.append(hidden > 0)
        x = shortcut * x + hidden @ w2

    # The stacks share their first blocks, so one walk back serves them all. Row i is for the
    # stack that ends with block i, and joins the walk there.
    count = len(w1s)
    gradients = np.tile(grad_y / np.linalg.norm(grad_y), (count, 1, 1))
    lengths = np.ones((count, count + 1))
    for i in reversed(range(count)):
        through_branch = (gradients[i:] @ w2s[i].T * active[i]) @ w1s[i].T
        gradients[i:] = shortcut * gradients[i:] + through_branch
        lengths[i:, i] = np.linalg.norm(gradients[i:], axis=(1, 2))
    return [row[: i + 2] for i, row in enumerate(lengths)]
