"""Finds the book's source files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from course_lib._bundle import PACKAGE
from course_lib._errors import CourseError


@dataclass(frozen=True)
class Book:
    """A folder with `_config.yml`, `_toc.yml` and `chapters/`."""

    root: Path

    @property
    def pages(self) -> list[Path]:
        """The files that `_toc.yml` lists, in reading order."""
        return [self._file(name) for name in _names(self.settings("_toc.yml"))]

    @property
    def notebooks(self) -> list[Path]:
        return [page for page in self.pages if page.suffix == ".ipynb"]

    def settings(self, name: str) -> dict[str, Any]:
        try:
            settings = yaml.safe_load((self.root / name).read_bytes())
        except yaml.YAMLError as error:
            raise CourseError(f"{name} is not valid YAML. Mend it:\n{error}") from None
        if not isinstance(settings, dict):
            raise CourseError(f"{name} holds no settings. Restore it from the course's sources.")
        return settings

    def _file(self, name: str) -> Path:
        for suffix in (".ipynb", ".md", ""):
            if (path := self.root / f"{name}{suffix}").is_file():
                return path
        raise CourseError(
            f"_toc.yml lists {name}, which does not exist. Add it, or remove the line."
        )


def _names(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):
        yield from (entry[key] for key in ("root", "file") if key in entry)
        entry = list(entry.values())
    if isinstance(entry, list):
        for child in entry:
            yield from _names(child)


def find_book() -> Book:
    """The checkout that we are standing in, else the wheel's copy, else the editable install's."""
    for root in (Path.cwd(), PACKAGE / "book" / "source", PACKAGE.parent):
        if all((root / name).exists() for name in ("_config.yml", "_toc.yml", "chapters/index.md")):
            return Book(root)
    raise CourseError("The course's chapters are missing from this installation. Install it again.")
