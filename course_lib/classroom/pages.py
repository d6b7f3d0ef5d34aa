"""A student's feedback page, and the class page. Each is one file with no script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from course_lib.classroom.batch import Marked
from course_lib.grading.result import paragraph

MOST_MISTAKES = 15
PROVISIONAL = "This result is provisional. A person will look at your work before a mark counts."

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
    def is_settled(self) -> bool:
        """Whether the mark can be stood behind. Any other goes to a person."""
        return self.score is not None and self.problem is None

    @property
    def remark(self) -> str:
        return " ".join(filter(None, ["Late." if self.late else "", self.problem]))


@dataclass(frozen=True)
class Change:
    """A mark that the gradebook already had, and the one that grading gives now."""

    student: str
    id: str
    old: str
    new: str
    page: str


@dataclass
class Overview:
    """What the class page and the printed summary say."""

    title: str
    rows: list[Row]
    max_score: float
    passes: Counter[str]
    mistakes: Counter[tuple[str, str]]
    notices: Sequence[str] = ()
    changes: Sequence[Change] = ()
    keep_marks: bool = False
    loose: Sequence[str] = ()
    """A line for each row or submission that was left out of the gradebook."""

    @property
    def held(self) -> list[Row]:
        return [row for row in self.rows if not row.is_settled]


def feedback_page(title: str, headings: Sequence[str], marked: Marked) -> str:
    return _TEMPLATES.get_template("feedback.html").render(
        title=title,
        record=marked.record,
        readable=marked.readable,
        provisional=PROVISIONAL,
        exercises=zip(headings, marked.record["exercises"], marked.verdicts),
    )


def class_page(overview: Overview) -> str:
    scores = [row.score or 0 for row in overview.rows if row.is_settled]
    commonest = sorted(overview.mistakes.items(), key=lambda item: (-item[1], item[0]))
    return _TEMPLATES.get_template("class.html").render(
        vars(overview),
        held=overview.held,
        graded=len(scores),
        mean=sum(scores) / len(scores) if scores else None,
        mistakes=commonest[:MOST_MISTAKES],
    )
