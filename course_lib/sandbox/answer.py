"""An answer that the checker observes from outside the process in which it runs."""

from collections.abc import Callable, Mapping

from course_lib.grading import Exercise, Result
from course_lib.grading.judge import judge
from course_lib.grading.observe import Observation, task_of
from course_lib.grading.outcome import Raised
from course_lib.sandbox.job import Job, Program, Runner
from course_lib.sandbox.limits import Stopped

#: From a function's name, and that of the answer which calls it if any, to what defines it.
Programs = Callable[[str, str], Program]

_STOPPED = {
    "time": "Your `{name}` ran for more than {seconds} seconds and was stopped. Look for a loop "
    "that never ends, in it or in code that it depends on.",
    "memory": "Your `{name}` used too much memory and was stopped. Check the sizes of your arrays.",
    "output": "Your `{name}` returned far more data than expected. Check the shape of your result.",
    "crash": "Your `{name}` ended its process without a result: it exited, crashed or ran out of "
    "memory.",
}


class _NoAnswer(Exception):
    """The program ran, but left no function of the exercise's name."""


class ConfinedAnswer:
    """The function that a program defines. Each observation is made in a new process."""

    def __init__(self, name: str, programs: Programs, runner: Runner, caller: str = "") -> None:
        self._name, self._programs, self._runner, self._caller = name, programs, runner, caller
        self.failed: Raised | None = None
        """The error of the first statement that could not run, if any."""

    def helper(self, name: str) -> "ConfinedAnswer":
        return ConfinedAnswer(name, self._programs, self._runner, self._name)

    def observe(self, exercise: Exercise, mended: Exercise | None = None) -> Observation:
        replaced = {mended.name: mended.reference} if mended else {}
        job = Job(self._programs(self._name, self._caller), task_of(exercise), replaced)
        seen, self.failed = self._runner.run(job)
        if seen is None:
            raise _NoAnswer
        return seen

    def judged(self, exercise: Exercise, others: Mapping[str, Exercise]) -> Result:
        """The checker's verdict, or else why the process gave it nothing to judge."""
        name = exercise.name
        try:
            return judge(exercise, self, others)
        except _NoAnswer:
            return Result(name, "error", (f"After your code ran, `{name}` was not a function.",))
        except Stopped as stop:
            message = _STOPPED[stop.why].format(name=name, seconds=self._runner.limits.seconds)
            return Result(name, "timeout" if stop.why == "time" else "error", (message,))
