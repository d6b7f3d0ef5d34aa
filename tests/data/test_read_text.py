"""Files as people save them give the right values, and the printed line says what was done."""

from pathlib import Path

import pandas as pd
import pytest

from course_lib.data import read_table

TABLES = Path(__file__).parent / "tables"
CLEAN = pd.read_csv(TABLES / "clean.csv")
UNNAMED = ["column_1", "column_2", "column_3", "column_4"]


@pytest.mark.parametrize(
    ("name", "columns", "said"),
    [
        ("clean.csv", CLEAN.columns, "commas; header"),
        ("padded_commas.txt", CLEAN.columns, "commas; header"),
        ("tabs_no_header.txt", UNNAMED, "tabs; no header"),
        (
            "chinese_comment_gbk.txt",
            ["里程", "游戏时间", "冰淇淋", "类别"],
            "GBK; commas; header; skipped line 1",
        ),
    ],
)
def test_saved_forms_match_the_clean_file(name, columns, said, capsys):
    pd.testing.assert_frame_equal(read_table(TABLES / name), CLEAN.set_axis(columns, axis=1))
    summary, *advice = capsys.readouterr().out.splitlines()
    assert summary == f"{name}: 12 rows, 4 columns ({said})"
    assert len(advice) == ("GBK" in said)


def test_a_text_label_does_not_make_the_first_row_a_header():
    labels = CLEAN["label"].map({1: "dislike", 2: "like", 3: "love"})
    expected = CLEAN.assign(label=labels).set_axis(UNNAMED, axis=1)
    pd.testing.assert_frame_equal(read_table(TABLES / "tabs_no_header_text_labels.txt"), expected)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("k,v\ra,1.5\rb,-2000", "commas"),
        ("k,v,\na,1.5,\nb,-2000,\n,,\n", "commas"),
        ("k,v\na,1.5,\nb,-2000,\n", "commas"),
        ("sep=;\nk;v\na;1,5\nb;-2.000\n", "decimal commas; thousands separators"),
        ("k;v\na;1,5\nb;−2\xa0000\n", "thousands separators"),
        ('k,v\na,1.5\nb,"(2,000)"\n', "thousands separators"),
        ("k,v\na,$1.50\nb,-$2000\n", "$ removed from 'v'"),
        ("  k      v\n  a    1.5\n  b  -2000\n", "spaces"),
        ("k\t\tv\na\t1.5\nb\t\t-2000\n", "spaces"),
        ("# k v\na 1.5\nb -2000\n", "header"),
        ("| k | v |\n|---|---|\n| a | 1.5 |\n| b | -2000 |\n", "bars"),
        ("Results, final, v2\n\nk,v\na,1.5\nb,-2000\n", "skipped line 1"),
        ("Results,\nk,v\na,1.5\nb,-2000\n", "skipped line 1"),
        ("By,Bob\nOn,2024-01-01\n\nk,v\na,1.5\nb,-2000\n", "skipped lines 1-2"),
        ("k,v\na,1.5\n# checked\nb,-2000\n", "skipped line 3"),
        ("k,v\na,1.5\n\n,\nb,-2000\n", "ignored 2 empty rows"),
        ("k,v\na,1.5\nb,-2000\n\nSource: us, 2020\n", "skipped line 5"),
        ("k,v\na,1.5\nb,-2000\nTotal,-1998.5\n", "skipped totals on line 4"),
    ],
)
def test_layouts(read, content, said, capsys):
    assert read(content) == {"k": ["a", "b"], "v": [1.5, -2000]}
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('k,v\n"a, ""b""\nc",1\nd,2\n', {"k": ['a, "b"\nc', "d"], "v": [1, 2]}),
        ("k,v\n#f00,1\nred,2\n", {"k": ["#f00", "red"], "v": [1, 2]}),
        ("#f00,1\nred,2\n", {"column_1": ["#f00", "red"], "column_2": [1, 2]}),
        ("#,v\n1,a\n2,b\n", {"#": [1, 2], "v": ["a", "b"]}),
        ("a,\nb,1\nc,2\n", {"column_1": ["a", "b", "c"], "column_2": [None, 1, 2]}),
        ("v\n1,5\n2,5\n", {"v": [1.5, 2.5]}),
        ("a 1,5 2,5\n", {"column_1": ["a"], "column_2": [1.5], "column_3": [2.5]}),
        ("1\n2\n", {"column_1": [1, 2]}),
        ("name\nAnn Lee\nBo Ray\n", {"name": ["Ann Lee", "Bo Ray"]}),
        ("k,2019,2020\na,1,2\n", {"k": ["a"], "2019": [1], "2020": [2]}),
        ("a,a,,a_2\n1,2,3,4\n", {"a": [1], "a_3": [2], "column_3": [3], "a_2": [4]}),
        ("k,v\na,1;2;3\nb,4;5;6\n", {"k": ["a", "b"], "v": ["1;2;3", "4;5;6"]}),
        ("k,v\na,TRUE\nb,false\nc,\n", {"k": ["a", "b", "c"], "v": [True, False, None]}),
    ],
)
def test_values_that_look_like_structure(read, content, expected):
    assert read(content) == expected


@pytest.mark.parametrize(
    ("cells", "expected", "said"),
    [
        ("007 12", ["007", "12"], "'v' kept as text (leading zeros)"),
        (f"{2**63} 1", [str(2**63), "1"], "too many digits"),
        (f"{2**53 + 1} NA", [str(2**53 + 1), None], "too many digits"),
        ("1 ? 3", [1, None, 3], "'?' read as missing"),
        ("FR NA", ["FR", "NA"], "'NA' kept as a code"),
        ("A B 3", ["A", "B", "3"], "words among numbers"),
        ("5% 7.5%", [5, 7.5], "% removed"),
    ],
)
def test_no_column_is_retyped_silently(read, cells, expected, said, capsys):
    content = "i,v\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells.split()))
    assert read(content)["v"] == expected
    assert said in capsys.readouterr().out


def test_a_numeric_gap_marker_matches_by_value(read):
    assert read("v\n1.5\n-999.0\n-999\n", missing=[-999]) == {"v": [1.5, None, None]}


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *(
            ("Größe 男", name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        *((word, "cp1252") for word in ("Größe", "São João", "preço €", "°C", "ação")),
        *((word, "gbk") for word in ("男", "身高", "北京市朝阳区")),
        ("Москва столица России и большой город", "cp1251"),
        ("東京都の人口とデータについて", "cp932"),
    ],
)
def test_encodings(read, word, encoding):
    assert read(f"k,v\n{word},1\nb,2\n".encode(encoding))["k"] == [word, "b"]


@pytest.mark.parametrize(
    ("word", "encoding", "name"),
    [
        ("Größe", "cp1252", "Windows-1252"),
        ("身高", "gbk", "GBK"),
        ("Москва", "cp1251", "Windows-1251"),
    ],
)
def test_a_reading_that_is_not_unicode_is_announced(read, word, encoding, name, capsys):
    read(f"k,v\n{word},1\nb,2\n".encode(encoding))
    summary, advice = capsys.readouterr().out.splitlines()
    assert f"({name};" in summary
    assert name in advice
    assert "encoding=" in advice


def test_an_encoding_that_is_not_detected_can_be_named(read):
    assert read("k,v\nŁódź,1\n".encode("cp1250"), encoding="cp1250")["k"] == ["Łódź"]
