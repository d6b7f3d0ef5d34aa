"""Announces a file that was not read, and text whose encoding had to be guessed."""

from dataclasses import dataclass
from typing import Literal

from course_lib._text import Reading, printable

_UNREAD = "{name} was not graded, since it is neither a notebook nor a .py file."
_MESSAGES = {
    "unread": _UNREAD,
    "file": "{name} is not Unicode, and was read as {encoding}. If that is wrong, save it as "
    "UTF-8, or grade again with --encoding NAME.",
    "zip": "The names in {name} are not Unicode, and were read as {encoding}. If that is wrong, "
    "grade again with --zip-encoding NAME, or with --encoding NAME for the files too.",
}
_ON_GRADESCOPE = {
    "unread": _UNREAD,
    "file": "{name} is not Unicode, and was read as {encoding}. If that is wrong, save it as "
    "UTF-8 and hand it in again.",
    "zip": "The names in {name} are not Unicode, and were read as {encoding}. If that is wrong, "
    "hand in the files themselves, or a zip whose names are in UTF-8.",
}


@dataclass(frozen=True)
class Notice:
    kind: Literal["file", "zip", "unread"]
    """What was read: a file's text, the names in a zip, or nothing."""
    name: str
    encoding: str = ""

    @property
    def message(self) -> str:
        return self._in(_MESSAGES)

    @property
    def on_gradescope(self) -> str:
        """Nobody can give an option there, so the remedy is the student's."""
        return self._in(_ON_GRADESCOPE)

    def _in(self, messages: dict[str, str]) -> str:
        encoding = Reading("", self.encoding).name
        return messages[self.kind].format(name=printable(self.name), encoding=encoding)
