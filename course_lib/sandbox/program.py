"""The statements that define an answer, and how they are run."""

import __future__

import linecache
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.grading.exercise import Function
from course_lib.grading.observe import describe
from course_lib.grading.outcome import Raised

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass(frozen=True)
class Step:
    """A statement of a replay."""

    place: str
    source: str
    matters: bool = False
    """Whether the answer may depend on it. Any other is given little time."""
    counts: bool = False
    """Whether a `check` that it calls may give the verdict."""


@dataclass(frozen=True)
class Program:
    statements: tuple[tuple[str, str], ...]
    """Each one's place and source."""
    cells: Mapping[str, list[str]]
    """The lines at each place, to quote in feedback."""
    files: Mapping[str, str]
    """The learner's own .py files by path, if the statements import one."""
    subject: str = ""
    """The answer that it defines, if the task may be about one of that answer's helpers."""
    in_order: bool = False
    """Whether this is a run from the top: as `__main__`, and with no second try for a statement."""
    steps: tuple[Step, ...] = ()
    """What to replay in place of `statements`. The answer is then observed when it is checked."""
    exercises: tuple[str, ...] = ()
    """The names that a replayed `check` knows."""
    strict: bool = False
    """Whether a step that fails ends its place, as an error ends a cell."""


def define(program: Program) -> tuple[dict[str, Any], Raised | None]:
    """Run the statements in this process. Returns the names that they set, and the first error."""
    scope = vars(module_for(program))
    waiting = list(program.statements)
    while True:  # cells may have been moved, so a statement that failed gets another turn
        failed = [(step, error) for step in waiting if (error := run(*step, scope))]
        if program.in_order or len(failed) in (0, len(waiting)):
            break
        waiting = [step for step, _ in failed]
    return scope, failed[0][1] if failed else None


def module_for(program: Program) -> ModuleType:
    """An empty module, but for what every notebook starts with: deleting that costs nothing."""
    remember_lines(program)
    module = ModuleType("__main__" if program.in_order else "submission")
    if not program.in_order:  # a dataclass looks its module up
        sys.modules[module.__name__] = module
    vars(module).update(np=np, blocks=blocks, display=_display, get_ipython=lambda: None)
    return module


def _display(*things: Any, **options: Any) -> None:
    for thing in things:
        print(repr(thing))


def named(name: str, answer: Function) -> Function:
    """The answer, as a function of that name for a `check` that cannot see its variable."""
    if getattr(answer, "__name__", "") == name:
        return answer

    def renamed(*args: Any) -> Any:
        return answer(*args)

    renamed.__name__ = name
    return renamed


def remember_lines(program: Program) -> None:
    """So that an error can quote the line at which it arose."""
    for place, lines in program.cells.items():
        linecache.cache[place] = (0, None, [f"{line}\n" for line in lines], place)


def compiled(place: str, source: str, mode: str = "exec") -> CodeType:
    """Annotations stay unevaluated, so a type that was never imported does no harm."""
    return compile(source, place, mode, flags=_LAZY_ANNOTATIONS, dont_inherit=True)


def run(place: str, source: str, scope: dict[str, Any]) -> Raised | None:
    try:
        exec(compiled(place, source), scope)
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        return describe(error)
    return None
