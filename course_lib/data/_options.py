"""The keyword arguments of `read_table`, checked once."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from course_lib.data._messages import TableError


@dataclass
class Options:
    """What the caller settled. None means that the file decides."""

    delimiter: str | None
    header: Any  # becomes True, False or None
    decimal: str | None
    encoding: str | None
    sheet: str | None
    skip: Any  # becomes a set of line numbers, or None
    missing: Any  # becomes a set of strings, as does `text`
    text: Any
    quotes: bool | None

    def __post_init__(self) -> None:
        mark, header, skip = self.delimiter, self.header, self.skip
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise TableError(f"delimiter must be one character, such as ';', not {mark!r}.")
        # pandas gives header=None and header=0 meanings that False and "auto" would contradict.
        if not isinstance(header, bool) and header != "auto":
            raise TableError(f"header must be True, False (no names) or 'auto', not {header!r}.")
        if self.decimal not in (None, ".", ","):
            raise TableError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if not isinstance(self.sheet, str | None):
            raise TableError(f"sheet must be a sheet's name, in quotes, not {self.sheet!r}.")
        if not isinstance(self.quotes, bool | None):
            raise TableError(f"quotes must be True or False, not {self.quotes!r}.")
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise TableError(
                f"encoding={self.encoding!r} is unknown. Try 'utf-8', 'gbk' or 'cp1252'."
            ) from None
        if skip is not None:
            lines: list[Any] = list(skip) if isinstance(skip, Iterable) else [None]
            if not all(isinstance(line, Integral) and int(line) >= 1 for line in lines):
                raise TableError(
                    f"skip must list line numbers, counted from 1, such as [1, 2], not {skip!r}."
                )
            self.skip = frozenset(map(int, lines))
        self.header = None if header == "auto" else header
        self.missing, self.text = _strings(self.missing), _strings(self.text)

    def skipping(self, *lines: int) -> str:
        """The argument that leaves out these lines as well as those already left out."""
        return f"skip={sorted({*(self.skip or ()), *lines})}"


def _strings(value: Any) -> frozenset[str]:
    items = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return frozenset(str(item).strip() for item in items if value is not None)
