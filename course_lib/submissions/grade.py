"""Grades one learner's files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from course_lib._errors import CourseError
from course_lib.grading import Exercise, Result, causes
from course_lib.grading.judge import judge
from course_lib.grading.observe import Observation, task_of
from course_lib.grading.outcome import Raised
from course_lib.submissions.files import File, Unreadable, parse
from course_lib.submissions.job import Job, Runner
from course_lib.submissions.limits import Stopped
from course_lib.submissions.program import Work
from course_lib.submissions.wire import printable

#: The version of the JSON that the grading commands write. Fields may be added within a version.
FORMAT = 1


@dataclass(frozen=True)
class Grade:
    """One learner's results."""

    student: str
    results: Sequence[tuple[Exercise, Result]]
    problem: str | None
    """What could not be read or graded, and why."""
    readable: bool
    """Whether any file could be read. If none could, a score of 0 says nothing about the work."""

    @property
    def score(self) -> float:
        return sum(exercise.points for exercise, result in self.results if result.passed)

    @property
    def max_score(self) -> float:
        return sum(exercise.points for exercise, _ in self.results)

    def as_json(self) -> dict[str, Any]:
        exercises = [
            {
                "name": exercise.name,
                "status": result.status,
                "score": exercise.points if result.passed else 0,
                "max_score": exercise.points,
                "feedback": result.feedback,
            }
            for exercise, result in self.results
        ]
        totals = {"score": self.score, "max_score": self.max_score}
        return {"student": self.student, **totals, "problem": self.problem, "exercises": exercises}


def grade(
    student: str,
    files: Iterable[File],
    exercises: Sequence[Exercise],
    public: Mapping[str, Exercise],
    runner: Runner,
) -> Grade:
    """`public` are the exercises whose references may stand in for a learner's faulty helper."""
    documents, problems = [], []
    for name, read in files:
        try:
            documents.append(parse(printable(name), read()))
        except Unreadable as error:
            problems.append(f"{printable(name)} could not be read: {error}")
    if not documents and not problems:
        problems.append("No notebook or .py file was found. Hand in the notebook itself.")
    work = Work(documents, {**public, **{exercise.name: exercise for exercise in exercises}})
    results = []
    for exercise in exercises:
        try:
            result = grade_one(exercise, work, public, runner)
        except (CourseError, OSError):  # our own trouble, which must not become a student's zero
            raise
        except Exception as error:  # whatever one learner wrote must not stop a whole class
            problems.append(printable(f"`{exercise.name}` could not be graded: {error}."[:300]))
            result = Result(exercise.name, "error", (problems[-1],))
        results.append((exercise, result))
    return Grade(printable(student), results, " ".join(problems) or None, bool(documents))


class _NoAnswer(Exception):
    """The learner's code ran, but left no function of the exercise's name."""


class _FiledAnswer:
    """A function in a learner's files. Each observation is made in a new process."""

    def __init__(self, name: str, work: Work, runner: Runner, caller: str = "") -> None:
        self._name, self._work, self._runner, self._caller = name, work, runner, caller
        self.failed: Raised | None = None

    def helper(self, name: str) -> "_FiledAnswer":
        return _FiledAnswer(name, self._work, self._runner, self._name)

    def observe(self, exercise: Exercise, mended: Exercise | None = None) -> Observation:
        replaced = {mended.name: mended.reference} if mended else {}
        job = Job(self._work.program(self._name, self._caller), task_of(exercise), replaced)
        seen, self.failed = self._runner.run(job)
        if seen is None:
            raise _NoAnswer
        return seen


def grade_one(
    exercise: Exercise, work: Work, public: Mapping[str, Exercise], runner: Runner
) -> Result:
    name = exercise.name
    found = work.find(name)
    garbled = found.garbled and printable(
        f"Your `{name}` in {found.garbled.place} is not valid Python, at {found.garbled.message}"
    )
    if not found.definitions:
        if garbled:
            return Result(name, "error", (garbled,))
        why = "" if found.has_stub else " No function of that name was found."
        return Result(name, "missing", (f"`{name}`: not attempted yet.{why}",))
    answer = _FiledAnswer(name, work, runner)
    result = _judged(exercise, answer, public, runner)
    notes = []
    if answer.failed and not result.passed:
        notes.append(f"A statement that it depends on failed. {causes.explain(answer.failed)}")
    if len(found.definitions) > 1:
        notes.append(
            f"`{name}` is defined more than once ({len(found.definitions)} times). The last "
            f"definition counts: the one in {found.definitions[-1].place}."
        )
    if garbled:
        notes.append(f"{garbled}\nSo your other definition of it was graded.")
    return replace(result, notes=(*result.notes, *notes))


def _judged(
    exercise: Exercise, answer: _FiledAnswer, public: Mapping[str, Exercise], runner: Runner
) -> Result:
    name = exercise.name
    try:
        return judge(exercise, answer, public)
    except _NoAnswer:
        return Result(name, "error", (f"After your code ran, `{name}` was not a function.",))
    except Stopped as stop:
        message = {
            "time": f"ran for more than {runner.limits.seconds} seconds and was stopped. Look "
            "for a loop that never ends, in it or in code that it depends on.",
            "memory": "used too much memory and was stopped. Check the sizes of your arrays.",
            "output": "returned far more data than expected. Check the shape of your result.",
            "crash": "ended its process without a result: it exited, crashed or ran out of memory.",
        }[stop.why]
        return Result(
            name, "timeout" if stop.why == "time" else "error", (f"Your `{name}` {message}",)
        )
