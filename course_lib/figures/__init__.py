"""The book's figures, in one visual style.

Make axes with ``panels``, draw on them with the helpers here or with matplotlib itself, and
finish with ``show``. The drawings of ideas come ready-made from ``diagram``, and the figures that
the reader can move from ``live``.
"""

from course_lib.figures._charts import bars, heatmap, lines
from course_lib.figures._live import live
from course_lib.figures._picture import show
from course_lib.figures._style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, panels
from course_lib.figures.diagrams import diagram, transformer_map

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "RED",
    "bars",
    "diagram",
    "heatmap",
    "lines",
    "live",
    "panels",
    "show",
    "transformer_map",
]
