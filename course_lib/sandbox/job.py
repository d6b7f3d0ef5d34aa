"""What is sent to an answer's process, and what it does with it."""

import __future__

import linecache
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any, Protocol

import numpy as np

from course_lib import blocks
from course_lib.grading.exercise import Function
from course_lib.grading.observe import Task, describe, observe
from course_lib.grading.outcome import Raised
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.wire import Reply

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass(frozen=True)
class Program:
    statements: tuple[tuple[str, str], ...]
    """Each one's place and source."""
    cells: Mapping[str, list[str]]
    """The lines at each place, to quote in feedback."""
    modules: Mapping[str, str]
    """The learner's own .py files, if the statements import one."""


@dataclass(frozen=True)
class Job:
    program: Program
    task: Task
    replaced: Mapping[str, Function]


class Runner(Protocol):
    limits: Limits

    def run(self, job: Job) -> Reply:
        """The answer's reply. Raises `Stopped` if it gave none."""

    def close(self) -> None:
        """End every process that this runner started."""


def perform(job: Job) -> Reply:
    """Run in the answer's own process. Also returns the first statement's error, if one failed."""
    for name, source in job.program.modules.items():
        Path(f"{name}.py").write_text(source, encoding="utf-8")
    if job.program.modules:
        sys.path.append(str(Path.cwd()))
    scope, failed = define(job.program)
    answer = scope.get(job.task.name)
    seen = observe(answer, job.task, job.replaced) if callable(answer) else None
    return seen, failed


def define(program: Program) -> tuple[dict[str, Any], Raised | None]:
    """Run the statements in this process. Returns the names that they set, and the first error."""
    remember_lines(program)
    # Every notebook starts by importing these two, so deleting that cell costs nothing.
    scope: dict[str, Any] = {"__name__": "submission", "np": np, "blocks": blocks}
    waiting = list(program.statements)
    while True:  # cells may have been moved, so a statement that failed gets another turn
        failed = [(step, error) for step in waiting if (error := _run(*step, scope))]
        if len(failed) in (0, len(waiting)):
            break
        waiting = [step for step, _ in failed]
    return scope, failed[0][1] if failed else None


def remember_lines(program: Program) -> None:
    """So that an error can quote the line at which it arose."""
    for place, lines in program.cells.items():
        linecache.cache[place] = (0, None, [f"{line}\n" for line in lines], place)


def compiled(place: str, source: str, mode: str = "exec") -> CodeType:
    """Annotations stay unevaluated, so a type that was never imported does no harm."""
    return compile(source, place, mode, flags=_LAZY_ANNOTATIONS, dont_inherit=True)


def _run(place: str, source: str, scope: dict[str, Any]) -> Raised | None:
    try:
        exec(compiled(place, source), scope)
    except (Exception, SystemExit) as error:
        return describe(error)
    return None
