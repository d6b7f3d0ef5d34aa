"""Tell column names from data, by comparing a row with the columns beneath it."""

from collections import Counter
from itertools import pairwise

from course_lib.data._cells import Row, kind, tidy
from course_lib.data._messages import TableError, quote


class Profile:
    """What each column usually holds, judged from a sample of the rows."""

    def __init__(self, rows: list[Row], width: int, missing: frozenset[str]) -> None:
        self.kind = lambda cell: "gap" if cell in missing else kind(cell)
        self.columns = [[row.cells[i] for row in rows] for i in range(width)]
        tallies = [Counter(map(self.kind, column)) for column in self.columns]
        order = ("gap", "number", "date", "boolean", "text")
        self.kinds = [max(order, key=lambda k: tally[k] * (k != "gap")) for tally in tallies]
        self.typed = [i for i, usual in enumerate(self.kinds) if usual not in ("text", "gap")]

    def clashes(self, row: Row) -> list[int]:
        """The columns of numbers, dates or booleans in which this row has words."""
        return [i for i in self.typed if i < len(row.cells) and self.kind(row.cells[i]) == "text"]

    def matches(self, row: Row) -> list[int]:
        """The columns of numbers, dates or booleans in which this row has one too."""
        present = (i for i in self.typed if i < len(row.cells))
        return [i for i in present if self.kind(row.cells[i]) == self.kinds[i]]

    def is_names(self, row: Row) -> bool:
        return bool(self.clashes(row)) and not self.matches(row)


def has_header(row: Row, below: Profile) -> bool | None:
    """Whether the table's first row names its columns. None if nothing shows either way."""
    clashes, matches = below.clashes(row), below.matches(row)
    if not matches:
        if clashes:
            return True
        repeated = [
            cell for cell, column in zip(row.cells, below.columns) if cell and cell in column
        ]
        if 0 < len(repeated) < row.filled:
            raise _doubt(row, f"{quote(repeated[0])} comes again further down.")
        return False if repeated or "number" in map(kind, row.cells) else None

    # Numbers can be names too: years, or the 0, 1, 2 that pandas writes.
    cells = [row.cells[i] for i in matches]
    if all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        numbers = [int(cell) for cell in cells]
        beneath = [cell for i in matches for cell in below.columns[i] if kind(cell) == "number"]
        rising = all(a < b for a, b in pairwise(numbers))
        ordered = rising or all(a > b for a, b in pairwise(numbers))
        fractional = 2 * sum(not cell.lstrip("-").isdecimal() for cell in beneath) > len(beneath)
        if ordered and all(map(_is_year, cells)) and 2 * sum(map(_is_year, beneath)) < len(beneath):
            if clashes or len(cells) > 1 and (fractional or kind(row.cells[0]) != "number"):
                return True
            if len(cells) > 1 or fractional:
                raise _doubt(row, "Its numbers look like years.")
        counting = len(cells) > 1 and numbers == list(range(len(cells)))
        if counting and (clashes or row.cells[0] == "" and fractional):
            return True
        if fractional and (counting or rising and len(cells) > 2):
            raise _doubt(row, "It counts upwards in whole numbers, unlike the rows below.")
    if clashes:
        raise _doubt(row, f"It mixes numbers with words such as {quote(row.cells[clashes[0]])}.")
    return False


def name_columns(cells: list[str], notes: list[str]) -> list[str]:
    """Distinct, typable names: `column_3` for a third with none, `x_2` for a second `x`."""
    given = [" ".join(tidy(cell).split()) for cell in cells]
    reserved, names = set(given), dict[str, None]()
    for position, cell in enumerate(given, 1):
        name = stem = cell or f"column_{position}"
        copy = 1
        while name in names or name != cell and name in reserved:
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    if any(given) and (made := [name for name, cell in zip(names, cells) if name != cell]):
        notes.append(f"named {quote(*made)}")
    return list(names)


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal() and 1800 <= int(cell) <= 2100


def _doubt(row: Row, reason: str) -> TableError:
    return TableError(
        f"line {row.line} could be column names or data. {reason} Pass header=True or header=False."
    )
