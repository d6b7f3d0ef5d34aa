"""One learner's grade: every exercise's verdict, and the points."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from course_lib._errors import CourseError
from course_lib._text import LEGACY, printable
from course_lib.classroom.notices import Notice
from course_lib.grading import Exercise, Result
from course_lib.sandbox.job import Runner
from course_lib.submissions.files import File, Unreadable, parse
from course_lib.submissions.program import Work
from course_lib.submissions.verdict import verdict_on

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
    notices: Sequence[Notice] = ()
    """What was read, but not as Unicode. It costs nothing."""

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
        return {
            "student": self.student,
            "score": self.score,
            "max_score": self.max_score,
            "problem": self.problem,
            "notices": [notice.message for notice in self.notices],
            "exercises": exercises,
        }


def grade(
    student: str,
    files: Iterable[File],
    exercises: Sequence[Exercise],
    public: Mapping[str, Exercise],
    runner: Runner,
    *,
    legacy: Sequence[str] = LEGACY,
    notices: Sequence[Notice] = (),
    doubts: Sequence[str] = (),
) -> Grade:
    """`public` are the exercises whose references may stand in for a learner's faulty helper.

    `legacy` are the encodings that a file may be in if it is not Unicode, and `notices` are those
    that arose in finding the files.
    """
    documents, problems = [], list(doubts)
    for name, read in files:
        try:
            documents.append(parse(printable(name), read(), legacy))
        except Unreadable as error:
            problems.append(f"{printable(name)} could not be read: {error}")
    if not documents and len(problems) == len(doubts):
        problems.append("No notebook or .py file was found. Hand in the notebook itself.")
    work = Work(documents, {**public, **{exercise.name: exercise for exercise in exercises}})
    results = []
    for exercise in exercises:
        try:
            result = verdict_on(exercise, work, public, runner)
        except (CourseError, OSError):  # our own trouble, which must not become a student's zero
            raise
        except Exception as error:  # whatever one learner wrote must not stop a whole class
            problems.append(printable(f"`{exercise.name}` could not be graded: {error}."[:300]))
            result = Result(exercise.name, "error", (problems[-1],))
        results.append((exercise, result))
    notices = [*notices, *(Notice("file", d.name, d.encoding) for d in documents if d.encoding)]
    return Grade(printable(student), results, " ".join(problems) or None, bool(documents), notices)
