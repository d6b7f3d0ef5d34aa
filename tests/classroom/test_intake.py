import zipfile

import pytest

from course_lib._bundle import zipped
from course_lib._errors import CourseError
from course_lib.classroom import archives
from course_lib.classroom.intake import Download
from course_lib.submissions.files import MOST_BYTES, Unreadable


def download(tmp_path, files):
    (tmp_path / "class.zip").write_bytes(zipped(files))
    return Download(tmp_path / "class.zip")


def who(download, **options):
    return {
        s.student: [name for name, _ in download.contents(s)[0]]
        for s in download.submissions(**options)
    }


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            ["a.py", "b/x.ipynb", "b/y.py", "b/data.csv"],
            {"a": ["a.py"], "b": ["data.csv", "x.ipynb", "y.py"]},
        ),
        (["a_1_10_x.py", "b_LATE_2_link.html"], {"a_1": ["x.py"], "b_2": ["link.html"]}),
        (["class/a.py", "class/b.py", "__MACOSX/class/._a.py"], {"a": ["a.py"], "b": ["b.py"]}),
        (
            ["a/x.py", "a/.ipynb_checkpoints/x.py", "b/x.ipynb.txt"],
            {"a": ["x.py"], "b": ["x.ipynb.txt"]},
        ),
        (
            ["hw_1_2_a.py", "hw_1_2_b.py"],
            {"hw_1_2_a": ["hw_1_2_a.py"], "hw_1_2_b": ["hw_1_2_b.py"]},
        ),
        (
            ["a_2026_11_x.py", "b_2026_12_x.py"],
            {"a_2026_11_x": ["a_2026_11_x.py"], "b_2026_12_x": ["b_2026_12_x.py"]},
        ),
        (
            ["same_1_10_x.py", "same_2_11_x_3_4_y.py"],
            {"same_1": ["x.py"], "same_2": ["x_3_4_y.py"]},
        ),
        (
            ["One_5_assignsubmission_file/a.py", "One_5_assignsubmission_file/b.py"],
            {"One_5": ["a.py", "b.py"]},
        ),
    ],
)
def test_files_are_grouped_by_student(tmp_path, names, students):
    assert who(download(tmp_path, dict.fromkeys(names, b"x = 1"))) == students


def test_an_empty_folder_is_a_student_and_the_instructors_files_are_not(tmp_path):
    for folder in ("empty", "grades"):
        (tmp_path / folder).mkdir()
    for name in ("a.py", "private.py", "grades/grades.csv"):
        (tmp_path / name).write_text("x = 1")
    own = [tmp_path / "private.py", tmp_path / "grades"]
    assert who(Download(tmp_path), leave_out=own) == {"a": ["a.py"], "empty": []}


def first_file(download):
    (_, read), *_ = download.contents(download.submissions()[0])[0]
    return read()


def test_a_link_to_someone_elses_work_is_not_followed(tmp_path):
    (tmp_path / "b.py").write_text("x = 1")
    (tmp_path / "a.py").symlink_to("b.py")
    with pytest.raises(Unreadable, match="link"):
        first_file(Download(tmp_path))


@pytest.mark.parametrize("name", ["../a.py", "/a.py", "a/../../a.py", "..\\a.py", "C:/a.py"])
def test_a_zip_that_escapes_its_folder_is_refused(tmp_path, name):
    with pytest.raises(CourseError, match="points outside"):
        download(tmp_path, {name: b""})
    with pytest.raises(Unreadable, match="points outside"):
        first_file(download(tmp_path, {"student.zip": zipped({name: b""})}))


def test_a_zip_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "STUDENT_BYTES", 2**20)
    bomb = {"a.py": bytes(2**21)}
    with pytest.raises(Unreadable, match="expands to more than 1 MB"):
        first_file(download(tmp_path, {"student.zip": zipped(bomb)}))
    monkeypatch.setattr(archives, "CLASS_BYTES", 2**20)
    with pytest.raises(CourseError, match="expands to more than 1 MB"):
        download(tmp_path, bomb)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.ipynb").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(Unreadable, match="larger than 50 MB"):
        first_file(Download(tmp_path))


def test_a_damaged_entry_costs_only_its_owner(tmp_path):
    path = tmp_path / "class.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.py", "first")
        archive.writestr("b.py", "second")
    path.write_bytes(path.read_bytes().replace(b"first", b"frist"))
    damaged = Download(path)
    with pytest.raises(Unreadable, match="damaged"):
        first_file(damaged)
    [(_, read)], _ = damaged.contents(damaged.submissions()[1])
    assert read() == b"second"
