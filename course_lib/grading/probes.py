"""Diagnoses of wrong values that need no list of mistakes. Each says only what runs confirm."""

import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from course_lib.grading.evidence import Evidence, Finding, Run
from course_lib.grading.matching import behaves_like
from course_lib.grading.outcome import Array, close

# An axis and a part of it. Each of the larger parts contains a smaller one, so they come first.
_UNFILLED = (
    (0, slice(1, None), "Your function never fills in any row but the first."),
    (0, slice(None, -1), "Your function never fills in any row but the last."),
    (0, slice(None, 1), "Your function never fills in the first row."),
    (0, slice(-1, None), "Your function never fills in the last row."),
    (-1, slice(1, None), "Your function never fills in any column but the first."),
    (-1, slice(None, -1), "Your function never fills in any column but the last."),
    (-1, slice(None, 1), "Your function never fills in the first column."),
    (-1, slice(-1, None), "Your function never fills in the last column."),
)
# By the axis along which the factor or the offset stays the same.
_FACTORS = {
    None: "Your whole result is off by a factor that depends on the input.",
    -1: "Each row is off by a factor that depends on the input.",
    -2: "Each column is off by a factor that depends on the input.",
}
_OFFSETS = {
    None: "Your whole result is off by an offset that depends on the input.",
    -1: "Each row is off by an offset that depends on the input.",
    -2: "Each column is off by an offset that depends on the input.",
}


def swapped_arguments(evidence: Evidence) -> Finding | None:
    ordinary = [run for run in evidence.formula if evidence.is_ordinary(run)]
    shown = [run for run in ordinary if run.actual.finite and not run.right]
    for i, j in itertools.combinations(range(min(len(r.case.args) for r in ordinary)), 2):

        def swapped(*given: Any, i: int = i, j: int = j) -> Any:
            args = list(given)
            args[i], args[j] = args[j], args[i]
            return inspect.unwrap(evidence.exercise.reference)(*args)  # past its checks on shapes

        if shown and behaves_like(swapped, [run for run in ordinary if not run.actual.raised]):
            a, b = evidence.argument(i), evidence.argument(j)
            return Finding(f"You have swapped `{a}` and `{b}`: each does the other's job.", shown)
    return None


def transposed(evidence: Evidence) -> Finding | None:
    if _always(evidence, lambda a, e: e.ndim >= 2 and close(a, np.swapaxes(e, -1, -2))):
        message = "Your result is transposed: the values are right, with rows and columns swapped."
        return Finding(message, evidence.wrong)
    return None


def wrong_shape(evidence: Evidence) -> Finding | None:
    runs = [r for r in evidence.wrong if r.actual.arrays and r.actual.shapes != r.expected.shapes]
    if not runs:
        return None
    run = min(runs, key=lambda run: run.case.size)
    actual, expected = next(p for p in _pairs([run]) if p[0].shape != p[1].shape)
    message = (
        f"Your result has the wrong shape: {actual.shape} where it should be {expected.shape}."
    )
    if actual.size == expected.size and close(actual.ravel(), expected.ravel()):
        message += " The values are right, but the next step would pair them up wrongly."
    elif actual.ndim < expected.ndim:
        message += " An axis has gone, as it does in a sum, a mean or an index."
    return Finding(message, [run])


def ignored_argument(evidence: Evidence) -> Finding | None:
    """Changing one argument changes the right result, but never the answer's."""
    ignored: dict[int, list[Run]] = {}
    nudged = [run for run in evidence.in_role("nudged") if evidence.original(run).actual.finite]
    for position, group in itertools.groupby(nudged, key=lambda run: run.trial.argument):
        pairs = [(run, evidence.original(run)) for run in group]
        if all(_identical(run, original) for run, original in pairs):
            shown = [original for _, original in pairs if not original.right]
            ignored[position] = shown or evidence.wrong
    if not ignored:
        return None
    return Finding(
        f"Your function ignores {evidence.arguments(ignored)}: given a different value, it "
        "returns exactly the same result. Look for a fixed number, or a variable from outside "
        "the function, in its place.",
        next(iter(ignored.values())),
    )


def _identical(a: Run, b: Run) -> bool:
    return a.actual.shapes == b.actual.shapes and all(
        np.array_equal(x, y) for x, y in zip(a.actual.arrays, b.actual.arrays)
    )


def wrong_default(evidence: Evidence) -> Finding | None:
    """It is right when it is given the default value, and wrong only when it must supply it."""
    for position, parameter in enumerate(evidence.exercise.signature.parameters.values()):
        spelt_out = [
            run
            for run in evidence.in_role("nudged")
            if run.trial.argument == position and run.case.args[position] is parameter.default
        ]
        left_out = all(len(run.case.args) <= position for run in evidence.wrong)
        if (
            spelt_out
            and left_out
            and all(run.right for run in spelt_out)
            and not _ordinary_right(evidence)
        ):
            return Finding(
                f"Your default for `{parameter.name}` is wrong: the function is right whenever it "
                f"is given one. The default should be `{parameter.default!r}`.",
                evidence.wrong,
            )
    return None


def unfinished(evidence: Evidence) -> Finding | None:
    """Some rows or columns hold zeros, or the input as it came, as a faulty loop leaves them."""
    runs = [run for run in evidence.wrong if evidence.is_ordinary(run)]
    if len(runs) < 2 or any(run.actual.shapes != run.expected.shapes for run in runs):
        return None
    if not any(array.any() for run in runs for array in run.actual.arrays):
        return Finding("Your function returns only zeros.", runs)
    if all(np.array_equal(run.actual.arrays[0], run.case.args[0]) for run in runs):
        return Finding(f"Your function returns `{evidence.argument(0)}` unchanged.", runs)
    for axis, where, what in _UNFILLED:
        if all(_left_undone(run, axis, where) for run in runs):
            advice = (
                "Check where your loop starts and stops, and which lines are indented inside it."
            )
            return Finding(f"{what} {advice}", runs)
    pairs = [(a, e) for a, e in _pairs(runs) if a.ndim == 2 and len(a) > 1]
    if len(pairs) >= 2 and all(
        (a == a[0]).all() and any(close(a[0], row) for row in e) for a, e in pairs
    ):
        return Finding(
            "Every row of your result is the same row. A row is being shared or overwritten, as "
            "happens with `[[0] * m] * n` or an index that never changes.",
            runs,
        )
    return None


def _left_undone(run: Run, axis: int, where: slice) -> bool:
    """Whether that part of each result holds zeros, or the argument's own values."""
    for actual, expected, given in zip(run.actual.arrays, run.expected.arrays, run.case.args):
        if actual.ndim < 2:
            return False
        blanks = [np.zeros(actual.shape), *([given] if np.shape(given) == actual.shape else [])]
        undone = np.moveaxis(actual, axis, 0)[where]
        if not undone.size or close(undone, np.moveaxis(expected, axis, 0)[where]):
            return False
        if not any(np.array_equal(undone, np.moveaxis(b, axis, 0)[where]) for b in blanks):
            return False
    return True


def wrong_axis(evidence: Evidence) -> Finding | None:
    def sideways(*args: Any) -> Any:
        result = evidence.exercise.reference(*(a.T if np.ndim(a) == 2 else a for a in args))
        return tuple(part.T for part in result) if isinstance(result, tuple) else result.T

    runs = [run for run in evidence.wrong if evidence.is_ordinary(run) and run.actual.finite]
    if len(runs) >= 2 and behaves_like(sideways, runs):
        return Finding(
            "You work along the wrong axis: what should happen to rows happens to columns, and the "
            "other way round.",
            runs,
        )
    return None


def factor_or_offset(evidence: Evidence) -> Finding | None:
    """The result is the right one, multiplied by something or with something added."""
    runs = [run for run in evidence.wrong if evidence.is_ordinary(run)]
    if len(runs) < 2 or not all(
        r.actual.finite and r.actual.shapes == r.expected.shapes for r in runs
    ):
        return None
    pairs = [(a.astype(float), e.astype(float)) for a, e in _pairs(runs)]
    everything = [tuple(np.concatenate([p[side].ravel() for p in pairs]) for side in (0, 1))]
    actual, expected = everything[0]
    if _scaled(actual, expected, None):
        factor = (actual @ expected) / (expected @ expected)
        if np.isclose(factor, -1):
            return Finding("Your result has the wrong sign: every value is negated.", runs)
        return Finding(f"Every value is {factor:.4g} times what it should be.", runs)
    if _shifted(actual, expected, None):
        offset = np.mean(actual - expected)
        if offset > 0:
            return Finding(f"Every value is too high by {offset:.4g}.", runs)
        return Finding(f"Every value is too low by {-offset:.4g}.", runs)
    for axis in _FACTORS:
        usable = [(a, e) for a, e in pairs if axis is None or e.ndim >= 2]
        if len(usable) < len(pairs) or all(
            (e.size if axis is None else e.shape[axis]) < 3 for _, e in pairs
        ):
            continue
        if all(_scaled(a, e, axis) for a, e in pairs):
            return Finding(f"{_FACTORS[axis]} Look at what you divide or multiply by.", runs)
        if all(_shifted(a, e, axis) for a, e in pairs):
            return Finding(f"{_OFFSETS[axis]} Look at what you add or subtract.", runs)
    return None


def _scaled(actual: Array, expected: Array, axis: int | None) -> bool:
    overlap = (actual * expected).sum(axis=axis, keepdims=True)
    length = (expected * expected).sum(axis=axis, keepdims=True)
    vanished = (overlap == 0) & (length > 0)  # zeros are a gap, not a factor
    return not vanished.any() and close(
        actual, expected * overlap / np.where(length == 0, 1, length)
    )


def _shifted(actual: Array, expected: Array, axis: int | None) -> bool:
    return close(actual - (actual - expected).mean(axis=axis, keepdims=True), expected)


def rounded(evidence: Evidence) -> Finding | None:
    if _always(evidence, lambda a, e: close(a, np.trunc(e)) or close(a, np.floor(e))):
        message = "Your values are truncated to whole numbers, as `//` or an integer array does."
        return Finding(message, evidence.wrong)
    for places in range(5):

        def is_rounded(a: Array, e: Array, places: int = places) -> bool:
            near = a.shape == e.shape and np.abs(a - e).max() <= 0.51 * 10.0**-places
            return bool(near) and np.array_equal(a, np.round(a, places))

        if _always(evidence, is_rounded):
            return Finding(
                f"Your values are rounded to {places} decimal places, and later steps would "
                "inherit the error. Round only to print.",
                evidence.wrong,
            )
    return None


def reordered(evidence: Evidence) -> Finding | None:
    if _always(evidence, lambda a, e: close(np.sort(a, axis=None), np.sort(e, axis=None))):
        return Finding("You have the right values, but in the wrong places.", evidence.wrong)
    return None


def not_finite(evidence: Evidence) -> Finding | None:
    runs = [run for run in evidence.wrong if run.actual.arrays and not run.actual.finite]
    if not runs:
        return None
    run = min(runs, key=lambda run: (bool(run.case.about), run.case.size))
    about = run.case.about
    if about and _ordinary_right(evidence):
        what = (
            f"Your function returns NaN or infinity on {about}, though it is right on ordinary "
            "input."
        )
    elif about:
        what = f"Your function returns NaN or infinity on {about}."
    else:
        what = "Your function returns NaN or infinity."
    return Finding(
        f"{what} That comes from a step such as 0 / 0, an `exp` that overflows or the root of a "
        "negative number, and it spreads to everything computed from it.",
        [run],
    )


def observed(evidence: Evidence) -> Finding:
    """The last resort: no cause, only where the answer goes wrong."""
    run = evidence.original(min(evidence.wrong, key=lambda run: run.case.size))
    if _ordinary_right(evidence) and run.case.about:
        return Finding(
            f"Your function is right on ordinary input, but not on {run.case.about}.", [run]
        )
    return Finding(
        "Your values differ from the expected ones, in no way that the checker recognises. "
        "Work through this example by hand, and compare each step with your code.",
        evidence.wrong,
    )


def _ordinary_right(evidence: Evidence) -> bool:
    return not any(map(evidence.is_ordinary, evidence.wrong))


def _pairs(runs: Sequence[Run]) -> list[tuple[Array, Array]]:
    return [pair for run in runs for pair in zip(run.actual.arrays, run.expected.arrays)]


def _always(evidence: Evidence, holds: Callable[[Array, Array], bool]) -> bool:
    """Whether every wrong run returned numbers that stand in this relation to the right ones."""
    return all(run.actual.finite for run in evidence.wrong) and all(
        holds(actual.astype(float), expected.astype(float))
        for actual, expected in _pairs(evidence.wrong)
    )


#: Tried in this order when no known mistake fits: the more specific, the earlier.
FORMULA_PROBES = (
    swapped_arguments,
    transposed,
    wrong_shape,
    wrong_default,
    unfinished,
    rounded,
    ignored_argument,
    wrong_axis,
    factor_or_offset,
    reordered,
    not_finite,
)
