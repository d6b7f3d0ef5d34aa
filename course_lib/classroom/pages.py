"""A student's feedback page, and the class page. Each is one file with no script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from course_lib.classroom.grade import Grade
from course_lib.grading.cells import heading
from course_lib.grading.result import paragraph

MOST_MISTAKES = 15

_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 50rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2rem; font-size: 1.2rem }
small { font-weight: normal; white-space: nowrap }
table { width: 100%; border-collapse: collapse }
th, td { padding: .35rem .6rem .35rem 0; border-bottom: 1px solid #8884; text-align: left }
th { white-space: nowrap }
td p { margin: 0 !important }
.chart td:last-child { width: 35%; white-space: nowrap }
.bar { display: inline-block; height: .9em; margin-right: .4em; vertical-align: middle }
.problem { border-left: 4px solid #d95f02; background: #d95f021a; padding: .6em .9em }
"""


@dataclass(frozen=True)
class Row:
    """What the class page and the gradebook need to know of one student."""

    student: str
    platform: str
    id: str
    score: float | None
    """None if nothing could be read."""
    page: str
    remark: str
    summary: str


def _page(title: str, body: Iterable[str]) -> str:
    policy = "default-src 'none'; style-src 'unsafe-inline'"
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>\n"
        f"<main><h1>{escape(title)}</h1>\n{''.join(body)}</main></html>\n"
    )


def feedback_page(title: str, grade: Grade) -> str:
    score = f"{grade.score:g} of {grade.max_score:g}" if grade.readable else "not graded"
    body = [f"<p>{escape(grade.student)}: <b>{score}</b></p>"]
    if grade.problem:
        body.append(f'<p class="problem">{escape(grade.problem)}</p>')
    for exercise, result in grade.results if grade.readable else ():
        points = f"{exercise.points if result.passed else 0:g} of {exercise.points:g}"
        body.append(f"<h2>{escape(heading(exercise))} <small>({points})</small></h2>")
        body.append(result._repr_html_() + "\n")
    return _page(title, body)


def mistakes_in(grade: Grade) -> list[tuple[str, str]]:
    """Each exercise's name with each finding, less the details that differ between students."""
    return [(e.name, mistake) for e, result in grade.results for mistake in result.mistakes]


def class_page(
    title: str,
    rows: Sequence[Row],
    max_score: float,
    passes: Counter[str],
    mistakes: Counter[tuple[str, str]],
) -> str:
    scores = [row.score for row in rows if row.score is not None]
    mean = f" The mean score is {sum(scores) / len(scores):.1f} of {max_score:g}." if scores else ""
    common = sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))[:MOST_MISTAKES]
    by_mistake = [(f"<b>{escape(name)}</b>{paragraph(text)}", n) for (name, text), n in common]
    by_exercise = [(escape(name), n) for name, n in passes.items()]
    roster = (
        f'<tr><td><a href="feedback/{quote(row.page)}">{escape(row.student)}</a></td>'
        f"<td>{'not graded' if row.score is None else f'{row.score:g}'}</td>"
        f"<td>{escape(row.remark)}</td></tr>\n"
        for row in rows
    )
    body = [
        f"<p>{len(scores)} of {len(rows)} submissions were graded.{mean}</p>",
        "<h2>The commonest mistakes</h2>",
        _chart("Mistake", by_mistake, common[0][1], "#d95f02") if common else "<p>None.</p>",
        "<h2>Who passed each exercise</h2>",
        _chart("Exercise", by_exercise, len(scores), "#1b9e77"),
        "<h2>Students</h2><table><tr><th>Student</th><th>Score</th><th>Note</th></tr>\n",
        *roster,
        "</table>",
    ]
    return _page(title, body)


def _chart(what: str, bars: Sequence[tuple[str, int]], longest: int, colour: str) -> str:
    rows = "".join(
        f'<tr><td>{label}</td><td><span class="bar" style="background:{colour};'
        f'width:{65 * count / max(longest, 1):.1f}%"></span>{count}</td></tr>\n'
        for label, count in bars
    )
    return f'<table class="chart"><tr><th>{what}</th><th>Students</th></tr>\n{rows}</table>'
