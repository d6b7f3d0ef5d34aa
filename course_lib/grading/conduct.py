"""Diagnoses of how an answer behaves as a function, whatever its formula."""

from course_lib.grading.evidence import Evidence, Finding, Run
from course_lib.grading.outcome import same

# By the kinds of number that were returned and that are needed.
_WRONG_KIND = {
    ("f", "b"): "Your values are right, but they are floats where booleans are needed.",
    ("i", "b"): "Your values are right, but they are integers where booleans are needed.",
    ("f", "i"): "Your values are right, but they are floats where integers are needed.",
    ("b", "i"): "Your values are right, but they are booleans where integers are needed.",
}


def wrong_type(evidence: Evidence) -> Finding | None:
    """It returns nothing, something other than numbers, or the wrong number of results."""
    for run in sorted(evidence.graded, key=lambda run: run.case.size):
        message = None if run.actual.raised else _type_problem(run)
        if message:
            alike = [r for r in evidence.graded if not r.actual.raised and _type_problem(r)]
            if len(alike) < sum(not r.actual.raised for r in evidence.graded):
                message = f"This happens on some inputs only. {message}"
            return Finding(message, [run])
    return None


def _type_problem(run: Run) -> str | None:
    actual, expected = run.actual, run.expected
    if actual.returned == "NoneType":
        what = (
            "Your function prints, but returns `None`, so its caller gets no result."
            if actual.printed
            else "Your function returns `None`, so its caller gets no result."
        )
        return f"{what} A function does that when it ends without reaching a `return` with a value."
    if not actual.arrays:
        return (
            f"Your function returns a `{actual.returned}` that is not an array of real numbers. "
            "Look at what follows `return`."
        )
    have, want = len(actual.arrays), len(expected.arrays)
    is_tuple = actual.returned == "tuple"
    if want == 1 and is_tuple:
        return f"Your function returns a tuple of {have}, but its caller expects one result alone."
    if have == want:
        return None
    if is_tuple:
        return (
            f"Your function returns a tuple of {have}, but its caller expects {want} results, "
            "as a tuple."
        )
    return f"Your function returns one result, but its caller expects {want} results, as a tuple."


def wrong_dtype(evidence: Evidence) -> Finding | None:
    """The values are right, but a mask is not boolean or ids are not integers."""
    for run in evidence.graded:
        for actual, expected in zip(run.actual.arrays, run.expected.arrays):
            have, want = (array.dtype.kind.replace("u", "i") for array in (actual, expected))
            always = all(r.expected.arrays[0].dtype.kind != "f" for r in evidence.graded)
            if run.right and always and (have, want) in _WRONG_KIND:
                why = "NumPy treats the two differently when they select from another array."
                return Finding(f"{_WRONG_KIND[have, want]} {why}", [run])
    return None


def changed_input(evidence: Evidence) -> Finding | None:
    runs = [run for run in evidence.graded if run.actual.changed]
    if not runs:
        return None
    positions = sorted({position for run in runs for position in run.actual.changed})
    names = evidence.arguments(positions)
    return Finding(
        f"Your function changes the caller's {names} in place, so that data is spoilt for whatever "
        "uses it next. Operators such as `+=` and `/=`, and assigning to a slice, write into the "
        "array that was passed in.",
        runs,
    )


def integer_trouble(evidence: Evidence) -> Finding | None:
    """The same numbers give one result as integers and another as floats."""
    runs = [
        evidence.original(twin)
        for twin in evidence.in_role("as floats")
        if twin.actual.arrays
        and not evidence.original(twin).right
        and not same(evidence.original(twin).actual, twin.actual)
    ]
    if any(array.dtype.kind in "iu" for run in runs for array in run.actual.arrays):
        return Finding(
            "On integer input your result is truncated to integers, so every fraction is lost. "
            "An array made with `zeros_like`, `empty_like` or `copy` keeps the input's "
            "integer type.",
            runs,
        )
    runs = [run for run in runs if not (run.actual.raised and changed_input(evidence))]
    if not runs:
        return None
    return Finding(
        "Your function goes wrong on integer input: the same numbers as floats give another "
        "result. An integer array cannot hold a fraction, so look for a step that writes into one.",
        runs,
    )
