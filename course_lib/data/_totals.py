"""Rows of totals under a table, which would pass for its most extreme examples."""

import math
import re

from course_lib.data._cells import Row, kind, parse_number
from course_lib.data._messages import TableError, quote
from course_lib.data._options import Options

_LABEL = re.compile(
    r"((grand |sub-?)?total[es]?|sum|summe|somme|suma|gesamt|totaal|average|mean|итого|"
    r"合计|总计|合計|平均)( \(.*\))? ?:?",
    re.IGNORECASE,
)


def drop_totals(body: list[Row], options: Options, notes: list[str]) -> list[Row]:
    """Leave out a last row that is called a total and adds up. Ask if it only does one of these."""
    if len(body) < 3 or options.skip == frozenset():
        return body
    *above, last = body
    numeric = [i for i, cell in enumerate(last.cells) if kind(cell) == "number"]
    labelled = [(i, cell) for i, cell in enumerate(last.cells) if _LABEL.fullmatch(cell)]
    labels = [cell for i, cell in labelled if all(row.cells[i] != cell for row in above)]
    sums = (any(_adds_up(above, last, i, mark) for mark in ".,") for i in numeric)
    larger = sum(_size([last], i) > 1.01 * _size(above[-50:], i) for i in numeric)
    if labels and numeric:
        if 2 * sum(sums) >= len(numeric):
            notes.append(f"skipped totals on line {last.line}")
            return above
        reason = f"It is labelled {quote(labels[0])}, but is not the sum of the rows above."
    elif len(above) > 3 and 2 * larger > len(numeric) > 1 and all(sums):
        reason = "It is the sum of the rows above."
    else:
        return body
    if options.skip is None:
        raise TableError(
            f"line {last.line} could be a summary or data. {reason} "
            f"Pass skip=[{last.line}] to leave it out, or skip=[] to keep it."
        )
    notes.append(f"kept line {last.line}, which may be a total")
    return body


def _size(rows: list[Row], column: int) -> float:
    return max(map(abs, _values(rows, column, ".") or _values(rows, column, ",")), default=0)


def _adds_up(above: list[Row], last: Row, column: int, decimal: str) -> bool:
    if not (total := parse_number(last.cells[column], decimal)):
        return False
    places, values = len(total.plain.partition(".")[2]), _values(above, column, decimal)
    rounding = 10.0**-places if places else 0.5
    return len(values) > 1 and math.isclose(sum(values), float(total.plain), abs_tol=rounding)


def _values(rows: list[Row], column: int, decimal: str) -> list[float]:
    """A column's numbers other than zero."""
    numbers = (parse_number(row.cells[column], decimal) for row in rows)
    return [value for number in numbers if number and (value := float(number.plain))]
