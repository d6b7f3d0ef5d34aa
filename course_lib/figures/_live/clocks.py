"""Chapter 3: two positions as clock hands, and the dot product between them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from course_lib.figures._live._embed import LiveFigure

#: The largest offset that the reader can choose.
REACH = 20


def figure(versions: Mapping[str, tuple[Any, Any]]) -> LiveFigure:
    """Each version names two tables, such as queries and keys, with a row for each position.

    Row ``p`` of the first is compared with row ``p + k`` of the second. Each pair of columns is
    drawn as a clock, so keep the tables narrow.
    """
    tables = [np.asarray(table, dtype=float) for pair in versions.values() for table in pair]
    shapes = {table.shape for table in tables}
    shape = shapes.pop() if len(shapes) == 1 else ()
    if len(tables) != 2 * len(versions) or len(shape) != 2 or shape[0] < REACH + 2 or shape[1] % 2:
        raise ValueError(
            "clocks: each version needs two tables, all of one shape, with an even width and at "
            f"least {REACH + 2} rows."
        )
    pairs = [tables[i : i + 2] for i in range(0, len(tables), 2)]
    data = {"names": list(versions), "pairs": pairs, "reach": REACH}
    return LiveFigure("clocks", "Turn the clocks", data, digits=7)
