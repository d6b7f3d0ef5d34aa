"""The files of their own that a learner's code can import."""

import ast
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from course_lib.submissions.files import Document
from course_lib.submissions.statements import Statement

_WRITES = re.compile(r"\s*%%(?:write)?file[ \t]+(.*)\n?")
#: What Canvas adds to a second upload, and a browser to a second download.
_AGAIN = re.compile(r"(-\d+| ?\(\d+\))+$")


class Written(NamedTuple):
    """A file as a `%%writefile` cell leaves it."""

    cell: int
    path: str
    text: str


def handed_in(documents: Sequence[Document], importer: Document) -> dict[str, str]:
    """Each script under its own name, and under its path from the importer's folder."""
    home = PurePosixPath(importer.name).parent
    scripts = {
        PurePosixPath(d.name): d.cells[0][1]
        for d in documents
        if d.name.lower().endswith(".py") and d.cells
    }
    files = {f"{_AGAIN.sub('', path.stem)}.py": text for path, text in scripts.items()}
    files |= {f"{path.stem}.py": text for path, text in scripts.items()}
    files |= {str(p.relative_to(home)): t for p, t in scripts.items() if p.is_relative_to(home)}
    return {path: text for path, text in files.items() if _is_importable(path)}


def module_name(document: Document) -> str:
    path = PurePosixPath(document.name)
    return _AGAIN.sub("", path.stem) if path.suffix.lower() == ".py" else ""


def written_by(document: Document) -> list[Written]:
    written: list[Written] = []
    for cell, source in document.cells:
        if not (magic := _WRITES.match(source)):
            continue
        try:
            *flags, name = shlex.split(magic[1])
        except ValueError:
            continue
        path, text = str(PurePosixPath(name)), source[magic.end() :].rstrip("\n") + "\n"
        if {"-a", "--append"}.intersection(flags):
            text = {w.path: w.text for w in written}.get(path, "") + text
        if _is_importable(path):
            written.append(Written(cell, path, text))
    return written


def imported(statements: Iterable[Statement], files: Mapping[str, str]) -> set[str]:
    """The top-level modules among these files that the statements import."""
    own = {PurePosixPath(path).parts[0].removesuffix(".py") for path in files}
    return own.intersection(m for statement in statements if own for m in modules_of(statement))


def named_by(statements: Iterable[Statement]) -> set[str]:
    """Every word of these statements' imports: each may be a module, at any depth."""
    nodes = (node for statement in statements if statement.is_import for node in statement.nodes)
    names = (getattr(node, "module", None) or getattr(node, "name", "") for node in nodes)
    return {part for name in names for part in name.split(".")}


def modules_of(statement: Statement) -> set[str]:
    found = set()
    for node in statement.nodes:
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found.add(node.module or "")
    return {module.partition(".")[0] for module in found}


def _is_importable(path: str) -> bool:
    """Such a path cannot lead out of the answer's own folder."""
    return path.endswith(".py") and all(map(str.isidentifier, path[:-3].split("/")))
