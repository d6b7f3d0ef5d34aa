"""How Canvas, Moodle, Blackboard and Brightspace name the files in a download."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from course_lib.classroom.names import folded


@dataclass(frozen=True)
class Upload:
    """What the name of one file or folder says."""

    platform: str
    name: str
    """The student's or the group's."""
    id: str = ""
    file: str = ""
    """What the student called it. Empty if it is the platform's own folder or receipt."""
    order: tuple[int, ...] = ()
    """Higher for a later upload."""
    late: bool = False
    prefix: str = ""
    """How the platform expects the name of a feedback file to begin."""
    assignment: str = ""
    doubt: str = ""

    @property
    def student(self) -> str:
        return f"{self.name}_{self.id}" if self.id else self.name

    @property
    def owner(self) -> tuple[str, ...]:
        """The same for all the uploads of one student."""
        name = folded(self.name) if self.id else self.name
        return self.platform, self.assignment, self.id, name


def recognise(
    files: Collection[str],
    folders: Collection[str],
    *,
    sure: bool = False,
    text_of: Callable[[str], str] = lambda name: "",
) -> dict[str, Upload]:
    """Those of the names that a platform gave.

    With `sure`, names that a student may well have chosen do not count as Canvas's.
    """
    names = [*files, *folders]
    found = _moodle(names) | _brightspace(names) | _blackboard(names, text_of)
    rest = ([name for name in some if name not in found] for some in (files, folders))
    return found | _canvas(*rest, sure=sure)


# Moodle: the id is a participant's or a group's. Those who are in no group have none.

_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:[_ ](?P<file>.*))?", re.DOTALL
)


def _moodle(names: Sequence[str]) -> dict[str, Upload]:
    found = {}
    for match in filter(None, map(_MOODLE.fullmatch, names)):
        upload = Upload("moodle", match["name"], match["id"] or "", match["file"] or "")
        found[match.string] = replace(upload, prefix=f"{upload.student}_assignsubmission_file_")
    return found


# Canvas: a group's file has the group's name and one member's id. An entry that was typed in, or a
# link, has no attachment number.

_CANVAS_FILE = r"_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS = re.compile(r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>\d+)" + _CANVAS_FILE)
_ANONYMOUS = re.compile(
    r"(?P<late>LATE_|late_)?(?P<name>anon)_(?P<id>\d+|[1-9A-Za-z]{5})" + _CANVAS_FILE
)
#: A name that ends in a number, as a group's may, if it is not a file's name that begins with one.
_NUMBERED = re.compile(
    r"(?P<name>.*?_\d{1,2})(?P<late>)_(?P<id>[1-9]\d{2,})_(?P<attachment>[1-9]\d{2,})_(?P<file>.+)"
)
_TWO_READINGS = (
    "The name {name} holds two numbers that could be the student's id. "
    "Look up on Canvas whose work it is."
)


def _canvas(files: Sequence[str], folders: Sequence[str], *, sure: bool) -> dict[str, Upload]:
    found = _canvas_uploads([*files, *folders])
    uploads = [found[name] for name in files if name in found]
    # Names such as hw_1_2_a.py and hw_1_2_b.py fit the pattern too, and are different people's.
    names, stems = defaultdict(set), defaultdict(list)
    for upload in uploads:
        names[upload.id].add(folded(upload.name))
        stems[upload.id, upload.order].append(PurePosixPath(upload.file).stem)
    copies = {key for key, some in stems.items() if os.path.commonprefix(some) in some}
    fitting = [u for u in uploads if len(names[u.id]) == 1 and (u.id, u.order) in copies]
    telling = [u for u in fitting if u.name == "anon" or (len(u.id) > 2 and u.order > (99,))]
    work = [name for name in files if name in found or _may_be_work(name)]
    if (telling and 2 * len(telling) >= len(work)) or (not sure and 2 * len(fitting) > len(work)):
        return found
    return {}


def _may_be_work(name: str) -> bool:
    return name.lower().endswith((".ipynb", ".py", ".zip"))


def _canvas_uploads(names: Sequence[str]) -> dict[str, Upload]:
    first = {n: m for n in names if (m := _ANONYMOUS.fullmatch(n) or _CANVAS.fullmatch(n))}
    second = {
        name: other
        for name, match in first.items()
        if (other := _NUMBERED.fullmatch(name))
        and other["name"] == f"{match['name']}_{match['id']}"
        and match.re is _CANVAS
        and len(other["attachment"]) >= len(other["id"])
    }
    # The rest of the class shows how long an id is, and team_1 beside team_2 shows a group.
    short_ids = any(len(match["id"]) <= 2 for name, match in first.items() if name not in second)
    numbers = defaultdict(set)
    for name in second:
        numbers[first[name]["name"]].add(first[name]["id"])
    found = {}
    for name, match in first.items():
        doubt = ""
        if name in second and not short_ids:
            if len(second) == len(first) and len(numbers[match["name"]]) == 1:
                doubt = _TWO_READINGS.format(name=name)
            match = second[name]
        found[name] = Upload(
            "canvas",
            match["name"],
            match["id"],
            match["file"],
            (int(match["attachment"] or 0),),
            bool(match["late"]),
            name.removesuffix(match["file"]),
            doubt=doubt,
        )
    # Anonymous ids are five random letters and digits, which may by chance be a student's id.
    hidden = [name for name, match in first.items() if match.re is _ANONYMOUS]
    if all(re.fullmatch(r"[1-9A-Za-z]{5}", found[name].id) for name in hidden):
        found |= {name: replace(found[name], platform="anonymous canvas") for name in hidden}
    return found


# Blackboard: each attempt has a receipt, whose name ends with the time. Both the assignment's title
# and the username may hold underscores.

_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_(?P<attempt>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:_(?P<file>.+)|(?P<suffix>\.\w+))"
)
_TYPED = (
    "Blackboard's receipt {name} holds code that was typed in, and only files are graded. "
    "Read it to see whether it is an answer."
)


def _blackboard(names: Sequence[str], text_of: Callable[[str], str]) -> dict[str, Upload]:
    matches = list(filter(None, map(_BLACKBOARD.fullmatch, names)))
    receipts = {m.string: text_of(m.string) for m in matches if m["suffix"] == ".txt"}
    # The word is translated, so another language's is known by its receipts.
    known = {"attempt", *(m["attempt"] for m in matches if m.string in receipts)}
    matches = [match for match in matches if match["attempt"] in known]
    titles = {_title_in(receipts[m.string], m["owner"]) for m in matches if m.string in receipts}
    shared = _shared_title({match["owner"] for match in matches})
    found = {}
    for match in matches:
        owner, name = match["owner"], match.string
        starts = (owner[:at] for at in range(len(owner) - 2, 0, -1) if owner[at] == "_")
        title = next((start for start in starts if start in titles), None)
        title = title or shared or _shared_title({owner})
        typed = re.search(r"\bdef(\s|&nbsp;)+\w+\(", receipts.get(name, ""))
        found[name] = Upload(
            "blackboard",
            owner[len(title) + 1 :],
            file="" if name in receipts else match["file"] or f"upload{match['suffix']}",
            order=tuple(map(int, match["time"].split("-"))),
            assignment=title,
            doubt=_TYPED.format(name=name) if typed else "",
        )
    return found


def _title_in(receipt: str, owner: str) -> str:
    """A receipt begins `Name: Full name (username)`, and then `Assignment: title`."""
    who, what, *_ = (line.strip() for line in [*receipt.splitlines()[:2], "", ""])
    username = who.rpartition("(")[2].removesuffix(")")
    if who.endswith(")") and owner.endswith(f"_{username}"):
        return owner.removesuffix(f"_{username}")
    return what.partition(":")[2].strip()


def _shared_title(owners: Collection[str]) -> str:
    """What every name begins with, short of what looks like the start of every username."""
    pieces = os.path.commonprefix([owner[:-1] for owner in owners]).split("_")[:-1]
    start = len("_".join(pieces)) + 1
    if len(owners) == 1 or all(owner[start].isdecimal() for owner in owners):
        while len(pieces) > 1 and pieces[-1].islower():
            pieces.pop()
    return "_".join(pieces)


# Brightspace: each attempt is a folder, or a prefix, that ends with its time in any language.

_BRIGHTSPACE = re.compile(
    r"(?P<prefix>(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- "
    r"(?P<time>(?=(?:(?! - ).)*(?<!\d)20\d\d(?!\d))"  # it holds a year
    r"(?:(?! - ).)*\d[:_.h]?\d\d(?: ?[AaPp]\.? ?[Mm]\.?)?))"  # and ends with the minutes
    r"(?: \(\d+\))?(?: - (?P<file>.+))?"
)
_MONTHS = (
    *("jan|ene", "f[eé][bv]", "m[aä]r|maa|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin"),
    *("jul|juil", "aug|ao[uû]|ago", "se[pt]", "o[cku]t", "nov", "d[eéi][cz]"),
)
_UNORDERED = (
    "There are several attempts, and their dates could not be put in order. "
    "Look up on Brightspace which is the latest."
)


def _brightspace(names: Sequence[str]) -> dict[str, Upload]:
    found, times = {}, defaultdict(set)
    for name in names:
        if match := _BRIGHTSPACE.fullmatch(re.sub(r"\s", " ", name)):
            upload = Upload("brightspace", match["name"], match["id"], match["file"] or "")
            order, prefix = _moment(match["time"]), f"{match['prefix']} - "
            found[name] = replace(upload, order=order, prefix=prefix)
            times[upload.owner].add(match["time"])
    return {
        name: replace(u, doubt=_UNORDERED) if not u.order and len(times[u.owner]) > 1 else u
        for name, u in found.items()
    }


def _moment(text: str) -> tuple[int, ...]:
    """From `Feb 10, 2026 930 AM`, `10 February 2026 09_30` and the like. Empty if it is unclear."""
    clock = re.fullmatch(r"(.*\D)(\d\d?)[:_.h]?(\d\d) ?(?:([ap])\.? ?m\.?)?", folded(text))
    if not clock:
        return ()
    date, hour, minute, half = clock.groups()
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    months = [n for n, month in enumerate(_MONTHS, 1) if re.search(rf"\b({month})", date)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    if len(numbers) != 3 or numbers[0] < 2000:
        return ()
    return *numbers, int(hour) % 12 + 12 * (half == "p") if half else int(hour), int(minute)
