"""Finds a reader's functions in their saved files, and defines them in this process."""

import sys
from pathlib import Path

from course_lib import exercises
from course_lib._errors import CourseError
from course_lib._text import Reading
from course_lib.language.errors import ModelError
from course_lib.language.rewiring import Function
from course_lib.sandbox.program import define
from course_lib.submissions import files
from course_lib.submissions.program import Work


class Notebooks:
    def __init__(self, paths: list[Path]) -> None:
        try:
            found = files.gather(paths)
        except CourseError as error:
            raise ModelError(str(error)) from None
        documents = []
        for name, read in found:
            try:
                documents.append(files.parse(name, read()))
            except files.Unreadable as error:
                print(f"{name} is left out: {error}")
        for document in documents:
            if document.encoding:
                encoding = Reading("", document.encoding).name
                print(
                    f"{document.name} is not Unicode, and was read as {encoding}. "
                    "If that is wrong, save it as UTF-8."
                )
        self._folders = [str(path if path.is_dir() else path.parent) for path in paths]
        self._work = Work(documents, exercises.by_name())

    def function(self, name: str) -> tuple[Function | None, str]:
        """The reader's function if there is one, and what to say about it.

        This runs the definition and the statements that it needs, and nothing else.
        """
        holders = self._work.holders(name)
        work = self._work.preferring(holders[-1]) if holders else self._work
        found = work.find(name)
        if not found.definitions:
            if found.garbled:
                raise ModelError(found.garbled.about(name))
            if found.has_stub:
                return None, f"the reference (your {name} is not written yet)"
            return None, f"the reference (no {name} was found)"
        place, programs = found.definitions[-1].place, [work.program(name)]
        checked = work.checked(name, work.documents[-1])
        if checked.checks and work.is_whole(checked):
            programs.insert(0, checked.program(checked.slice.statements))
            for statement in checked.unsure[:1]:
                print(
                    f"Your {name} may depend on what {statement.place} does, which is not run "
                    f"here. To be sure of using what you checked, pass {name}={name}."
                )
        before = sys.path[:]
        sys.path += self._folders  # for their own modules
        try:
            for program in programs:
                scope, failed = define(program)
                if callable(scope.get(name)):
                    break
        finally:
            sys.path[:] = before
        if callable(scope.get(name)):
            return scope[name], f"yours, from {place}"
        if failed is None:
            raise ModelError(f"Your {name} in {place} is not a function. Mend that cell.")
        raise ModelError(
            f"Your {name} in {place} could not be defined ({failed.kind}: {failed.message}). "
            "Mend that cell."
        )
