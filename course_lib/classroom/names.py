"""Compares names as a person would, and tells a student's file from a system's."""

import re
import unicodedata

from course_lib.submissions.files import is_litter

_SYSTEM = re.compile(
    r"desktop\.ini|(eh)?thumbs(_vista)?\.db|icon[\r_?\uf00d]|~\$.*|~.*\.tmp|.*zone\.identifier"
    r"|\$recycle\.bin|system volume information|lost\+found|@eadir",
    re.IGNORECASE | re.DOTALL,
)
_COPY = re.compile(
    r"(\s*\(\d+\)|[-_ ]{1,3}(copy ?\d*|old|new|final|backup|bak|v\d+|\d))$|^copy of "
)


def is_system(name: str) -> bool:
    """Whether a system or an editor made this file or folder, and no person."""
    return is_litter(name) or bool(_SYSTEM.fullmatch(name))


def folded(name: str) -> str:
    """The same for names that differ only in Unicode form, case or the amount of space."""
    if not name.isascii():
        name = "".join(c for c in name if unicodedata.category(c) != "Cf")
        name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
        name = name.replace("i\u0307", "i").replace("\u0131", "i")  # Turkish, in either case
    return " ".join(name.lower().split())


def words(name: str) -> list[str]:
    """A folded name's words, without punctuation. A combining mark is part of its word."""
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded(name)).split()


def unspaced(name: str) -> str:
    """The same for names that differ also in punctuation, or in where the spaces are."""
    return re.sub(r"(?<=\D) | (?=\D)", "", " ".join(words(name)))  # 1.2 is not 12


def original(name: str) -> str:
    """A folded name without the ending that marks a copy, as in `name (1)` or `name_old`."""
    return _COPY.sub("", folded(name))
