"""Chooses the smallest run that shows a finding, and lays it out."""

from typing import Any

import numpy as np

from course_lib.grading.evidence import Evidence, Finding, Run
from course_lib.grading.outcome import Outcome, close
from course_lib.grading.result import Example, Panel


def smallest(finding: Finding) -> Run:
    """Small enough to read; then numbers rather than an exception, and ordinary before special."""

    def rank(run: Run) -> tuple[bool, bool, bool, int]:
        size = run.case.size + sum(array.size for array in run.expected.arrays)
        return size > 60, run.actual.raised is not None, bool(run.case.about), size

    return min(finding.runs, key=rank)


def example_of(evidence: Evidence, run: Run) -> Example:
    inputs = tuple((evidence.argument(i), _text(arg)) for i, arg in enumerate(run.case.args))
    about = evidence.original(run).case.about
    lead = f"For example, on {about}:" if about else "For example:"
    if run.right and run.actual.changed:
        return Example("This call gives the right result, but changes its input:", inputs, ())
    digits = next((d for d in (3, 5) if _differ_at(run, d)), 7)
    results: list[Panel] = [("expected", _result(run.expected, digits))]
    if not run.actual.raised:
        results.append(("yours", _result(run.actual, digits)))
    if run.actual.printed:
        results.append(("you printed", run.actual.printed.rstrip()))
    return Example(lead, inputs, tuple(results), shows_print=bool(run.actual.printed))


def _differ_at(run: Run, digits: int) -> bool:
    """Whether this many decimal places are enough to see that the results differ."""
    if run.right or run.actual.shapes != run.expected.shapes:
        return True
    pairs = zip(run.actual.arrays, run.expected.arrays)
    return not all(close(np.round(1.0 * a, digits), np.round(1.0 * e, digits)) for a, e in pairs)


def _result(outcome: Outcome, digits: int) -> str:
    if not outcome.arrays:
        return "None" if outcome.returned == "NoneType" else f"a {outcome.returned}"
    return "\nand\n".join(_text(array, digits) for array in outcome.arrays[:4])


def _text(value: Any, digits: int = 4) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    text = np.array2string(
        value, precision=digits, suppress_small=True, threshold=60, edgeitems=2, max_line_width=80
    )
    return text.replace("\n\n", "\n")
