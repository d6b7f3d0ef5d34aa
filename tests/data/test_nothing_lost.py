"""What was written comes back, even where it looks like a number, a comment or a quoted cell."""

import pytest


def column(cells, name="v"):
    return f"i,{name}\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    "cells",
    [
        ["+4930123", "+4420794"],
        ["+49 301 234", "+44 207 946"],
        ["1.1", "1.10"],
        ["3.9", "3.10", "3.11"],
        ["1e5", "12E3", "417"],
        ["003.1", "250.0"],
        ["-007", "12"],
        ["(030)", "(040)"],
        ["192.168.100.200", "192.168.100.201"],
        ["0.12345678901234567890123", "1.5"],
        [str(2**53 + 1), "1.5"],
        ["1.5e400", "1.5"],
        ["1e-400", "1.5"],
    ],
)
def test_codes_and_long_numbers_stay_text(read, cells, capsys):
    assert read(column(cells))["v"] == cells
    assert "'v' kept as text" in capsys.readouterr().out


def test_a_name_can_show_that_a_column_holds_versions(read):
    assert read(column(["1.10", "2.20"], "version"))["version"] == ["1.10", "2.20"]
    assert read(column(["1.10", "2.20"], "conversion"))["conversion"] == [1.1, 2.2]


@pytest.mark.parametrize(
    "cells",
    [
        ["1.10", "2.50", "3"],
        ["2.5", "2.50"],
        ["+1200000", "-3400000"],
        ["1e-3", "1e5"],
        [f"{0.1:.18e}", f"{1 / 3:.25f}", "0.10000000000000000000", "0.00000000000000000000"],
    ],
)
def test_ordinary_numbers_stay_numbers(read, cells):
    assert read(column(cells))["v"] == list(map(float, cells))


@pytest.mark.parametrize(
    ("cells", "options", "expected", "said"),
    [
        (["+49", "+1"], {}, [49, 1], "+ removed from 'v'"),
        (["(5)", "6-"], {}, [-5, -6], "read as -5 in 'v'"),
        (["1e5", "2e3"], {"decimal": "."}, [100_000, 2000], "'v' read as numbers"),
        (["Li", "NA"], {}, ["Li", None], "'NA' read as missing in 'v', unless listed in text="),
        (["Li", "NA"], {"text": ["v"]}, ["Li", "NA"], "(commas; header)"),
        (["true", "None"], {}, [True, None], "'None' read as missing"),
        (["Zoe\u0308", "a\xa0b"], {}, ["Zoë", "a b"], "accents normalised in 'v'"),
        (["Zoe\u0308", "a\xa0b"], {"text": ["v"]}, ["Zoe\u0308", "a\xa0b"], "(commas; header)"),
        (["a\0b", "c"], {}, ["ab", "c"], "removed the invisible character"),
    ],
)
def test_each_change_is_reported(read, cells, options, expected, said, capsys):
    assert read(column(cells), **options)["v"] == expected
    assert said in capsys.readouterr().out


@pytest.mark.parametrize("delimiter", "\t,;| ")
@pytest.mark.parametrize("marks", [["said", '"', "no", '"'], ["a", '"', "b", '"Big"Jim', '5"']])
def test_stray_quotation_marks_are_values(read, delimiter, marks, capsys):
    rows = [("word", "mark", "n"), *((f"w{n}", mark, str(n)) for n, mark in enumerate(marks))]
    table = read("".join(delimiter.join(row) + "\n" for row in rows), delimiter=delimiter)
    assert (table["mark"], table["n"]) == (marks, list(range(len(marks))))
    assert "quotation marks kept" in capsys.readouterr().out


def test_marks_around_a_whole_value_can_be_kept(read, capsys):
    content = 'k\tv\n"Hi"\t1\nsay "bye"\t2\n'
    assert read(content)["k"] == ["Hi", 'say "bye"']
    assert "quotes=False" in capsys.readouterr().out
    assert read(content, quotes=False)["k"] == ['"Hi"', 'say "bye"']


def test_an_address_over_two_lines_is_one_value(read):
    table = read('name,address\nAnn,"1 Main St\nOslo, Norway"\nBo,Rome\n')
    assert table["address"] == ["1 Main St\nOslo, Norway", "Rome"]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("name", ["# 1 pick", "// x", "##ing", "% fat"])
def test_a_row_that_fits_is_not_a_comment(read, name, header, place):
    names = ["Ann", "Bo"]
    names.insert(place, name)
    content = "name,team\n" * header + "".join(f"{each},red\n" for each in names)
    assert next(iter(read(content, header=header).values())) == names


@pytest.mark.parametrize("comment", ["# checked, by hand", "# checked"])
def test_a_comment_among_words_is_still_a_comment(read, comment, capsys):
    assert read(f"name,team\nAnn,red\n{comment}\nBo,blue\n")["name"] == ["Ann", "Bo"]
    assert "skipped line 3" in capsys.readouterr().out


def test_rows_of_gaps_at_either_end_are_counted(read, capsys):
    assert read("a,b\n,\n1,2\n,\n") == {"a": [1], "b": [2]}
    assert "ignored 2 empty rows" in capsys.readouterr().out


def test_a_name_that_begins_like_a_comment(read, capsys):
    assert read("% fat,name\nlow,a\nhigh,b\n") == {"% fat": ["low", "high"], "name": ["a", "b"]}
    assert read("# k,v\na,1\nb,2\n") == {"k": ["a", "b"], "v": [1, 2]}
    assert "comment mark removed" in capsys.readouterr().out
