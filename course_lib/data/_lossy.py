"""Cells that look like numbers, but hold more than a number would keep."""

import math
import re
from decimal import Decimal

_ADDRESS = re.compile(r"[12]\d\d(\.[12]\d\d){3}")
_VERSION = re.compile(r"[0-9]+\.(0|[1-9][0-9]?)")
# A workbook's own numbers never come with a plus sign, a last zero or a bare exponent.
_TYPED = re.compile(r"[+＋][\d.]+|-?\d*\.\d+0|-?[\d.]+[eE]\d+")
# What a float may not hold: 18 digits, 14 before the point, or an exponent of three.
LONG = re.compile(r"1(\.?\d){17}|^-?\d{14}|[eE][-+]?\d{3}")


def must_stay_text(shapes: set[str]) -> str | None:
    """The remark on a column of identifiers, or None."""
    if any(re.fullmatch("0[0-9]+", shape) for shape in shapes):
        return "{columns} kept as text (leading zeros)"
    signed = any(shape[0] in "-−" for shape in shapes)
    if not signed and any(re.fullmatch(r"[+＋](\s?\d){7,}", shape) for shape in shapes):
        return "{columns} kept as text (telephone numbers)"
    return None


def may_be_codes(name: str, values: list[str], typed: bool) -> bool:
    """Codes such as 01.5, 12E3, or 3.10 beside 3.9. `typed` is for a workbook's text cells."""
    joined = "\n" + "\n".join(values)
    if re.search(r"\n[-+(]?0\d", joined) or all(map(_ADDRESS.fullmatch, values or [""])):
        return True
    if typed and any(map(_TYPED.fullmatch, values)):
        return True
    if re.fullmatch(r"[0-9\neE]*+", joined):
        return "e" in joined.lower()
    if not all(map(_VERSION.fullmatch, values)):
        return False
    majors = set(re.findall(r"(\d+)\.[12]0\b", joined))
    named = re.search("(?<![a-z])version|版本", name.lower())
    return bool(majors and named or majors & set(re.findall(r"(\d+)\.\d\b", joined)))


def is_rounded(text: str) -> bool:
    """Whether a number has digits that its float, printed to as many places, would not show."""
    value = float(text)
    digits = re.split("[eE]", text)[0].replace(".", "").lstrip("+-0")
    if not value or math.isinf(value):
        return bool(digits)
    shown = f"{value:.{len(digits) - 1}e}"
    return text != shown and Decimal(text) not in (Decimal(shown), Decimal(repr(value)))
