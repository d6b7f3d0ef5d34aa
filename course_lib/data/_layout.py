"""Find the table among a file's rows: titles above it, comments in it, notes below it."""

import re
from itertools import islice
from statistics import median_low

from course_lib.data._cells import Row, is_comment, kind, usual_width
from course_lib.data._header import Profile, has_header, name_columns
from course_lib.data._messages import TableError, counted, quote, spans
from course_lib.data._options import Options
from course_lib.data._totals import drop_totals

_RULE = re.compile(r"[-=:+_ ]*(---|===)[-=:+_ ]*")
_PROSE = re.compile(r'[^"]*[,;] ')
_NOTE = re.compile(r"[*©]|\D+[:：]|(source|notes?|generated|exported)\b|\(\d+ rows?", re.IGNORECASE)
_CLEAR_NOTE = re.compile(
    r"©|\*+ \w|\*+\w+ |\D+[:：]$|(generated|exported) |\(\d+ rows?|"
    r"\D*(\b(sources?|notes?|by|quelle|fuente|fonte|n\.?b\.?)|来源|注|说明) ?[:：]",
    re.IGNORECASE,
)
_SAMPLE_CELLS = 20_000


def find_table(
    everything: list[Row], options: Options, notes: list[str]
) -> tuple[list[str], list[Row]]:
    """The column names, and the data rows, each with one cell a name."""
    rows = [row for row in everything if any(row.cells)]
    if not rows and options.skip:
        raise TableError("nothing is left to read. List fewer lines in skip.")
    if not rows:
        raise TableError("the file is empty. Save or export the table again.")
    layout = _Layout(rows, options, notes)
    header, start = layout.find_start()
    body = layout.find_body(header, start)

    top, bottom = (header or body[0]).line, body[-1].line
    if skipped := {row.line for row in rows} - {row.line for row in body} - {top}:
        one, many = "skipped line {lines}", "skipped lines {lines}"
        notes.append(counted(len(skipped), one, many, lines=spans(skipped)))
    if kept := layout.doubtful:
        one, many = (
            "kept line {lines}, which may be a remark",
            "kept lines {lines}, which may be remarks",
        )
        notes.append(counted(len(kept), one, many, lines=spans(kept)))
    blank = (row for row in everything if not any(row.cells) and row.line > top)
    empty = {row.line for row in blank if row.text.strip() or row.line < bottom}
    if empty := empty - (options.skip or set()):
        notes.append(counted(len(empty), "ignored {n} empty row", "ignored {n} empty rows"))
    body = drop_totals(body, options, notes)

    cells = (header.cells if header else []) + [""] * layout.width
    used = [i for i in range(layout.width) if cells[i] or any(row.cells[i] for row in body)]
    if any(len(row.cells) != len(used) for row in body):
        body = [Row(row.line, [row.cells[i] for i in used]) for row in body]
    return name_columns([cells[i] for i in used], notes), body


class _Layout:
    def __init__(self, rows: list[Row], options: Options, notes: list[str]) -> None:
        self.rows, self.options, self.notes = rows, options, notes
        self.doubtful: set[int] = set()
        plain = [row for row in rows if not is_comment(row.cells[0])]
        if len(plain) < 2:  # then rows such as #f00,1 are probably the data
            plain = [row for row in rows if row.cells[0].split(" ")[0] != "#"] or rows
        self.width = usual_width(row.cells for row in plain)
        usual = [row for row in plain if len(row.cells) == self.width]
        while self.width > 1 and not any(row.cells[self.width - 1] for row in usual):
            self.width -= 1  # trailing delimiters
        self.sample = usual[:: max(1, len(usual) // max(20, _SAMPLE_CELLS // self.width))]
        self.profile = self._profile_below(self.sample[0])

    def find_start(self) -> tuple[Row | None, int]:
        """The header if there is one, and the index of the first row below it."""
        rows, chosen = self.rows, self.options.header
        first = self._first_full_row()
        self.profile = self._profile_below(rows[first])
        header = None
        if first and chosen is not False and not self.profile.is_names(rows[first]):
            header = self._header_above(first)
        named = has_header(rows[first], self.profile) if chosen is None else chosen
        if header and not (named and chosen is None):  # above a row of years, words are a title
            first, named = first - 1, True
            if is_comment(rows[first].cells[0]) and not is_comment(header.cells[0]):
                self.notes.append("comment mark removed from the names")
        else:
            header = rows[first]
        self.notes.append({True: "header", False: "no header", None: "header assumed"}[named])

        data = [i for i in range(first) if not named and not self._is_title(i)]
        if named is False:
            return None, min(data, default=first)
        if ragged := [rows[i] for i in data if not self._fits(rows[i])]:
            raise self._ragged(ragged[:1])
        for row in rows[:first]:
            if row.filled > 1 and set(map(kind, row.cells)) <= {"number", "gap"}:
                raise TableError(
                    f"line {row.line} looks like data, but the column names seem to be on line "
                    f"{header.line}. Keep one table in the file, or pass "
                    f"skip=range(1, {header.line}) to read the lower one."
                )
        return header, first + 1

    def find_body(self, header: Row | None, start: int) -> list[Row]:
        rows, end = self.rows, len(self.rows)
        while end - 1 > start and self._is_footnote(end - 1):
            end -= 1
        body = [row for row in rows[start:end] if not self._is_remark_among_data(row)]
        if ragged := [row for row in body if not self._fits(row)]:
            raise self._ragged(ragged)
        if not body:
            raise TableError(
                f"there are no data rows below line {rows[start - 1].line}. "
                "Export the table again, or pass header=False if that line is data."
            )
        # A row of units has words above numbers, or dashes for columns that have none.
        dashes = self.width > 1 and set(body[0].cells) <= {"", "-", "–", "—"}
        words = len(self.profile.clashes(body[0])) > 1 and not self.profile.matches(body[0])
        if header and len(body) > 1 and self.options.skip is None and (dashes or words):
            raise TableError(
                f"lines {header.line} and {body[0].line} both look like headings. "
                f"Leave out the one that is not the column names: skip=[{body[0].line}] "
                f"for a row of units, skip=[{header.line}] for a title."
            )
        return body

    def _profile_below(self, top: Row) -> Profile:
        below = [row for row in self.sample if row.line > top.line]
        return Profile(below, self.width, self.options.missing)

    def _fits(self, row: Row) -> bool:
        return len(row.cells) >= self.width and not any(row.cells[self.width :])

    def _after_gap(self, index: int) -> bool:
        above = self.rows[index - 1]
        return self.rows[index].line - above.line > max(1, above.text.count("\n"))

    def _is_remark(self, row: Row) -> bool:
        """Whether a row looks like a comment or a rule. `#12,3.5` is data, whole or ragged."""
        first = row.cells[0] or row.cells[min(1, len(row.cells) - 1)]
        if first.startswith(("---", "===", ":--", "+--")):
            return all(_RULE.fullmatch(cell) for cell in row.cells if cell)
        if not is_comment(row.cells[0]):
            return False
        spaced = first in ("#", "//") or first.startswith(("# ", "##", "// ", "% ", "```"))
        if not self._fits(row):
            return spaced or "number" not in map(kind, row.cells)
        if self.profile.matches(row):
            return False
        if row.filled == 1:
            return spaced or self.profile.kinds[0] != "text" and kind(first[1:]) != "number"
        return spaced or self.profile.is_names(row)

    def _is_remark_among_data(self, row: Row) -> bool:
        """Here a row that fits the columns needs more than its first character to be left out."""
        if not (remark := self._is_remark(row)) or not self._fits(row):
            return remark
        first, clashes = row.cells[0], self.profile.clashes(row)
        prose = _PROSE.match(row.text) and not _PROSE.match(self.sample[-1].text)
        if prose or not is_comment(first) or first[0] == "`" or row.filled == 1 < self.width - 1:
            return True
        if 0 in clashes or len(clashes) > 1 or clashes and first in ("#", "//"):
            return True
        self._keep(row, sure=row.filled > 1 and not clashes)
        return False

    def _keep(self, row: Row, *, sure: bool = False) -> None:
        """Record that a row like a remark is kept. Ask first, unless `skip` has answered."""
        if self.options.skip is None and not sure:
            raise TableError(
                f"line {row.line}, {quote(row.cells[0])}, could be a remark or data. "
                f"Pass skip=[{row.line}] to leave it out, or skip=[] to keep it."
            )
        self.doubtful.add(row.line)

    def _first_full_row(self) -> int:
        typical = median_low(row.filled for row in self.sample)
        # With only words to go by, a first row such as `% fat,name` is no likelier to be a comment.
        words = not self.profile.typed and set(map(kind, self.sample[0].cells)) <= {"text", "gap"}
        is_remark = self._is_remark_among_data if words and typical > 1 else self._is_remark
        full = ((i, row) for i, row in enumerate(self.rows) if 2 * row.filled > typical)
        candidates = (i for i, row in full if self._fits(row) and not is_remark(row))
        first = next(candidates, 0)
        return next(filter(self._follows_details, islice(candidates, 30)), first)

    def _follows_details(self, index: int) -> bool:
        """Whether this is a header below export details or group names as wide as the table."""
        row, above = self.rows[index], self.rows[:index]
        fuller = all(other.filled < row.filled for other in above)
        if not (fuller or self.width == 2 and self._after_gap(index)):
            return False
        profile = self._profile_below(row)
        most = max(len(profile.matches(other)) for other in above)
        # One word among numbers may be a stray value, so it needs more support than several do.
        if len(profile.clashes(row)) > 1:
            labels = all(kind(other.cells[0]) in ("text", "gap") for other in above)
            return profile.is_names(row) and labels and most < 2
        return profile.is_names(row) and (fuller or len(above) > 1) and not most

    def _header_above(self, first: int) -> Row | None:
        """Names that do not look like a full row: commented out, sparse, or one short."""
        line, cells, _ = self.rows[first - 1]
        only_text = set(self.profile.kinds) == {"text"} and cells[0] == "#"
        if is_comment(cells[0]):
            cells = [cells[0].lstrip("#/% ") or cells[0], *cells[1:]]
            if len(cells) > self.width and cells[0] in ("#", "//"):
                cells = cells[1:]
            if any(cell.endswith((",", ":")) for cell in cells):
                return None  # a sentence, split at its spaces
        elif self.options.header and len(cells) == self.width - 1 > 1:
            cells = ["", *cells]  # R leaves its column of row names unnamed
        row = Row(line, cells)
        title = row.filled == 1 and cells[0] and (self.width > 1 or " " in cells[0])
        if title or not self._fits(row) or self._after_gap(first):
            return None
        return row if self.profile.is_names(row) or only_text else None

    def _is_title(self, index: int) -> bool:
        row = self.rows[index]
        if self._is_remark(row):
            return True
        words = kind(next(filter(None, row.cells))) == "text"
        if self._fits(row):
            return self.profile.is_names(row) or words and self._after_gap(index + 1)
        return words and (row.filled == 1 or self._after_gap(index + 1))

    def _is_footnote(self, index: int) -> bool:
        row = self.rows[index]
        if self._is_remark(row):
            return self._is_remark_among_data(row)
        worded, apart = bool(_NOTE.match(row.cells[0])), self._after_gap(index)
        matches, among_numbers = self.profile.matches(row), 0 in self.profile.clashes(row)
        if worded and apart and len(matches) < 2:
            likely = not _NOTE.match(self.sample[len(self.sample) // 2].cells[0])
        elif kind(row.cells[0]) != "text" or matches:
            return False
        elif not self._fits(row):
            return worded or row.filled == 1 and (among_numbers or apart)
        elif self.width == 1:
            return worded and among_numbers
        else:
            likely = row.filled == 1 and (worded or among_numbers and apart)
        could_be_data = self._fits(row) and not self.profile.clashes(row)
        clear = _CLEAR_NOTE.match(row.cells[0]) or apart and row.filled == 1 < self.width
        if likely and could_be_data and not clear:
            self._keep(row)
            return False
        return likely

    def _ragged(self, rows: list[Row]) -> TableError:
        line, cells, text = rows[0]
        one = "line {line} has {n} field, but the table's width is {width} (it begins {first})."
        many = "line {line} has {n} fields, but the table's width is {width} (it begins {first})."
        slots = {"line": str(line), "width": str(self.width), "first": quote(cells[0])}
        skip = self.options.skipping(*(row.line for row in rows[:10]))
        short_header = len(cells) == self.width - 1 > 1 and line < self.sample[0].line
        sentences = {
            counted(len(cells), one, many, **slots): True,
            f"Also uneven: {spans(row.line for row in rows[1:])}.": len(rows) > 1,
            "A value may hold an unquoted delimiter.": len(cells) > self.width,
            "A value may be missing.": len(cells) < self.width,
            f"Mend the file, pass {skip} to leave rows out, or set delimiter if it is wrong.": True,
            "Pass header=True if the line names every column but the first.": short_header,
            "Pass quotes=False if its quotation marks are part of the values.": '"' in text,
        }
        return TableError(" ".join(sentence for sentence, applies in sentences.items() if applies))
