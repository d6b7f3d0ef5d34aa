"""From cells to typed columns. Whatever a plain reading would not do is noted or refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from course_lib.data._cells import BOOLEANS, MISSING, NO_NUMBER, Row, Stored, parse_number, tidy
from course_lib.data._lossy import LONG, is_rounded, may_be_codes, must_stay_text
from course_lib.data._messages import TableError, counted, quote
from course_lib.data._options import Options

_ONES = str.maketrans("23456789", "11111111")
_PLAIN = re.compile(r"[-+]?[0-9]*[.,]?[0-9]*([eE][-+]?[0-9]+)?")


def build_frame(
    names: list[str], rows: list[Row], source: str | None, options: Options, notes: list[str]
) -> pd.DataFrame:
    """The table. `source` is the delimiter, "workbook", or None for one column of text."""
    if unknown := sorted(options.text - set(names)):
        raise TableError(
            f"there is no column {quote(unknown[0])}. "
            f"In text, list names from: {quote(*names, most=20)}."
        )
    cells = zip(*(row.cells for row in rows))
    columns = [_Column(name, column, rows, source, options) for name, column in zip(names, cells)]
    # A file's columns of numbers show its decimal mark, and how it writes a gap.
    numeric = [c for c in columns if c.marks and c.name not in options.text]
    proven = {column.marks[0] for column in numeric if len(column.marks) == 1}
    markers = {gap for column in numeric if column.present for gap in column.gaps}
    frame = pd.DataFrame({column.name: column.convert(proven, markers) for column in columns})

    remarks = defaultdict(list)
    for column in columns:
        for remark in column.remarks:
            remarks[remark].append(column.name)
    notes.extend(remark.format(columns=quote(*subjects)) for remark, subjects in remarks.items())
    if gaps := int(frame.isna().to_numpy().sum()):
        notes.append(counted(gaps, "{n} missing value", "{n} missing values"))
    return frame


class _Column:
    """Cells are judged by their shape: the cell with every digit made 1, except a leading zero.

    A million numbers have a few dozen shapes, so this is what makes large files quick.
    """

    def __init__(
        self, name: str, cells: Sequence[str], rows: list[Row], source: str | None, options: Options
    ) -> None:
        self.name, self.cells, self.rows = name, cells, rows
        self.source, self.options = source, options
        self.remarks: list[str] = []
        self.codes, distinct = pd.factorize(np.array(cells, dtype=object))
        self.distinct: list[str] = distinct.tolist()
        self.gaps = (NO_NUMBER | options.missing).intersection(self.distinct)
        self.present = [value for value in self.distinct if value not in self.gaps]
        joined = re.sub(r"0(?<=[01]0)", "1", "\0".join(self.present).translate(_ONES))
        self.shapes = joined.split("\0") if self.present else []
        shapes = set(self.shapes)
        self.readings = {m: {s: n for s in shapes if (n := parse_number(s, m))} for m in ".,"}
        self.numbers = self.readings["."].keys() | self.readings[","].keys()
        if source == "workbook" and any(isinstance(c, Stored) and "." in c for c in cells):
            self.readings[","] = {s: n for s, n in self.readings[","].items() if "." not in s}
        self.marks = [mark for mark in ".," if len(self.readings[mark]) == len(shapes)]
        self.as_text = f"text={sorted(options.text | {name})}"

    def convert(self, proven: set[str], markers: set[str]) -> pd.Series:
        if self.name in self.options.text:
            return self._text(self.options.missing | {""}, {})
        if self.present and all(value.lower() in BOOLEANS for value in self.present):
            self._remark_gaps()
            truth = [None if cell in self.gaps else BOOLEANS[cell.lower()] for cell in self.cells]
            return pd.Series(truth, dtype="boolean" if self.gaps else bool)
        if words := set(self.shapes) - self.numbers:
            self._check_words(self._having(words))
        elif remark := must_stay_text(self.numbers):
            self.remarks.append(remark)
        elif (numbers := self._numbers(proven)) is not None:
            return numbers

        gaps = self.gaps & MISSING - self.options.missing
        if "NA" in gaps and all(re.fullmatch("[A-Z]{2}", value) for value in self.present):
            gaps -= {"NA"}  # Namibia, or North America
            self.remarks.append("'NA' kept as a code in {columns}")
        for gap in sorted(gaps - markers - {""}):
            self.remarks.append(f"{gap!r} read as missing in {{columns}}, unless listed in text=")
        if edits := {v: new for v in self.present if not v.isascii() and (new := tidy(v)) != v}:
            self.remarks.append(
                "spaces and accents normalised in {columns}, unless listed in text="
            )
        return self._text(self.options.missing | gaps, edits)

    def _text(self, gaps: frozenset[str], edits: dict[str, str]) -> pd.Series:
        texts = pd.Series([np.nan if v in gaps else edits.get(v, str(v)) for v in self.distinct])
        return texts.take(self.codes).reset_index(drop=True)

    def _check_words(self, words: list[str]) -> None:
        if not self.numbers:
            return
        strays, numbers = self._tally(words), self._tally(self._having(self.numbers))
        if numbers >= strays and len(words) <= 5 or numbers >= 9 * strays:
            raise self._error(
                words[0],
                f"{quote(words[0])} is not a number, unlike {numbers:,} of the cells there. Pass "
                f"missing={sorted(self.options.missing | set(words[:5]))} to read it as a gap, "
                f"{self.as_text} to keep the column as text, or "
                f"{self.options.skipping(self._line(words[0]))} to leave the row out.",
            )
        self.remarks.append("{columns} kept as text (words among numbers)")

    def _decimal(self, proven: set[str]) -> str:
        """The column's decimal mark."""
        chosen, readings = self.options.decimal, self.readings
        if chosen in self.marks or len(self.marks) == 1 and not chosen:
            return chosen or self.marks[0]
        if chosen or not self.marks:
            mark = chosen or max(".,", key=lambda m: self._tally(self._having(readings[m])))
            value = self._having(self.numbers - readings[mark].keys())[0]
            raise self._error(
                value,
                f"{quote(value)} does not fit a column whose decimal mark is {mark!r}. "
                f"Mend it, or pass {self.as_text} to keep the column as text.",
            )
        unclear = [shape for shape in self.numbers if readings["."][shape] != readings[","][shape]]
        points = all("," not in shape for shape in unclear)
        if not unclear or points and self.source == "workbook" or not proven and self.source == ",":
            return "."
        if len(proven) == 1:
            return next(iter(proven))
        if not proven and points and self.source != ";":
            self.remarks.append("decimal points assumed")
            return "."
        value = self._having(unclear)[0]
        raise self._error(
            value,
            f"{quote(value)} could be {_plain(value, '.')} or {_plain(value, ',')}. "
            "Pass decimal='.' for the first, or decimal=',' for the second.",
        )

    def _numbers(self, proven: set[str]) -> pd.Series | None:
        """The column as numbers, or None if they would lose something that was written."""
        decimal = self._decimal(proven)
        readings = self.readings[decimal]
        units = {number.unit for number in readings.values()}
        if len(units - {""}) > 1 or {"%", ""} <= units:
            first = readings[self.shapes[0]].unit
            value = self._having(s for s, number in readings.items() if number.unit != first)[0]
            raise self._error(
                value,
                f"{quote(value)} is not in the same unit as {quote(self.present[0])}. "
                f"Mend it, or pass {self.as_text} to keep the column as text.",
            )
        simple = {s for s, n in readings.items() if not n.grouped and _PLAIN.fullmatch(s)}
        plain = [
            value.replace(",", ".") if shape in simple else _plain(value, decimal)
            for value, shape in zip(self.present, self.shapes)
        ]
        whole = all(number.plain.lstrip("-").isdigit() for number in readings.values())
        values = list(map(int, plain) if whole else map(float, plain))
        if whole and max(map(abs, values), default=0) >= 2 ** (53 if self.gaps else 63):
            self.remarks.append("{columns} kept as text (too many digits)")
            return None
        codes = may_be_codes(self.name, self.present, self.source == "workbook" and decimal == ".")
        long = {s for s, number in readings.items() if not whole and LONG.search(number.plain)}
        if codes or long and any(is_rounded(p) for p, s in zip(plain, self.shapes) if s in long):
            if not self.options.decimal:
                self.remarks.append("{columns} kept as text (as written, unless decimal= is set)")
                return None
            self.remarks.append("{columns} read as numbers, which lose some of what was written")

        comma = decimal == "," and any("." in number.plain for number in readings.values())
        changes = {
            "decimal commas in {columns}" if "." in proven else "decimal commas": comma,
            "thousands separators": any(number.grouped for number in readings.values()),
            "+ removed from {columns}": any(shape[0] in "+＋" for shape in readings),
            "(5) or 5- read as -5 in {columns}": any(shape[-1] in ")-" for shape in readings),
            **{f"{unit} removed from {{columns}}": True for unit in units - {""}},
        }
        self.remarks.extend(remark for remark, made in changes.items() if made)
        self._remark_gaps()
        if whole and not self.gaps:
            return pd.Series(np.array(values, dtype=np.int64)[self.codes])
        numbers = np.full(len(self.distinct), np.nan)
        numbers[[value not in self.gaps for value in self.distinct]] = values
        markers = [float(n.plain) for m in self.options.missing if (n := parse_number(m, "."))]
        numbers[np.isin(numbers, markers)] = np.nan  # -999.0 too
        return pd.Series(numbers[self.codes])

    def _remark_gaps(self) -> None:
        unusual = sorted(self.gaps - MISSING - self.options.missing)
        self.remarks.extend(f"{gap!r} read as missing" for gap in unusual)

    def _having(self, shapes: Iterable[str]) -> list[str]:
        """The distinct cells of these shapes, in the order of the file."""
        wanted = set(shapes)
        return [value for value, shape in zip(self.present, self.shapes) if shape in wanted]

    def _tally(self, values: list[str]) -> int:
        return sum(map(set(values).__contains__, self.cells))

    def _line(self, value: str) -> int:
        return self.rows[self.cells.index(value)].line

    def _error(self, value: str, sentences: str) -> TableError:
        return TableError(f"line {self._line(value)}, column {quote(self.name)}: {sentences}")


def _plain(value: str, decimal: str) -> str:
    number = parse_number(value, decimal)
    assert number is not None, "a cell reads as its shape does"
    return number.plain
