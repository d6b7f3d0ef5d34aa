"""Figures that the reader can move.

A figure is two files of one name. `NAME.py` defines `figure`, which computes the numbers and
returns a `LiveFigure`. `NAME.js` exports `draw(figure, data)`, which shows them with `base/`.
"""

import importlib
from typing import Any

from course_lib.figures._live._embed import FOLDER, LiveFigure


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.js"))


def live(name: str, *args: Any, **options: Any) -> LiveFigure:
    """One of the book's live figures, by a name such as ``"outlier"``.

    The other arguments are the numbers that it shows: see its cell in the chapter. Once drawn, it
    needs neither a kernel nor a network.
    """
    if name not in names():
        raise ValueError(f"live: no figure is called {name!r}. Choose from {', '.join(names())}.")
    return importlib.import_module(f"{__name__}.{name}").figure(*args, **options)
