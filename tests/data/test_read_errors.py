"""Each refusal names its cause, and the argument that it suggests does settle it."""

import pytest

from course_lib.data import TableError, read_table


@pytest.mark.parametrize(
    ("content", "line", "remedy", "first_column"),
    [
        ("a,b\n1,2\n3\n4,5\n", 3, {"skip": [3]}, [1, 4]),
        ("a,b\n1,2\n3,4,5\n6,7\n", 3, {"skip": [3]}, [1, 6]),
        ("a,b,c\nx,1,2\n#7,3\ny,4,5\n", 3, {"skip": [3]}, ["x", "y"]),
        ("a,b\nx,1\ny,2\nz", 4, {"skip": [4]}, ["x", "y"]),
        ('a,b\n"x\ny",1\nz\nw,2\n', 4, {"skip": [4]}, ["x\ny", "w"]),
        ('a,b\n"x,1\ny,2\nz,3\n', 2, {"skip": [2]}, ["y", "z"]),
        ("a,b\nm,kg\n1,2\n3,4\n", 2, {"skip": [2]}, [1, 3]),
        ("a,b\n-,-\n1,2\n3,4\n", 2, {"skip": [2]}, [1, 3]),
        ("a,b\nx,1\ny,2\nTotal,9\n", 4, {"skip": [4]}, ["x", "y"]),
        ("a,b\nx,1\ny,2\nTotal,9\n", 4, {"skip": []}, ["x", "y", "Total"]),
        ("a,b\n1,2\n2,3\n3,4\n4,5\n10,14\n", 6, {"skip": [6]}, [1, 2, 3, 4]),
        ("a,b\n1,2\nabc,3\n4,5\n", 3, {"missing": ["abc"]}, [1, None, 4]),
        ("a,b\n1,2\nabc,3\n4,5\n", 3, {"text": ["a"]}, ["1", "abc", "4"]),
        ("a;b\n1.5;2\n2,5;3\n3.5;4\n", 3, {"text": ["a"]}, ["1.5", "2,5", "3.5"]),
        ("a,b\n$1,2\n€3,4\n", 3, {"text": ["a"]}, ["$1", "€3"]),
        ("a;b\n1.234;2\n", 2, {"decimal": "."}, [1.234]),
        ("a;b\n1.234;2\n", 2, {"decimal": ","}, [1234]),
        ("1,5\n2,5\n", 1, {"decimal": ","}, [1.5, 2.5]),
        ("1,5\n2,5\n", 1, {"delimiter": ","}, [1, 2]),
        ("id,7\n1,2\n3,4\n", 1, {"header": True}, [1, 3]),
        ("Ann,Oslo\nBo,Oslo\n", 1, {"header": False}, ["Ann", "Bo"]),
        ('a,b\n"x,1\ny,2\nz,3\n', 2, {"quotes": False}, ['"x', "y", "z"]),
        ('a,b\n1,"hi\n2,bye"\n3,x\n', 2, {"quotes": False}, [1, 2, 3]),
        ('a,b\n1,"hi\n2,bye"\n3,x\n', 2, {"quotes": True}, [1, 3]),
        ('a\tb\tc\nx\ty\t1\n"\t"\t2\nz\tw\t3\n', 3, {"quotes": False}, ["x", '"', "z"]),
        ('a\n"\nyes\n"\nno\n', 2, {"quotes": False}, ['"', "yes", '"', "no"]),
        ("a\nAnn\n# 1 pick\nBo\n", 3, {"skip": []}, ["Ann", "# 1 pick", "Bo"]),
        ("a,b\nAnn,1\n# checked,\nBo,2\n", 3, {"skip": [3]}, ["Ann", "Bo"]),
        (
            "a,b\nUp,1\nJaws,2\nAlien: Covenant,\n",
            4,
            {"skip": []},
            ["Up", "Jaws", "Alien: Covenant"],
        ),
        ("a,b\nMail,1\nMaps,2\nNotes,\n", 4, {"skip": []}, ["Mail", "Maps", "Notes"]),
        ("a b\nr1 1 2\nr2 3 4\n", 1, {"header": True}, ["r1", "r2"]),
    ],
)
def test_doubts(read, content, line, remedy, first_column):
    with pytest.raises(TableError, match=rf"^t\.csv: lines? (\d+ and )?{line}\b") as caught:
        read(content)
    [(argument, value)] = remedy.items()
    assert f"{argument}={value!r}" in str(caught.value)
    assert next(iter(read(content, **remedy).values())) == first_column


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (" \n\n", {}, "is empty"),
        ("a,b\n", {}, "no data rows"),
        (bytes(range(256)), {}, "binary"),
        (b"\xd0\xcf\x11\xe0", {}, r"\.xls"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        ('[{"a": 1, "b": 2}]', {}, "JSON"),
        ("k,v\néé,1\n".encode() + b"\xe9,2\n", {"encoding": "utf-8"}, "line 3 is not valid UTF-8"),
        ("k,v\n1,é\n2,é".encode()[:-1], {}, "line 3 is not valid UTF-8.*encoding="),
        ("a\n1\n", {"quotes": "no"}, "quotes must be"),
        ("a,b\n1,2\nx,y,z\n5,6,7\n8,9,1\n", {}, "line 2 looks like data"),
        ("a\n1\n", {"header": None}, "header must be"),
        ("a\n1\n", {"header": 0}, "header must be"),
        ("a\n1\n", {"skip": 2}, "list line numbers"),
        ("a\n1\n", {"skip": [0]}, "counted from 1"),
        ("a\n1\n", {"delimiter": r"\s+"}, "one character"),
        ("a\n1\n", {"encoding": "klingon"}, "unknown"),
        ("a\n1\n", {"text": ["b"]}, "no column 'b'"),
    ],
)
def test_refusals(read, content, options, cause):
    with pytest.raises(TableError, match=cause):
        read(content, **options)


def test_paths(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(60_000_000)
    for name, cause in [
        ("large.csv", "60.0 MB, and the limit is 50 MB"),
        ("larg.csv", "no such file.*Did you mean 'large.csv'"),
        ("absent/t.csv", "no folder"),
        (".", "is a folder"),
    ]:
        with pytest.raises(TableError, match=cause):
            read_table(tmp_path / name)


def test_a_notebook_shows_the_message_alone(read):
    with pytest.raises(ValueError) as caught:
        read("")
    assert caught.value._render_traceback_() == [str(caught.value)]
