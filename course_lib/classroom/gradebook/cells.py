"""What a cell means once a spreadsheet has saved it, and how to keep text from being run."""

import re
from decimal import Decimal

_PLAIN = re.compile(r"-?\d+([.,]\d+)?")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*(?P<decimals>(?!\1)[.,]\d+)?")


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if risky and cell != "-" and not _PLAIN.fullmatch(cell) else cell


def bare(cell: str) -> str:
    """Without the space, or the `'` or `="..."`, that keeps a number from being reformatted."""
    return re.sub(r"""^'|^="(.*)"$""", r"\1", cell.strip())


def number(cell: str) -> Decimal | None:
    """A lone point or comma is a decimal one, as both platforms read it."""
    text = bare(cell)
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return _grouped(text)


def _grouped(text: str) -> Decimal | None:
    if match := _GROUPED.fullmatch(text):
        return Decimal(re.sub(r"\D", "", text)).scaleb(1 - len(match["decimals"] or "."))
    return None


def maximum(cell: str) -> Decimal | None:
    """A `number` to scale by. None for 1,000, which may be a thousand or one."""
    return None if re.fullmatch(r"[1-9][.,]\d{3}", bare(cell)) else number(cell)


def plain(cell: str) -> str:
    """A number as a platform can import it. Anything else stays as it is."""
    value = number(cell)
    return cell if value is None or _PLAIN.fullmatch(cell) else f"{value:f}"


def whole(cell: str) -> str:
    """The digits of an id, or none if it is no whole number or has been rounded."""
    value = _grouped(bare(cell)) or number(cell)
    if value is None or value < 0 or value != int(value):
        return ""
    digits, shown = str(int(value)), len(value.as_tuple().digits)
    return digits if shown >= len(digits) or (shown == 1 and len(digits) < 12) else ""
