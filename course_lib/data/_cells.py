"""What one cell holds: a number in any common spelling, a gap, or something else."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple


class Row(NamedTuple):
    line: int  # where it starts, counted from 1
    cells: list[str]  # without padding
    text: str = ""  # as it stands in a text file

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


class Stored(str):
    """A workbook's number, whose point cannot be a thousands separator."""


_SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
# Among labels these may be labels. Among numbers they can only be gaps.
NO_NUMBER = MISSING | {
    *("-", "--", "–", "—", "?", ".", "..", "na", "n.a.", "NAN", "None", "none", "Null", "\\N"),
    *_SHEET_ERRORS,
}
BOOLEANS = {"true": True, "false": False}

_ASCII = str.maketrans("０１２３４５６７８９．，％−–－＋’", "0123456789.,%---+'")
_VISIBLE = str.maketrans("\xa0\u202f\u2009", "   ", "\ufeff\u200b")
_AFFIXES = re.compile(
    r"(?P<open>\(?)(?P<sign>[-+]?)(?P<before>[$€£¥₹]?) ?(?P<inner>-?)"
    r"(?P<digits>[0-9.,][0-9.,' ]*?)(?P<exponent>(?:[eE][-+]?[0-9]+)?)"
    r"(?P<trailing>-?) ?(?P<after>[$€£¥₹%]?)(?P<close>\)?)"
)
_THREES = r"[1-9][0-9]{0,2}(?P<group>[%s' ])[0-9]{3}(?:(?P=group)[0-9]{3})*"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_DIGITS = {
    ".": re.compile(rf"(?P<whole>[0-9]*|{_THREES % ','}|{_LAKHS})(?P<fraction>\.[0-9]*)?"),
    ",": re.compile(rf"(?P<whole>[0-9]*|{_THREES % '.'})(?P<fraction>,[0-9]+)?"),
}
_DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T]\d.*)?|\d\d?:\d\d(:[\d.]+)?")


class Number(NamedTuple):
    plain: str  # as Python would write it
    grouped: bool
    unit: str


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text.translate(_VISIBLE)).strip()


def parse_number(cell: str, decimal: str) -> Number | None:
    """The number in a cell if its decimal mark is `decimal`, or None."""
    cell = cell if cell.isascii() else tidy(cell).translate(_ASCII)
    parts = _AFFIXES.fullmatch(cell) if len(cell) < 400 else None
    if parts is None:
        infinite = cell.lower().lstrip("+-") in ("inf", "infinity") and cell[1] not in "+-"
        return Number(cell, False, "") if infinite else None
    opening, sign, before, inner, body, exponent, trailing, after, closing = parts.groups()
    digits = _DIGITS[decimal].fullmatch(body)
    signs = opening + sign + inner + trailing
    if digits is None or body == decimal or len(signs) > 1 or len(opening) != len(closing):
        return None
    whole, fraction = digits["whole"], (digits["fraction"] or "").replace(",", ".")
    grouped = whole != "" and not whole.isdigit()
    if grouped:
        whole = "".join(filter(str.isdigit, whole))
    minus = "-" if signs in ("-", "(") else ""
    return Number(minus + whole + fraction + exponent, grouped, before + after)


@lru_cache(maxsize=4096)
def kind(cell: str) -> str:
    """One of "gap", "number", "date", "boolean" and "text"."""
    if cell in NO_NUMBER:
        return "gap"
    if parse_number(cell, ".") or parse_number(cell, ","):
        return "number"
    if _DATE_OR_TIME.fullmatch(cell):
        return "date"
    return "boolean" if cell.lower() in BOOLEANS else "text"


def usual_width(rows: Iterable[list[str]]) -> int:
    """The width that accounts for most cells, so that many short title lines cannot outvote it."""
    tally = Counter(map(len, rows))
    return max(tally, key=lambda n: (n > 1, tally[n] > 1, tally[n] * n), default=1)


def is_comment(line: str) -> bool:
    """Whether a line or first cell begins as comments do. It may still be data."""
    return line.startswith(("#", "//", "% ", "```")) and not line.startswith(_SHEET_ERRORS)
