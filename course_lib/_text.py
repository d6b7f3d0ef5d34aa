"""From bytes to text, and from text to what is safe to show."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: What Windows saves text in, where it does not use Unicode.
LEGACY = ("cp1252", "gb18030", "cp949", "cp932", "cp1251")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Reading:
    text: str
    encoding: str
    """Its name in Python, which a user can pass back."""

    @property
    def is_unicode(self) -> bool:
        """Any other reading may be the wrong one, so the caller must announce it."""
        return self.encoding in _UNICODE


def decode(data: bytes, encoding: str | None = None, *, legacy: Sequence[str] = LEGACY) -> Reading:
    """Read `data` in `encoding`, or else as Unicode or the likeliest of the `legacy` encodings.

    Raises UnicodeError if the bytes do not fit.
    """
    if encoding is None:
        import chardet  # here, since a handout and a browser load this module without it

        found = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            compat_names=False,
            include_encodings=(*_UNICODE, *legacy),
            no_match_encoding="utf-8",
        )
        encoding = found["encoding"] or "utf-8"
    return Reading(data.decode(encoding), codecs.lookup(encoding).name)


def printable(text: str) -> str:
    """Text that cannot steer a terminal, and that any file can hold."""
    return _UNPRINTABLE.sub("\ufffd", text)
