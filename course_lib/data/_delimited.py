"""From text to rows, losing no quotation mark that is part of a value."""

import csv
import io
import re

from course_lib.data._cells import Row, kind
from course_lib.data._delimiter import find_delimiter
from course_lib.data._messages import TableError, counted, spans
from course_lib.data._options import Options
from course_lib.data._source import SAVE_AS

_NAMES = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    "，": "commas",
    " ": "spaces",
}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(\{\s*"|\[\s*[{\[]|<\?xml|<!doctype|<html|<table)', re.IGNORECASE)
_QUOTED = r'"[^"]*(?:""[^"]*)*"'


def split_text(text: str, options: Options, notes: list[str]) -> tuple[list[Row], str | None]:
    """The rows, and the delimiter, which is None if the file has one column."""
    text = text.lstrip("\ufeff").rstrip("\0\x1a\r\n") + "\n"  # Ctrl-Z ends a DOS file
    for stray in "\0\ufeff" if options.text else "\0\ufeff\u200b":
        if stray in text:
            text = text.replace(stray, "")
            notes.append(f"removed the invisible character {stray!r}")
    if options.delimiter is None and _MARKUP.match(text):
        raise TableError(f"this is JSON, XML or HTML, not delimited text. {SAVE_AS}")
    skip = options.skip or ()
    lines = ["\n" if n in skip else s for n, s in enumerate(io.StringIO(text, newline=None), 1)]
    delimiter = options.delimiter
    if declared := _SEP_LINE.fullmatch(lines[0]):
        delimiter, lines[0] = delimiter or declared[1], "\n"
    if delimiter := delimiter or find_delimiter(lines, options):
        notes.append(_NAMES.get(delimiter, f"delimiter {delimiter!r}"))
    return _Splitter(delimiter or "\0", options).rows(lines, notes), delimiter


class _Splitter:
    """A cell is quoted if quotation marks enclose all of it. Any other mark is part of a value.

    The csv module gets only the lines that are quoted by the book: it reads `"Big" Jim` as Big Jim.
    """

    def __init__(self, delimiter: str, options: Options) -> None:
        self.delimiter, self.options = delimiter, options
        marks = " \t\xa0" if delimiter == " " else re.escape(delimiter)
        padding, end = rf"[^\S{marks}\n]*", rf"[{marks}\n]"
        cell = rf"(?>{padding}{_QUOTED}{padding}(?={end})|[^{marks}\n]*)"
        usual = rf'(?>"[^"\n]{{0,9999}}"|[^"{marks}\n]{{0,9999}})'
        line = rf"(?:{usual}[{marks}])*{usual}\n" if delimiter != " " else "\n"
        self.record = re.compile(rf"({line})|((?:{cell}[{marks}])*{cell}\n)")
        self.cell = re.compile(rf"{padding}({_QUOTED}){padding}{end}|([^{marks}\n]*){end}")

    def rows(self, lines: list[str], notes: list[str]) -> list[Row]:
        whole = "".join(lines)
        if '"' not in whole or self.options.quotes is False:
            return [Row(number, self._cut(text), text) for number, text in enumerate(lines, 1)]
        rows, line, spanning, literal, enclosed = [], 1, [], False, False
        for usual, text in self.record.findall(whole):
            height = text.count("\n") or 1
            if usual:
                cells = next(csv.reader([usual], delimiter=self.delimiter))
                rows.append(Row(line, list(map(str.strip, cells)), usual))
                enclosed = enclosed or '"' in usual
            elif height > 1 and self._swallows_rows(text, line):
                parts = enumerate(io.StringIO(text), line)
                rows.extend(Row(number, self._cut(part), part) for number, part in parts)
                literal = True
            else:
                cells, bare = self._unquote(text, line)
                rows.append(Row(line, cells, text))
                enclosed = enclosed or text.count('"') > bare
                literal = literal or bare > 0
                if height > 1:
                    spanning.append(line)
            line += height
        if spanning:
            one = "{n} row with quoted line breaks, on line {lines}"
            many = "{n} rows with quoted line breaks, on lines {lines}"
            notes.append(counted(len(spanning), one, many, lines=spans(spanning)))
        if literal and enclosed and not self.options.quotes:
            notes.append("quotation marks removed only around whole values, unless quotes=False")
        elif literal:
            notes.append("quotation marks kept as written")
        return rows

    def _cut(self, line: str) -> list[str]:
        """A line's cells, if quotation marks mean nothing."""
        if self.delimiter == " ":
            return re.findall("[^ \t\xa0]+", line.strip())
        return list(map(str.strip, line.split(self.delimiter))) if line != "\n" else []

    def _unquote(self, text: str, line: int) -> tuple[list[str], int]:
        """A row's cells, and the number of quotation marks that enclose none."""
        cells, kept = [], 0
        for quoted, bare in self.cell.findall(text):
            if '"' in bare:
                kept += bare.count('"')
                if re.fullmatch(r'"[^"]+', bare.strip()):
                    raise TableError(
                        f"line {line} opens a quotation mark that is not properly closed. Mend it, "
                        "pass quotes=False to keep every mark as written, or "
                        f"{self.options.skipping(line)} to leave the line out."
                    )
            if quoted or bare or self.delimiter != " ":
                cells.append((bare or quoted[1:-1].replace('""', '"')).strip())
        return cells, kept

    def _swallows_rows(self, text: str, line: int) -> bool:
        """Whether a quoted cell with line breaks is really rows between two stray marks."""
        parts = text.split("\n")[:-1]
        first, last = self._cut(parts[0]), self._cut(parts[-1])
        if self.options.quotes or not len(first) == len(last) == len(self._unquote(text, line)[0]):
            return False
        if len(first) > 1 and '"' in first and '"' in last:
            return True
        kinds = [{kind(a), kind(b)} - {"gap"} for a, b in zip(first, last) if '"' not in a + b]
        unlike = any(len(pair) > 1 for pair in kinds)
        prose = {"number"} not in kinds and re.search('"[^"]*[,;] ', text) and "\t" not in text
        enclosed = any(re.fullmatch('".+"', cell) for cell in first + last)
        if unlike or prose or enclosed or len(first) == 1 and '"' not in first:
            return False
        raise TableError(
            f"lines {line}-{line + len(parts) - 1} could be one row with a quoted line break, or "
            "several rows that hold quotation marks. Pass quotes=True for the first, "
            "or quotes=False for the second."
        )
