"""Which of a learner's files they most plausibly meant, judged by the files' names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from course_lib.submissions.files import Document

_SET_ASIDE = re.compile(
    r"(?<![a-z])(old(er)?|backups?|back[ _-]?up|bak|orig(inal)?|drafts?|prev(ious)?|tmp|temp|"
    r"scratch|checkpoint|autosave|unused|wrong|broken|archived?|conflict(ed)?|"
    r"copy(?! of)|kopie(?! von)|copie(?! de)|copia(?! de))(?![a-z])|旧|备份|副本"
)
_MEANT = re.compile(
    r"(?<![a-z])(final|fixed|corrected|revised|updated|new|latest|(re)?submi[a-z]+)(?![a-z])|最终"
)
_NUMBER = re.compile(r"(?:\(|[-_ .]v?|(?<![a-z])v|final|version)(\d{1,14})(?![\da-z])")


def by_plausibility(documents: Sequence[Document]) -> list[Document]:
    """The likeliest comes last. Of files that their names do not tell apart, so does the latest."""
    return sorted(documents, key=_plausibility)


def _plausibility(document: Document) -> tuple[bool, int, list[int], bool]:
    path = PurePosixPath(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", document.name).lower())
    is_unnamed = path.name.startswith("untitled")
    return (
        not (_SET_ASIDE.search(str(path)) or is_unnamed),
        len(_MEANT.findall(str(path))),
        [int(number) for number in _NUMBER.findall(str(path).removesuffix(path.suffix))],
        path.suffix != ".py",  # a script beside a notebook is usually its export
    )
