"""Runs a learner's statements in order, and observes an answer each time that they check it.

It takes over the process's timers and the package's `check`, so it is only for a sandbox.
"""

import contextlib
import functools
import importlib
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from course_lib.grading.observe import Observation, TooMuch, name_of
from course_lib.grading.outcome import Raised
from course_lib.sandbox.limits import Limits
from course_lib.sandbox.program import Program, Step, module_for, named, run
from course_lib.sandbox.wire import Reply

_LACKING = ("ModuleNotFoundError", "FileNotFoundError", "PermissionError", "OSError", "EOFError")
_LEAST_SECONDS = 0.05


def may_be_ours(error: Raised) -> bool:
    """Whether an error may be the sandbox's doing, and need not have happened to the learner."""
    return error.kind in _LACKING or "start new thread" in error.message


class _Interrupt(BaseException):
    """What a learner would do to a statement that runs on and on. It says which timer ran out."""


class Replay:
    def __init__(
        self, program: Program, look: Callable[[Any], Observation | None], limits: Limits
    ) -> None:
        self._program, self._look, self._seconds = program, look, limits.seconds
        self._spare = float(limits.seconds)
        self._step = Step("", "")
        self._seen: Observation | None = None
        self._stopped = ""

    def run(self) -> Reply:
        module = sys.modules["__main__"] = module_for(self._program)
        sys.dont_write_bytecode = True  # a file may be written twice within a second
        package = vars(importlib.import_module("course_lib"))
        self._real_check = package["check"]
        # Running the text of our solution is no answer.
        package.update(check=self._check, solution=lambda name: None)
        failed, cut, ended, after_error = None, False, "", False
        for step in self._program.steps:
            self._step = step
            if step.place == ended and not step.counts:
                after_error |= step.matters
                if self._program.strict:
                    continue
            error = self._run(step, vars(module))
            if error and not may_be_ours(error):
                ended = step.place
            if error and step.matters:
                cut |= error.kind == KeyboardInterrupt.__name__
                failed = failed or error
        return Reply(self._seen, failed, self._stopped, cut, after_error)

    def _run(self, step: Step, scope: dict[str, Any]) -> Raised | None:
        share = max(_LEAST_SECONDS, min(self._spare, self._seconds / 5))
        started = time.monotonic()
        importlib.invalidate_caches()
        try:
            with _interrupted_after(self._seconds if step.matters else share):
                return run(step.place, step.source, scope)
        except _Interrupt:
            return Raised(KeyboardInterrupt.__name__, "It ran for too long, and was stopped.")
        finally:
            self._spare -= 0 if step.matters else time.monotonic() - started

    def _check(self, answer: Any) -> Any:
        if not callable(answer):
            return self._real_check(answer)
        caller = sys._getframe(1)
        name = name_of(answer, {**caller.f_globals, **caller.f_locals}, self._program.exercises)
        if self._step.counts and name == self._program.subject:
            self._seen = None
            try:
                self._seen, self._stopped = self._look(answer), ""
            except _Interrupt as interrupt:
                (self._stopped,) = interrupt.args
                raise
            except TooMuch:
                self._stopped = "output"
        elif self._step.matters:
            return self._real_check(named(name, answer))  # for what its calls leave behind
        return _Verdict(functools.partial(self._real_check, named(name, answer)))


class _Verdict:
    """What a replayed `check` returns. The real one is only worked out for code that reads it."""

    def __init__(self, result: Callable[[], Any]) -> None:
        self._result = functools.cache(result)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result(), name)

    def __bool__(self) -> bool:
        return bool(self._result())


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """Of processor time, or thrice that by the clock. It repeats, for a loop that catches all."""
    if sys.platform == "win32":
        raise RuntimeError("there is no sandbox on Windows")

    def interrupt(number: int, _: Any) -> None:
        raise _Interrupt("time" if number == signal.SIGPROF else "clock")

    timers = {signal.SIGPROF: (signal.ITIMER_PROF, 1), signal.SIGALRM: (signal.ITIMER_REAL, 3)}
    for number, (timer, factor) in timers.items():
        signal.signal(number, interrupt)
        signal.setitimer(timer, seconds * factor, _LEAST_SECONDS)
    try:
        yield
    finally:
        for number in timers:
            signal.signal(number, signal.SIG_IGN)
