import inspect
from pathlib import Path

import pytest

from course_lib import figures
from course_lib.figures import _live
from course_lib.figures._live._embed import LiveFigure


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="no figure is called 'outliers'.*outlier"):
        figures.live("outliers")


@pytest.mark.parametrize("name", _live.names())
def test_each_figure_is_tested_and_documented(name):
    assert f'live("{name}"' in Path(__file__).with_name(f"test_{name}.py").read_text("utf-8")
    assert f"``{name}``" in inspect.getdoc(figures.live)


def test_text_stays_text(show):
    text = "</script><!--<img src=x>"
    data = figures.live("outlier", [0.0, 1.0, 2.0, 4.0]).data
    data["scalers"][0]["name"] = text
    shown = show(LiveFigure("outlier", text, data))
    assert text in shown.page.locator("figcaption").text_content()
    assert shown.number(f"{text} squeeze") > 1
    assert shown.page.locator("img").count() == 0
