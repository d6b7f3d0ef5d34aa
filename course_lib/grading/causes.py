"""Puts an exception into a learner's terms."""

import re

from course_lib.grading.outcome import Raised

# A pattern for "Kind: message", and the likely cause. The first that fits is used. The patterns are
# the words of Python and NumPy, which give no other sign of the cause, and are never translated.
_CAUSES = (
    (
        r"matmul|not aligned|size of label|einstein sum",
        "The sides of a matrix product do not fit: the last axis of the left one must be as long "
        "as the rows axis of the right one. Check their order, and what is transposed.",
    ),
    (
        r"broadcast",
        "Two shapes do not line up. NumPy matches axes from the right, so a sum, mean or maximum "
        "along an axis often needs `keepdims=True`.",
    ),
    (
        r"truth value of an array",
        "An `if`, `and`, `or` or Python's own `max` or `min` was given a whole array. Use NumPy's "
        "elementwise functions, such as `np.where` or `np.maximum`, and test an optional "
        "argument with `is None`.",
    ),
    (
        r"Cannot cast ufunc",
        "An in-place operator such as `/=` cannot write floats into an integer array.",
    ),
    (
        r"converted to (a )?Python scalars?|must be real number|convert an array of size",
        "A function that takes one number, such as `math.exp` or `float`, was given an array. "
        "NumPy's version works on every element.",
    ),
    (
        r"bitwise_xor|unsupported operand type\(s\) for \^",
        "In Python `^` is not a power; `**` is.",
    ),
    (
        r"negative integer powers",
        "NumPy will not raise an integer to a negative integer power. Make one of them a float.",
    ),
    (r"NameError: name 'np' ", "NumPy has not been imported: run `import numpy as np` first."),
    (r"NameError: name 'math' ", "The `math` module has not been imported: add `import math`."),
    (
        r"UnboundLocalError",
        "A variable is used on a path that never gave it a value. Check each branch of your `if`.",
    ),
    (
        r"NameError",
        "That name is not defined. Check its spelling, and that the cell which defines it has run.",
    ),
    (r"ModuleNotFoundError|ImportError", "That import failed. Exercises need only NumPy."),
    (
        r"NoneType",
        "Something here is `None`: an optional argument that was left out, or the result of a "
        "function with no `return`.",
    ),
    (
        r"'(builtin_function_or_)?method'|'function' (object|and)",
        "A function is used as if it were its result. Are the parentheses of a call missing?",
    ),
    (r"is not callable", "Parentheses follow something that is not a function, such as `x.shape`."),
    (r"unexpected keyword", "That function takes no argument of that name. Check its spelling."),
    (r"AxisError", "The array has fewer axes at this point than the `axis` number assumes."),
    (
        r"(too many|not enough) values to unpack",
        "The number of names on the left differs from the number of values. If they come from "
        "`.shape`, the code assumes a fixed number of axes.",
    ),
    (
        r"interpreted as an integer|indices must be|only integer|must be of integer",
        "A size, an axis or an index must be an integer. `/` always gives a float and `//` does "
        "not; `np.max(a, b)` reads `b` as an axis.",
    ),
    (r"Cannot interpret .* as a data type", "A shape is one tuple, as in `np.zeros((2, 3))`."),
    (
        r"boolean index did not match",
        "A boolean index must have the array's shape: it does not broadcast.",
    ),
    (r"IndexError", "An index does not fit the array. Print its shape just before this line."),
    (r"cannot reshape", "`reshape` must keep the number of values. Print the shape that goes in."),
    (r"AttributeError", "That object has no such attribute. Check the spelling, and its type."),
    (r"ZeroDivisionError", "A divisor is zero on this input."),
    (r"OverflowError", "A number grew too large for a float, as `exp` does above about 709."),
    (r"RecursionError", "The function calls itself without end."),
    (r"MemoryError", "It asked for more memory than it may have. Check the sizes of your arrays."),
    (r"EOFError|StdinNotImplemented", "It waits for `input()`. Use the arguments instead."),
    (r"SystemExit", "It ends the program. Use `return` to hand back the result."),
)

# The same for syntax errors in code that looks right.
_UNSEEN = (
    (
        r"invalid non-printable character",
        "Copied text brought an invisible character, often as a space. Type the line again.",
    ),
    (
        r"invalid character",
        "That is not the plain quote, minus or bracket that Python needs. Type it again, on an "
        "English keyboard layout.",
    ),
    (r"tabs and spaces", "Some lines are indented with tabs. Indent them all with spaces."),
)


def explain(raised: Raised, signature: str = "") -> str:
    """Where the exception arose, what it says, and its likely cause if there is a usual one."""
    what = f"{raised.kind}: {raised.message}".rstrip(": ")
    if _is_wrong_call(raised, signature):
        return f"{gist(raised, signature)}\n{what}"
    return locate(raised) + _likely_cause(what, _CAUSES)


def gist(raised: Raised, signature: str = "") -> str:
    """The exception without its line and its message."""
    if _is_wrong_call(raised, signature):
        return f"Your function cannot be called as `{signature}`, as the exercise asks."
    return f"Your code raises `{raised.kind}`."


def _is_wrong_call(raised: Raised, signature: str) -> bool:
    return bool(signature) and not raised.function and raised.kind == "TypeError"


def locate(raised: Raised) -> str:
    """The exception at the learner's own line."""
    kind, number = raised.kind, raised.line_number
    if not raised.function:
        lead = f"Your code raises `{kind}`:"
    elif raised.function == "<module>":
        lead = f"Your code raises `{kind}` at line {number}:"
    else:
        lead = f"Your code raises `{kind}` at line {number}, in `{raised.function}`:"
    return "\n".join(filter(None, [lead, raised.line and f"    `{raised.line}`", raised.message]))


def quote_syntax(complaint: str, line: str) -> str:
    """Python's complaint, the line, and the likely cause if that cannot be seen there."""
    return f"{complaint}\n    `{line.strip()[:200]}`{_likely_cause(complaint, _UNSEEN)}"


def _likely_cause(message: str, causes: tuple[tuple[str, str], ...]) -> str:
    """A further line that gives the first matching cause, or nothing."""
    cause = next((cause for pattern, cause in causes if re.search(pattern, message)), "")
    return f"\nLikely cause: {cause}" if cause else ""
