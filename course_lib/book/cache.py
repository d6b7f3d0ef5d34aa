"""Keeps each notebook's outputs until something that could change them changes."""

import json
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from course_lib._bundle import PACKAGE, fingerprint
from course_lib.book.execute import code_cells, read_notebook

_NOT_USED_BY_LESSONS = {"book", "classroom", "cli", "__pycache__"}


def library_fingerprint(package: Path = PACKAGE) -> str:
    """Covers the library's code and data, the way a kernel is run, and every installed version."""
    files = [
        path
        for path in sorted(package.rglob("*"))
        if path.is_file() and _NOT_USED_BY_LESSONS.isdisjoint(path.relative_to(package).parts)
    ]
    files.append(PACKAGE / "book" / "execute.py")
    versions = sorted({f"{dist.name}=={dist.version}" for dist in metadata.distributions()})
    contents = (part for path in files for part in (path.name, path.read_bytes()))
    return fingerprint([sys.version, *versions, *contents])


class OutputCache:
    """One entry for each notebook and size. The key leaves out prose, so editing it is free."""

    def __init__(self, folder: Path, *, full: bool) -> None:
        self._folder = folder / ("full" if full else "default")
        self._library = library_fingerprint()

    def key(self, notebook: Path) -> str:
        cells = code_cells(read_notebook(notebook))
        tags = {"raises-exception", "skip-execution"}  # these change how a cell is run
        code = (f"{sorted(tags & set(c.metadata.get('tags', [])))}{c.source}" for c in cells)
        return fingerprint([self._library, *code])

    def get(self, notebook: Path) -> list[list[Any]] | None:
        try:
            entry = json.loads(self._file(notebook).read_bytes())
            return entry["outputs"] if entry["key"] == self.key(notebook) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, notebook: Path, key: str, outputs: list[list[Any]]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file(notebook).write_text(json.dumps({"key": key, "outputs": outputs}))

    def _file(self, notebook: Path) -> Path:
        return self._folder / f"{notebook.stem}.json"
