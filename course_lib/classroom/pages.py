"""A student's feedback page, and the class page. Each is one file with no script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from course_lib.classroom.batch import Marked
from course_lib.grading.result import paragraph

MOST_MISTAKES = 15

_TEMPLATES = Environment(
    loader=PackageLoader("course_lib.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    points=lambda number: f"{number:g}",
    # The checker draws these two as it does in a notebook, and escapes their text itself.
    paragraph=lambda text: Markup(paragraph(text)),
    verdict=lambda result: Markup(result._repr_html_()),
)


@dataclass(frozen=True)
class Row:
    """What the class page and the gradebook need to know of one student."""

    student: str
    platform: str
    id: str
    score: float | None
    """None if nothing could be read."""
    page: str
    summary: str
    late: bool = False
    problem: str | None = None
    notices: Sequence[str] = ()

    @property
    def remark(self) -> str:
        return " ".join(filter(None, ["Late." if self.late else "", self.problem]))


def feedback_page(title: str, headings: Sequence[str], marked: Marked) -> str:
    return _TEMPLATES.get_template("feedback.html").render(
        title=title,
        record=marked.record,
        readable=marked.readable,
        exercises=zip(headings, marked.record["exercises"], marked.verdicts),
    )


def class_page(
    title: str,
    rows: Sequence[Row],
    max_score: float,
    passes: Counter[str],
    mistakes: Counter[tuple[str, str]],
    notices: Sequence[str],
) -> str:
    scores = [row.score for row in rows if row.score is not None]
    return _TEMPLATES.get_template("class.html").render(
        title=title,
        rows=rows,
        graded=len(scores),
        mean=sum(scores) / len(scores) if scores else None,
        max_score=max_score,
        passes=passes,
        mistakes=sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))[:MOST_MISTAKES],
        notices=notices,
    )
