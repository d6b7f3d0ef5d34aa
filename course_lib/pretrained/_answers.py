"""Collects a reader's functions, as given or from the notebooks in which they were written."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from course_lib.language.errors import ModelError
from course_lib.language.pieces import PIECES, unwritten
from course_lib.language.rewiring import Function

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Answer:
    """A reader's function, or None where the reference stands in, and what to say about it."""

    function: Function | None = None
    remark: str = "the reference"


def collect(
    given: Mapping[str, Function | None], notebooks: Location | Iterable[Location] | None
) -> dict[str, Answer]:
    """An answer for each piece that was offered. A written function beats one in a notebook."""
    answers = {name: _vetted(name, f, "yours") for name, f in given.items() if f is not None}
    if notebooks is not None:
        from course_lib.pretrained._notebooks import Notebooks  # only this needs the exercises

        saved = Notebooks(_paths(notebooks))
        for name in given:
            if not answers.get(name, Answer()).function:
                function, remark = saved.function(name)
                filed = _vetted(name, function, remark) if function else Answer(None, remark)
                answers[name] = filed if filed.function else answers.get(name, filed)
    return answers


def _vetted(name: str, function: Function, remark: str) -> Answer:
    if not callable(function):
        raise ModelError(f"Give the function itself, as in {name}={name}: no quotes, no call.")
    if function is PIECES[name].reference:
        return Answer()
    if stub := unwritten(name, function):
        return Answer(None, f"the reference (your {stub} is not written yet)")
    return Answer(function, remark)


def _paths(notebooks: Location | Iterable[Location]) -> list[Path]:
    try:
        several = [notebooks] if isinstance(notebooks, str | os.PathLike) else notebooks
        return [Path(path).expanduser() for path in several]
    except TypeError:
        raise ModelError(
            "notebooks must be a path or a list of paths. Pass a function by its name, as in "
            "softmax=softmax."
        ) from None
