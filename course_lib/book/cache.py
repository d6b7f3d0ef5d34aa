"""Keeps each notebook's outputs until something that could change them changes."""

import json
import os
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from course_lib._bundle import PACKAGE, fingerprint
from course_lib.book.execute import Run, code_cells, read_notebook
from course_lib.book.kernel import EVERYTHING

_RUNS_EVERY_NOTEBOOK = (Path("book/execute.py"), Path("book/kernel.py"))
# A compiled library can open these without Python's knowing, so they count for every notebook.
_DATA = Path("data/files")


def library_state() -> dict[str, str]:
    """A fingerprint of each of the library's files, of each folder's names, and of them all."""
    state = {}
    for root, folders, files in os.walk(PACKAGE, followlinks=True):
        folders[:], files = _real(folders), _real(files)
        state[os.path.relpath(root, PACKAGE)] = fingerprint([*folders, *files])
        for path in (Path(root, name) for name in files):
            state[os.path.relpath(path, PACKAGE)] = fingerprint([path.read_bytes()])
    return {**state, EVERYTHING: fingerprint(f"{name} {mark}" for name, mark in state.items())}


def _real(names: list[str]) -> list[str]:
    """Less bytecode, and the files that editors and file managers leave."""
    litter = (".", "__pycache__")
    return sorted(name for name in names if not (name.startswith(litter) or name.endswith("~")))


class OutputCache:
    """One entry for each notebook and size.

    An entry holds while the notebook's code, the installed versions, and every part of the library
    that its kernel read are unchanged. The same code then reads the same parts, and no others.
    """

    def __init__(self, folder: Path, *, full: bool) -> None:
        self._folder = folder / ("full" if full else "default")
        self._library = library_state()
        versions = sorted({f"{dist.name}=={dist.version}" for dist in metadata.distributions()})
        always = [
            f"{name} {mark}"
            for name, mark in self._library.items()
            if Path(name) in _RUNS_EVERY_NOTEBOOK or Path(name).is_relative_to(_DATA)
        ]
        self._setting = fingerprint([sys.version, *versions, *always])

    def key(self, notebook: Path) -> str:
        """It leaves out prose, so editing that is free."""
        cells = code_cells(read_notebook(notebook))
        tags = {"raises-exception", "skip-execution"}  # these change how a cell is run
        code = (f"{sorted(tags & set(c.metadata.get('tags', [])))}{c.source}" for c in cells)
        return fingerprint([self._setting, *code])

    def get(self, notebook: Path) -> list[list[Any]] | None:
        try:
            entry = json.loads(self._file(notebook).read_bytes())
            holds = entry["key"] == self.key(notebook) and _agree(entry["used"], self._library)
            return entry["outputs"] if holds else None
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def put(self, notebook: Path, key: str, run: Run) -> None:
        """Keep a run, unless what it read was edited meanwhile: it could be either version's."""
        used = {name: self._library.get(name) for name in sorted(run.used)}
        if _agree(used, library_state()):
            self._folder.mkdir(parents=True, exist_ok=True)
            entry = {"key": key, "used": used, "outputs": run.outputs}
            self._file(notebook).write_text(json.dumps(entry))

    def _file(self, notebook: Path) -> Path:
        return self._folder / f"{notebook.stem}.json"


def _agree(used: Mapping[str, str | None], library: Mapping[str, str]) -> bool:
    """None stands for a file that was looked for and was not there."""
    return all(library.get(name) == mark for name, mark in used.items())
