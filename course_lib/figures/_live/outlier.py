"""Chapter 1: one value is dragged away from the rest, under each of three scalers."""

from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure

#: How far out the value can be put. 1, 10, 100 and 1,000 are among them.
DISTANCES = np.logspace(0, 3, 61)


def figure(ordinary: Any) -> LiveFigure:
    """`ordinary` holds the values that stay where they are, with a deviation of about 1."""
    ordinary = np.ravel(ordinary)
    # A column for each distance, with the outlier as its last row.
    joined = np.vstack([np.tile(ordinary[:, None], len(DISTANCES)), DISTANCES])
    alone, moved = _rulers(ordinary[:, None]), _rulers(joined)
    scalers = [{"name": name, "alone": alone[name][0], "moved": moved[name]} for name in alone]
    data = {"ordinary": ordinary, "distances": DISTANCES, "scalers": scalers}
    return LiveFigure("outlier", "Drag one value away from the rest", data)


def _rulers(table: Any) -> dict[str, Any]:
    """Each scaler's centre and spread for each column, read back from what it does."""
    scaled = {
        "Min-max": blocks.minmax_scale(table),
        "Standardised": blocks.standardize(table, table)[0],
        "Robust": blocks.robust_scale(table),
    }
    spreads = {name: table.std(axis=0) / values.std(axis=0) for name, values in scaled.items()}
    return {
        name: np.column_stack([table[0] - spreads[name] * values[0], spreads[name]])
        for name, values in scaled.items()
    }
