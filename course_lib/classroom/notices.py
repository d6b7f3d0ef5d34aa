"""Announces text that was not Unicode, since the encoding that it was read in may be wrong."""

from dataclasses import dataclass
from typing import Literal

from course_lib._text import Reading, printable

_MESSAGES = {
    "file": "{name} is not Unicode, and was read as {encoding}. If that is wrong, save it as "
    "UTF-8, or grade again with --encoding NAME.",
    "zip": "The names in {name} are not Unicode, and were read as {encoding}. If that is wrong, "
    "grade again with --zip-encoding NAME, or with --encoding NAME for the files too.",
}
_ON_GRADESCOPE = {
    "file": "{name} is not Unicode, and was read as {encoding}. If that is wrong, save it as "
    "UTF-8 and hand it in again.",
    "zip": "The names in {name} are not Unicode, and were read as {encoding}. If that is wrong, "
    "hand in the files themselves, or a zip whose names are in UTF-8.",
}


@dataclass(frozen=True)
class Notice:
    kind: Literal["file", "zip"]
    """What was read: a file's text, or the names in a zip."""
    name: str
    encoding: str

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
