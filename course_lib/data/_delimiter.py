"""Find a text's delimiter, by trying each on its first lines."""

import csv
from itertools import islice
from typing import NamedTuple

from course_lib.data._cells import is_comment, kind, parse_number, tidy, usual_width
from course_lib.data._messages import TableError, quote
from course_lib.data._options import Options


class _Trial(NamedTuple):
    regular: float  # share of rows of the usual width
    numeric: float  # share of cells that are numbers
    quotes: int  # marks left inside cells, as when a row is split at the wrong places
    rows: list[list[str]]


def find_delimiter(lines: list[str], options: Options) -> str | None:
    """The delimiter, or None if there is one column."""
    # Lines like comments count only if there is little else.
    for unwanted, enough in (is_comment, 2), (lambda line: line[:2] == "# ", 1), (str.isspace, 0):
        kept = (n for n, line in enumerate(lines, 1) if line.strip() and not unwanted(line))
        if len(numbers := list(islice(kept, 300))) >= enough:
            break
    sample = [lines[n - 1] for n in numbers]
    # In order of preference: a comma is likelier than a tab to be part of a value.
    trials = {mark: trial for mark in "\t;|,， " if (trial := _try(sample, mark, options))}
    best = max((m for m in trials if m != " "), key=lambda m: trials[m][:2], default=None)
    if " " in trials and (best is None or _prefer_spaces(trials[" "], best, trials[best])):
        best = " "
    if best is None:
        return None

    regular, numeric, _, rows = trials[best]
    titles = next(i for i, row in enumerate(rows) if len(row) > 1)
    named = titles > 0 and kind(sample[0].strip()) == "text"
    below = [line.strip() for line in sample[titles:]]
    marks = options.decimal or ".,"
    if any(all(kind(line) == "gap" or parse_number(line, m) for line in below) for m in marks):
        if named or options.decimal:
            return None  # lines such as 1,5 or 1 234 are each one number
        comments = lines[: numbers[0] - 1]
        if best == "," and all(line.count(",") != len(rows[-1]) - 1 for line in comments):
            decimal = "," if parse_number(below[0], ",") else "."
            raise TableError(
                f"line {numbers[titles]}, {quote(below[0])}, could be one number or several. Pass "
                f"delimiter=',' if commas separate columns, or decimal={decimal!r} if they don't."
            )
    if best != " ":
        return best

    # Words with spaces between them are more often one column of text than a table.
    if numeric == 0 and regular == 1:
        raise TableError(
            f"line {numbers[0]}, {quote(below[0])}, could be one value or several. Pass "
            "delimiter=' ' if spaces separate columns, or delimiter=',' if there is one column."
        )
    mixed = {"text", "number"} <= set(map(kind, rows[titles]))
    prose = numeric == 0 or regular < 0.6 and numeric < 0.3
    return None if prose or named and mixed and len(rows[titles]) == len(rows[-1]) else " "


def _try(sample: list[str], mark: str, options: Options) -> _Trial | None:
    if mark == " ":
        sample = [tidy(line).replace("\t", " ") + "\n" for line in sample]
    quote_mark = None if options.quotes is False else '"'
    try:
        rows = list(csv.reader(sample, delimiter=mark, quotechar=quote_mark, skipinitialspace=True))
    except csv.Error:
        rows = [line.split(mark) for line in sample]
    split = [row for row in rows if len(row) > 1]
    if not split:
        return None
    width = usual_width(split)
    regular = [row for row in split if len(row) == width]
    cells = [cell.strip() for row in regular[-30:] for cell in row[:50]]
    numeric = sum(kind(cell) == "number" for cell in cells) / len(cells)
    if 2 * len(split) < len(rows) and not (numeric and len(regular) > 1):
        return None
    quotes = sum(cell.count('"') for row in rows for cell in row)
    return _Trial(len(regular) / len(rows), numeric, quotes, rows)


def _prefer_spaces(spaces: _Trial, mark: str, rival: _Trial) -> bool:
    """Spaces are common inside values, so they win only if the rival is explained away."""
    tidier = spaces.regular > rival.regular
    if mark == "\t":  # runs of tabs that line the columns up
        return tidier and spaces.regular == 1 and spaces.numeric > 0
    as_good = spaces.regular >= rival.regular and spaces.numeric > rival.numeric
    if as_good and rival.quotes > 2 * spaces.quotes:
        return True
    marked = [cell for row in spaces.rows[-30:] for cell in row if mark in cell]
    decimal_commas = all(kind(cell) == "number" for cell in marked)
    several_a_row = len(marked) >= 2 * len(spaces.rows[-30:])
    return decimal_commas and (tidier or several_a_row or spaces.numeric == 1)
