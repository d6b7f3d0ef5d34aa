"""Work that is there, but that no run of the files would come to. It goes to a person."""

import ast
import difflib
import re
from collections.abc import Iterator, Sequence

from course_lib.grading import Exercise, Result
from course_lib.submissions.attachments import Attachments
from course_lib.submissions.files import Document
from course_lib.submissions.given import handouts_checker, untouched_cells
from course_lib.submissions.program import Work
from course_lib.submissions.statements import Statement

_IN_PROSE = (
    "There is a `{name}` in {place}, which is a Markdown or raw cell and never runs. "
    "It counts only in a code cell."
)
_NOT_RUN = (
    "There is a `{name}` in {place} that never becomes a function of the file: it is in a "
    "comment, a string, a class or another function, or under a magic."
)
_IN_CHECKPOINT = "`{name}` is unanswered, but Jupyter's earlier copy, {file}, has an answer."
_MISNAMED = "There is no `{name}`, but {place} has a `{other}`. It counts only under its own name."
_STILL_RAISES = (
    "Your `{name}` in {place} has code, but still has its `raise NotImplementedError`, "
    "so that code never gives a result."
)
_DEF = re.compile(r"\bdef\s+(\w+)\s*\(")


def anywhere(result: Result, work: Work, handed: Attachments) -> list[str]:
    """Where else there may be an answer, if the one that was graded is wanting."""
    if result.passed:
        return []
    return [*_in_documents(result, work), *_in_other_files(result, work, handed)]


def _in_documents(result: Result, work: Work) -> list[str]:
    name, found = result.name, work.find(result.name)
    doubts = [
        _IN_PROSE.format(name=name, place=document.place(cell))
        for document in work.documents
        for cell, text in document.prose.items()
        if not document.ids[cell].endswith("--task") and _attempts(name, text, work)
    ]
    if result.status == "missing":
        raising = [s for s in found.definitions[-1:] if _still_raises(s)]
        doubts += [_STILL_RAISES.format(name=name, place=s.place) for s in raising]
        if not found.definitions:
            doubts += [d for document in work.documents for d in _astray(name, document, work)]
    return doubts[:1]


def _attempts(name: str, text: str, work: Work) -> int:
    """How many functions of this name a text holds, besides the untouched stub."""
    if name not in text:
        return 0
    return _DEF.findall(text.replace(work.exercises[name].stub, "")).count(name)


def _still_raises(statement: Statement) -> bool:
    raises = (node for node in statement.nodes if isinstance(node, ast.Raise))
    return any("NotImplementedError" in ast.unparse(node) for node in raises)


def _astray(name: str, document: Document, work: Work) -> Iterator[str]:
    if document.editors:
        return  # a function in another exercise's editor is that editor's own helper
    given, statements = untouched_cells(document), work.statements(document)
    for cell, source in document.cells:
        if cell in given or "def" not in source:
            continue
        place, here = document.place(cell), [s for s in statements if s.cell == cell]
        stubs = [s for s in here if name in s.binds and work.is_stub(s, name)]
        if stubs and any(isinstance(s.node, ast.Return) for s in here):
            yield _STILL_RAISES.format(name=name, place=place)
        elif _DEF.findall(source).count(name) > len(stubs) and _attempts(name, source, work):
            yield _NOT_RUN.format(name=name, place=place)
        for other in (n for s in here if s.is_definition for n in s.binds):
            if other not in work.exercises and _resembles(other, name, work):
                yield _MISNAMED.format(name=name, place=place, other=other)


def _resembles(other: str, name: str, work: Work) -> bool:
    """Such as `Softmax`, `my_softmax`, `softmax2` and `sofmax`, if no exercise is nearer."""
    bare = re.sub(r"^(my|own)|(v?\d+|fn|func|function|new|final)$", "", _plain(other))
    names = {_plain(known): known for known in work.exercises}
    nearest = difflib.get_close_matches(bare, names, n=1, cutoff=0.82)
    return bool(nearest) and names[nearest[0]] == name and len(bare) <= len(nearest[0]) + 2


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def for_another_assignment(work: Work, exercises: Sequence[Exercise]) -> str:
    """A deleted stub is no cause for doubt, unless all are gone or a handout has others."""
    names = {exercise.name for exercise in exercises}
    found = {name: work.find(name) for name in names}
    absent = [n for n, f in found.items() if not (f.definitions or f.has_stub or f.garbled)]
    if len(absent) == len(names) and not any(map(work.holders, absent)):
        return "None of this assignment's exercises is in these files. Are they the right ones?"
    for document in work.documents if absent else ():
        theirs = {id.removesuffix("--answer") for id in document.ids.values() if "--answer" in id}
        if theirs - names and handouts_checker(document):
            return f"{document.name} is the handout of another assignment. Is it the right file?"
    return ""


def _in_other_files(result: Result, work: Work, handed: Attachments) -> Iterator[str]:
    name = result.name
    for file in (f for f in handed.unread if not handed.is_export(f)):
        if file.functions is None and result.status == "missing":
            yield f"{file.name} is not graded, and may hold an answer that is missing. Look in it."
        elif name in (file.functions or ()):
            yield f"There is a `{name}` in {file.name}, but only .ipynb and .py files are graded."
    if result.status == "missing" and not work.find(name).definitions:
        for document in handed.checkpoints:
            if Work([document], work.exercises).find(name).definitions:
                yield _IN_CHECKPOINT.format(name=name, file=document.name)
