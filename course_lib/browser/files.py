"""The files that a site must serve, beside its pages, for the editors to work."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from course_lib import _bundle as bundle
from course_lib import exercises
from course_lib.grading import Exercise
from course_lib.grading.cells import heading

#: The scripts and styles, which are served as they are written.
STATIC = Path(__file__).parent / "static"
#: A page loads these two, by their paths under `STATIC`.
SCRIPT, STYLE = "course.js", "editors/editors.css"


def write_files(addresses: Mapping[Exercise, str], runtime: Path | None, static: Path) -> None:
    """The list of exercises, which is empty if they cannot be run, and what runs them.

    `addresses` says where each exercise stands, from the site's root and in reading order.
    """
    listed = []
    if runtime is not None:
        listed = [_entry(exercise, address) for exercise, address in addresses.items()]
        shutil.copytree(runtime, static / "runtime")
        (static / "runtime" / "course.zip").write_bytes(bundle.zipped(_library()))
    (static / "exercises.json").write_text(json.dumps(listed), encoding="utf-8")


def _library() -> dict[str, bytes]:
    """The part of this package that the worker unpacks."""
    own = ("browser/__init__.py", "browser/editors.py")
    return bundle.checker(exercises.by_name()) | bundle.sources(
        "sandbox/*.py", "submissions/*.*", *own
    )


def _entry(exercise: Exercise, address: str) -> dict[str, Any]:
    assert exercise.chapter is not None
    return {
        "name": exercise.name,
        "number": f"{exercise.chapter.number}.{exercise.number}",
        "heading": heading(exercise),
        "stub": exercise.stub,
        "chapter": f"{exercise.chapter.number}. {exercise.chapter.title}",
        "address": address,
    }
