"""Rewrites the chapters' exercise cells from the exercises' definitions, and lists the other
code cells, so that grading can tell them from a learner's own.

Run it as `python -m course_lib.book.sync`. To place a new exercise, put a Markdown cell that
holds only `@exercise NAME` where it belongs.
"""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat

from course_lib import exercises
from course_lib._errors import CourseError
from course_lib.book.execute import read_notebook
from course_lib.book.sources import find_book
from course_lib.grading.cells import cells_of, solution_cell
from course_lib.submissions.given import LESSON_CELLS, digest


def in_step(cells: list[Any]) -> list[Any]:
    """The cells, with each exercise's four as its definition gives them."""
    result = []
    for cell in cells:
        name, _, part = cell.get("id", "").partition("--")
        if placed := re.fullmatch(r"@exercise (\w+)", cell.source.strip()):
            name, part = placed[1], "task"
        if part == "task":
            result += nbformat.from_dict([*cells_of(exercises.find(name)), solution_cell(name)])
        elif part not in ("answer", "check", "solution"):
            result.append(cell)
    return result


def sync(path: Path) -> bool:
    """Bring one notebook into step, and say whether that changed it."""
    notebook = read_notebook(path)
    cells = in_step(notebook.cells)
    if cells == notebook.cells:
        return False
    notebook.cells = cells
    nbformat.write(notebook, path)
    return True


def unlisted(path: Path) -> list[str]:
    """The lines that the list of lesson cells lacks. It only grows: learners keep old copies."""
    listed = LESSON_CELLS.read_text(encoding="ascii").splitlines()
    cells = [cell for cell in read_notebook(path).cells if cell.cell_type == "code"]
    ours = (cell for cell in cells if not cell.id.endswith(("--answer", "--check")))
    return [line for cell in ours if (line := f"{cell.id} {digest(cell.source)}") not in listed]


if __name__ == "__main__":
    try:
        for chapter in filter(sync, find_book().notebooks):
            print(f"Updated {chapter.name}")
        with LESSON_CELLS.open("a", encoding="ascii") as file:
            file.writelines(f"{x}\n" for path in find_book().notebooks for x in unlisted(path))
    except CourseError as error:
        sys.exit(str(error))
