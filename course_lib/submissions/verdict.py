"""The verdict on one exercise, with what the learner should know of how its answer was found."""

from collections.abc import Mapping
from dataclasses import replace

from course_lib.grading import Exercise, Result, causes
from course_lib.grading.judge import not_attempted
from course_lib.sandbox.answer import ConfinedAnswer
from course_lib.sandbox.job import Runner
from course_lib.submissions.program import Work


def verdict_on(
    exercise: Exercise, work: Work, public: Mapping[str, Exercise], runner: Runner
) -> Result:
    name = exercise.name
    found = work.find(name)
    garbled = found.garbled and found.garbled.about(name)
    if not found.definitions:
        if garbled:
            return Result(name, "error", (garbled,), gist=(f"Your `{name}` is not valid Python.",))
        if found.has_stub:
            return not_attempted(name)
        return not_attempted(name, "No function of that name was found.")
    answer = ConfinedAnswer(name, work.program, runner)
    result = answer.judged(exercise, public)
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
