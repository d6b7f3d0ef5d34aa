"""Collects a reader's functions, as given or from the notebooks in which they were written."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from course_lib import exercises
from course_lib._errors import CourseError
from course_lib.pretrained._errors import GPT2Error
from course_lib.pretrained._pieces import REFERENCES, Function, unwritten
from course_lib.sandbox import job
from course_lib.submissions import files
from course_lib.submissions.program import Work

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
        paths = _paths(notebooks)
        work = _read(paths)
        for name in REFERENCES:
            if not answers.get(name, Answer()).function:
                filed = _from_work(name, work, paths)
                answers[name] = filed if filed.function else answers.get(name, filed)
    return answers


def _vetted(name: str, function: Function, remark: str) -> Answer:
    if not callable(function):
        raise GPT2Error(f"Give the function itself, as in {name}={name}: no quotes, no call.")
    if function is REFERENCES[name]:
        return Answer()
    if stub := unwritten(name, function):
        return Answer(None, f"the reference (your {stub} is not written yet)")
    return Answer(function, remark)


def _paths(notebooks: Location | Iterable[Location]) -> list[Path]:
    try:
        several = [notebooks] if isinstance(notebooks, str | os.PathLike) else notebooks
        return [Path(path).expanduser() for path in several]
    except TypeError:
        raise GPT2Error(
            "notebooks must be a path or a list of paths. Pass a function by its name, as in "
            "softmax=softmax."
        ) from None


def _read(paths: list[Path]) -> Work:
    try:
        found = files.gather(paths)
    except CourseError as error:
        raise GPT2Error(str(error)) from None
    documents = []
    for name, read in found:
        try:
            documents.append(files.parse(name, read()))
        except files.Unreadable as error:
            print(f"{name} is left out: {error}")
    return Work(documents, exercises.by_name())


def _from_work(name: str, work: Work, paths: list[Path]) -> Answer:
    """Runs the definition and the statements that it needs, and nothing else in the notebook."""
    found = work.find(name)
    if not found.definitions:
        if found.garbled:
            raise GPT2Error(
                f"Your {name} in {found.garbled.place} is not valid Python, at "
                f"{found.garbled.message}"
            )
        why = f"your {name} is not written yet" if found.has_stub else f"no {name} was found"
        return Answer(None, f"the reference ({why})")
    place, before = found.definitions[-1].place, sys.path[:]
    sys.path += [str(path if path.is_dir() else path.parent) for path in paths]  # their own modules
    try:
        scope, failed = job.define(work.program(name))
    finally:
        sys.path[:] = before
    if not callable(scope.get(name)):
        cause = f"{failed.kind}: {failed.message}" if failed else "it is not a function"
        raise GPT2Error(f"Your {name} in {place} could not be defined ({cause}). Mend that cell.")
    return _vetted(name, scope[name], f"yours, from {place}")
