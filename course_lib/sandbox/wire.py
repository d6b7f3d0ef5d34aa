"""An observation as bytes: a line of JSON, then the arrays' raw contents.

The bytes come from a process that ran a learner's code, so they are never unpickled, and nothing
in them is trusted until it has been checked here.
"""

import io
import json
import math
from dataclasses import astuple
from typing import Any

import numpy as np

from course_lib._text import printable
from course_lib.grading.observe import MOST_TEXT, Observation, Task
from course_lib.grading.outcome import Array, Outcome, Raised

Reply = tuple[Observation | None, Raised | None]

_DTYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def encode(seen: Observation | None, failed: Raised | None) -> bytes:
    contents = []

    def array(values: Array) -> tuple[str, tuple[int, ...]]:
        dtype = "float16" if values.dtype == np.float16 else _DTYPES[values.dtype.kind]
        contents.append(values.astype(dtype).tobytes())
        return dtype, values.shape

    def outcome(o: Outcome) -> list[Any]:
        raised = o.raised and astuple(o.raised)
        return [list(map(array, o.arrays)), o.returned, raised, o.changed, o.printed]

    body = seen and [list(map(outcome, seen.outcomes)), seen.delegated_to, seen.helpers]
    return b"".join([json.dumps([body, failed and astuple(failed)]).encode(), b"\n", *contents])


def decode(data: bytes, task: Task) -> Reply | None:
    """The reply, or None if the bytes are not a whole, well-formed reply to this task."""
    stream = io.BytesIO(data)

    def array(dtype: str, shape: list[int]) -> Array:
        if dtype not in ("float16", *_DTYPES.values()) or min(shape, default=0) < 0:
            raise ValueError
        content = stream.read(math.prod(map(int, shape)) * np.dtype(dtype).itemsize)
        return np.frombuffer(content, dtype).reshape(shape)

    def outcome(arrays: Any, returned: Any, raised: Any, changed: Any, printed: Any) -> Outcome:
        positions = tuple(p for p in range(len(task.parameters)) if p in changed)
        values = tuple(array(*description) for description in arrays)
        return Outcome(
            () if raised else values, _text(returned), _raised(raised), positions, _text(printed)
        )

    try:
        body, failed = json.loads(stream.readline(2**20))
        if body is None:
            return None, _raised(failed)
        outcomes, delegated_to, helpers = body
        if len(outcomes) != len(task.calls):
            return None
        called = tuple(dict.fromkeys(map(_text, helpers)))
        seen = Observation(tuple(outcome(*o) for o in outcomes), _text(delegated_to), called)
        return None if stream.read(1) else (seen, _raised(failed))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        return None


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return printable(value[:MOST_TEXT])


def _raised(fields: Any) -> Raised | None:
    if fields is None:
        return None
    kind, message, function, line_number, line = fields
    return Raised(_text(kind), _text(message), _text(function), int(line_number), _text(line))
