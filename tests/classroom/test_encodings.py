"""Whatever is not Unicode is read, and announced with its encoding and the way to set another."""

import json
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from course_lib import solution
from course_lib._bundle import zipped
from course_lib._errors import CourseError
from course_lib.classroom.gradebook import read_gradebook
from course_lib.classroom.intake import Download
from course_lib.cli import main

SOFTMAX = solution("softmax").source
RUSSIAN = """\
Идентификатор,Полное имя,Статус,Оценка,Максимальная оценка
Участник11,Иванов Иван,Отправлено для оценивания,,100
Участник12,Петрова Анна,Отправлено для оценивания,,100
"""
NAMES = {
    "cp850": ["François Lefèvre", "João Gonçalves", "Søren Ødegård"],
    "cp866": ["Иванов Иван", "Петрова Анна", "Смирнов Олег"],
    "cp932": ["たなか", "佐藤太郎", "髙橋ソラ"],  # the second byte of ソ is a backslash
    "cp949": ["김민준", "박지호", "이서연"],
    "gb18030": ["刘珺玥", "李喆", "王芳"],
}


def unmarked(files, encoding):
    """A zip whose names are in `encoding` and do not say so, as many tools write it."""

    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits

    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(Entry(name), content)
    return buffer.getvalue()


def raising(message):
    """An answer whose feedback shows how its text was read."""
    return f"def softmax(x, axis=-1):\n    raise ValueError('{message}')\n"


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def download(content, *legacy):
    Path("class.zip").write_bytes(content)
    return Download(Path("class.zip"), *legacy)


@pytest.mark.parametrize("encoding", NAMES)
def test_a_zips_unmarked_names_are_read_together_and_announced(encoding):
    names = [*NAMES[encoding], *(f"s{n}" for n in range(30))]
    whole = download(unmarked({f"{name}/handout.ipynb": b"" for name in names}, encoding))
    assert {s.student for s in whole.submissions()} == set(names)
    assert [(n.kind, n.name, n.encoding) for n in whole.notices] == [("zip", "class.zip", encoding)]


@pytest.mark.parametrize("write", [zipped, lambda files: unmarked(files, "utf-8")])
def test_names_in_utf_8_need_no_notice_whatever_encoding_is_given(write):
    whole = download(write({"Zoë.py": b"", "王芳.py": b""}), ["cp866"])
    assert [s.student for s in whole.submissions()] == ["Zoë", "王芳"]
    assert whole.notices == []


def test_names_that_do_not_fit_stop_a_class_but_cost_a_student_nothing():
    western = unmarked({"Zoë.py": b"x = 1"}, "cp850")
    with pytest.raises(CourseError, match="names in class.zip do not fit.*--zip-encoding"):
        download(western, ["gbk"]).submissions()
    whole = download(zipped({"own.zip": western}), ["gbk"])
    [(name, read)], [notice] = whole.contents(whole.submissions()[0])
    assert (name, read(), notice.encoding) == ("own.zip/Zoë.py", b"x = 1", "cp437")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a name be any bytes.")
def test_two_students_whose_names_print_alike_stay_apart():
    for name in ("\udcd5\udcc5.py", "\udccd\udcf5.py"):
        Path(name).write_text("x = 1")
    found = Download(Path()).submissions()
    assert [(s.student, len(s.files)) for s in found] == [("\ufffd\ufffd", 1)] * 2


@pytest.mark.parametrize(
    ("encoding", "announced"), [("cp1251", ["cp1251"]), ("utf-8", []), ("utf-16", [])]
)
def test_a_russian_worksheet_is_read(encoding, announced):
    Path("in.csv").write_bytes(RUSSIAN.encode(encoding))
    book = read_gradebook(Path("in.csv"), None, "Week 4", 4)
    assert [student.name for student in book.students] == ["Иванов Иван", "Петрова Анна"]
    assert [notice.encoding for notice in book.notices] == announced


def test_a_gradebook_in_another_encoding_than_was_given_gets_a_remedy():
    Path("in.csv").write_bytes(RUSSIAN.encode("cp1251"))
    with pytest.raises(CourseError, match="does not fit the encoding.*--encoding NAME"):
        read_gradebook(Path("in.csv"), None, "Week 4", 4, ["utf-8"])
    with pytest.raises(CourseError, match="no column 'Оценка'.*\nin.csv .* read as Windows-1252"):
        read_gradebook(Path("in.csv"), "Оценка", "Week 4", 4, ["cp1252"])


@pytest.mark.parametrize("name", ["mine.py", "mine.ipynb"])
def test_grade_announces_a_file_and_takes_nothing_off(name, notebook, capsys):
    source = f"# Вычитаем максимум, чтобы избежать переполнения\n{SOFTMAX}"
    Path(name).write_bytes((source if name == "mine.py" else notebook(source)).encode("cp1251"))
    notice = (
        f"{name} is not Unicode, and was read as Windows-1251. "
        "If that is wrong, save it as UTF-8, or grade again with --encoding NAME."
    )
    assert main(["grade", name, "--only", "softmax"]) == 0
    assert notice in capsys.readouterr().out
    assert main(["grade", name, "--only", "softmax", "--json"]) == 0
    [graded] = json.loads(capsys.readouterr().out)["submissions"]
    assert (graded["score"], graded["problem"], graded["notices"]) == (1, None, [notice])


@pytest.mark.parametrize(("saved_as", "notices"), [("cp1250", 1), ("utf-8", 0)])
def test_the_encoding_option_is_for_what_is_not_unicode(saved_as, notices, capsys):
    Path("mine.py").write_bytes(raising("błąd").encode(saved_as))
    assert main(["grade", "mine.py", "--only", "softmax", "--encoding", "cp1250", "--json"]) == 0
    [graded] = json.loads(capsys.readouterr().out)["submissions"]
    assert "błąd" in graded["exercises"][0]["feedback"]
    assert len(graded["notices"]) == notices


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "of_names"),
    [("--encoding cp1250", "cp1250"), ("--encoding cp1250 --zip-encoding cp852", "cp852")],
)
def test_a_class_is_told_of_every_reading(options, of_names, capsys, table):
    files = {
        "Łucja.zip": unmarked({"rozwiązanie.py": SOFTMAX}, of_names),
        "Paweł.py": raising("błąd").encode("cp1250"),
    }
    Path("class.zip").write_bytes(unmarked(files, of_names))
    worksheet = "ID,Imię,Ocena,Maksymalna ocena\nUczestnik 1,Łucja,,10\nUczestnik 2,Paweł,,10\n"
    Path("oceny.csv").write_bytes(worksheet.encode("cp1250"))
    assert (
        main(f"grade-class class.zip --only softmax --gradebook oceny.csv {options}".split()) == 0
    )

    book = table("grades/gradebook.csv")
    assert {row["Imię"]: row["Ocena"] for row in book} == {"Łucja": "10.00", "Paweł": "0.00"}
    assert {row["problem"] for row in table("grades/grades.csv")} == {""}
    graded = json.loads(Path("grades/grades.json").read_bytes())
    own = {s["student"]: s["notices"] for s in graded["submissions"]}
    notices = [*graded["notices"], *own["Łucja"], *own["Paweł"]]
    assert [notice.partition(". If")[0] for notice in notices] == [
        f"The names in class.zip are not Unicode, and were read as {of_names.upper()}",
        "oceny.csv is not Unicode, and was read as CP1250",
        f"The names in Łucja.zip are not Unicode, and were read as {of_names.upper()}",
        "Paweł.py is not Unicode, and was read as CP1250",
    ]
    for text in (capsys.readouterr().out, Path("grades/class.html").read_text(encoding="utf-8")):
        assert [text.count(notice) for notice in notices] == [1] * 4
    page = Path("grades/feedback/Paweł.html").read_text(encoding="utf-8")
    assert own["Paweł"][0] in page and "błąd" in page


def test_the_detector_is_not_loaded_for_notebooks_or_marked_names(notebook):
    Path("a.ipynb").write_text(notebook(f"# 归一化\n{SOFTMAX}"), encoding="utf-8")
    Path("class.zip").write_bytes(zipped({"a.py": b"", "王芳.py": b""}))
    code = """
import sys
from pathlib import Path
from course_lib.cli import main
assert main(["grade", "a.ipynb", "--only", "softmax"]) == 0
import course_lib.classroom.batch
assert not {"chardet", "jinja2", "tqdm", "pandas"} & set(sys.modules)
from course_lib.classroom import intake
intake.Download(Path("class.zip")).submissions()
assert "chardet" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
