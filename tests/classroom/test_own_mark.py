"""Whatever the platform, the wrapping, the litter and the spelling, each gets their own mark."""

import random
import unicodedata

import pytest

from course_lib._errors import CourseError

WORDS = ["Student", "Élève", "Öğrenci", "学生", "학생", "Студент й", "St. d'Étude"]
LITTER = ["desktop.ini", "Thumbs.db", ".DS_Store", "~$notes.docx", "README.txt", "roster.csv"]
KINDS = ["canvas", "moodle", "hidden", "groups", "blackboard", "brightspace", "files", "folders"]


def attempts(kind, n, name, id, rng):
    """The paths of one student's uploads, the latest last."""
    typed = rng.choice([name, name.upper(), name.replace(" ", "_"), name.replace(" ", "  ")])
    late, tight = rng.choice(["", "_LATE"]), "".join(filter(str.isalnum, name.lower()))
    return {
        "canvas": [f"{tight}{late}_{id}_{first + n}_04_attention.py" for first in (900, 1000)],
        "moodle": [f"{name.replace(chr(39), '')}_{id}_assignsubmission_file/a.py"],
        "hidden": [f"Participant_{id}_assignsubmission_file_a.py"],
        "groups": [f"Team {n // 2}_{101 + n // 2}_assignsubmission_file/a.py"],
        "blackboard": [f"HW_4_s_{n}.x_attempt_2026-02-{day}-09-30-00_a.py" for day in ("09", "10")],
        "brightspace": [f"{id + 1}-9 - {name} - {m} 9, 2026 930 AM/a.py" for m in ("Jan", "Feb")],
        "files": [f"{typed}.py"],
        "folders": [f"{typed}/handout.py"],
    }[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_everybody_gets_their_own_mark(enter, kind):
    for seed in range(25):
        rng = random.Random(f"{kind} {seed}")
        size = rng.randint(3, 9)
        ids, scores = rng.sample(range(100, 112), size), rng.sample(range(400), size)
        names = [f"{rng.choice(WORDS)} {n:02}" for n in range(size)]
        scores = [scores[n // 2] for n in range(size)] if kind == "groups" else scores
        absent = size - 1 if kind != "groups" and rng.random() < 0.5 else None
        wrappers = [f"{folder}/" for folder in rng.sample(["hw4", "Téléchargements", "a b"], 3)]
        wrappers = wrappers[: rng.randint(0, 3)]
        form, files = rng.choice(["NFC", "NFD"]), {}
        for n in set(range(size)) - {absent}:
            *earlier, latest = (
                unicodedata.normalize(form, "".join(wrappers) + path)
                for path in attempts(kind, n, names[n], ids[n], rng)
            )
            files |= dict.fromkeys(earlier, "999") | {latest: str(scores[n])}
        for name in rng.sample(LITTER, rng.randint(0, 4)):
            place = "".join(wrappers[: rng.randint(0, len(wrappers))])
            files[unicodedata.normalize(form, place + name)] = ""

        if kind in ("canvas", "blackboard") or (kind in KINDS[5:] and rng.random() < 0.5):
            lines = ["Student,ID,SIS Login ID,Section,Week 4 (7)", "Points Possible,,,,4"]
            lines += [f"{names[n]},{ids[n]},s_{n}.x,A," for n in range(size)]
        else:
            lines = ["Identifier,Full name,Group,Grade,Maximum Grade"]
            lines += [f"Participant {ids[n]},{names[n]},Team {n // 2},,4" for n in range(size)]
        export = unicodedata.normalize(rng.choice(["NFC", "NFD"]), "\n".join(lines))

        as_zip = rng.random() < 0.5
        if kind == "files" and wrappers and not as_zip:
            with pytest.raises(CourseError, match="the whole class, or one student's work"):
                enter(export, files, as_zip=False)
            as_zip = True
        expected = ["" if n == absent else f"{scores[n]}.00" for n in range(size)]
        assert enter(export, files, as_zip=as_zip).marks == expected, (seed, files)
