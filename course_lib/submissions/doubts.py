"""Reasons to think that a mark is not what the learner earned. Each one sends it to a person."""

import ast
import difflib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from course_lib import _bundle as bundle
from course_lib.grading import Result
from course_lib.grading.judge import PASSED
from course_lib.sandbox.answer import Judged
from course_lib.sandbox.replay import may_be_ours
from course_lib.submissions.files import Document
from course_lib.submissions.given import handouts_checker, untouched_cells
from course_lib.submissions.program import Work
from course_lib.submissions.statements import Statement

NOT_REPLAYED = (
    "`{name}` may depend on what {place} does, and that is only run in a sandbox. "
    "Run the file from the top to see what `check` says."
)
UNFINISHED = (
    "`{name}` does not pass, but a cell that it may depend on ran for too long or ended the "
    "process. Run the file from the top to see what `check` says."
)
MENDED_LATER = (
    "`{name}` does not pass as it was graded, but does with the helpers and constants that the "
    "file ends with. Decide which counts."
)
ONLY_THE_HANDOUT = (
    "`{name}` passes the handout's `check` but not the grader's, which is stricter or tries "
    "other inputs. Decide whether it earns its points."
)
STALLED = (
    "`{name}` was stopped by the clock before it had used its processor time: either it waits, or "
    "this machine was busy. Grade it again, or with a longer --timeout."
)
_LACKING = (
    "`{name}` met `{kind}`, perhaps only because the grader offers no data files, no keyboard, no "
    "threads and few libraries. Run the file from the top to see what `check` says."
)
_MAGIC = (
    "`{name}` uses a name that the grader never saw defined, and that IPython or a magic may "
    "have set. Run the file from the top to see what `check` says."
)
_SAVED_PASS = "`{name}` does not pass here, but the output saved in {place} says that it did."
_RIVAL = {
    True: "`{name}` passes in {meant}, which counts, but not with {rival}. Decide which was meant.",
    False: "`{name}` does not pass in {meant}, which counts, but does with {rival}. "
    "Decide which was meant.",
}
_IN_PROSE = (
    "There is a `{name}` in {place}, which is a Markdown or raw cell and never runs. "
    "It counts only in a code cell."
)
_NOT_RUN = (
    "There is a `{name}` in {place} that never becomes a function of the file: it is in a "
    "comment, a string, a class or another function, or under a magic."
)
_MISNAMED = "There is no `{name}`, but {place} has a `{other}`. It counts only under its own name."
_STILL_RAISES = (
    "Your `{name}` in {place} has code, but still has its `raise NotImplementedError`, "
    "so that code never gives a result."
)

_BINDING_MAGIC = re.compile(r"^\s*%(run|load|store|autoreload)\b|=\s*[!%]", re.MULTILINE)
_HISTORY = re.compile(r"name '(_{1,3}|_\d+|In|Out)' ")
_DEF = re.compile(r"\bdef\s+(\w+)\s*\(")


def rival(name: str, meant: Document, other: Document, passed: bool) -> str:
    return _RIVAL[passed].format(name=name, meant=meant.name, rival=other.name)


def failure(
    name: str, judged: Judged, document: Document, checks: Sequence[Statement]
) -> Iterator[str]:
    """Doubts about an answer that was run and did not pass."""
    passed = re.escape(PASSED.format(name=name, count=0)).replace("\\ 0\\ ", r"\ \d+\ ")
    saved = [s for s in checks if re.search(passed, document.outputs.get(s.cell, ""))]
    lacking = [error for error in judged.errors if may_be_ours(error)]
    unbound = [error.message for error in judged.errors if error.kind == "NameError"]
    if judged.lost == "clock":
        yield STALLED.format(name=name)
    elif saved:
        yield _SAVED_PASS.format(name=name, place=saved[-1].place)
    elif lacking:
        yield _LACKING.format(name=name, kind=lacking[0].kind)
    elif unbound and (
        any(map(_HISTORY.match, unbound))
        or any(_BINDING_MAGIC.search(source) for _, source in document.cells)
    ):
        yield _MAGIC.format(name=name)


def other_checker(name: str, document: Document) -> bytes:
    """The checker in a handout, if it may judge this exercise otherwise than ours does."""
    checker = handouts_checker(document)
    return checker if checker and not _ours(name).items() <= _contents(checker).items() else b""


@cache
def _ours(name: str) -> dict[str, int]:
    files = {path: zlib.crc32(content) for path, content in bundle.checker([name]).items()}
    is_built_in = any(path.endswith(f"/{name}.py") and "/exercises/" in path for path in files)
    return files if is_built_in else {name: 0}  # a handout has only examples of a private one


@lru_cache(maxsize=4)
def _contents(checker: bytes) -> dict[str, int]:
    try:
        return {
            entry.filename: entry.CRC for entry in zipfile.ZipFile(io.BytesIO(checker)).filelist
        }
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return {}


def unseen(name: str, work: Work, result: Result) -> list[str]:
    """Work on an exercise that is there, but that no run of the files would come to."""
    found = work.find(name)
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
