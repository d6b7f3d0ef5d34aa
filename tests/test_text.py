"""Bytes become the text that was saved, and a reading that may be wrong says so."""

import subprocess
import sys

import pytest

from course_lib._text import LEGACY, decode, printable

UNICODE = [
    *("utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("body", ["k,v\nZoe,1\n", "k,v\nZoë,1\n", "姓名,分\n张三,1\n李四,2\n"])
@pytest.mark.parametrize(
    "start",
    [
        *("", "BMI\n", "MZ\n", "ID3\n", "GIF89a\n", "\x1b[31m", "a\0b\n", "a\x1ab\n"),
        *("# coding: cp1252\n", "# coding: gbk\n", '<meta charset="cp1251">\n'),
    ],
)
def test_unicode_is_read_whatever_it_holds(start, body, encoding):
    reading = decode((start + body).encode(encoding))
    assert (reading.text, reading.is_unicode) == (start + body, True)


@pytest.mark.parametrize("end", ["é\n", "\x1a"])
def test_the_end_of_a_large_file_counts(end):
    text = "abc,123\n" * 100_000 + end
    reading = decode(text.encode())
    assert reading.text == text
    assert reading.is_unicode


@pytest.mark.parametrize(
    ("text", "encoding", "name"),
    [
        ("año,país,n\nAnn,a,1\nBob,b,2\n", "cp1252", "Windows-1252"),
        ("price (£),dose (µg)\n5,1\n7,2\n", "cp1252", "Windows-1252"),
        ("name,cost\nD’Arcy,€3\nSøren,£5\n", "cp1252", "Windows-1252"),
        ("şehir,sayı\nİstanbul,1\nMuğla,2\n", "cp1254", "Windows-1254"),
        ("姓名,成绩\n王喆,90\n李堃,85\n", "gbk", "GBK"),
        ("이름,점수\n김민준,90\n이서연,85\n", "cp949", "Windows-949"),
        ("名前,点数\n山本さくら,90\n佐藤,85\n", "cp932", "Shift-JIS"),
        ("# вычитаем максимум\nx = x - x.max()\n", "cp1251", "Windows-1251"),
        ("όνομα,πόλη\nΜαρία,Αθήνα\nΝίκος,Πάτρα\n", "cp1253", "Windows-1253"),
        ("الاسم,المدينة\nمحمد,القاهرة\n", "cp1256", "Windows-1256"),
    ],
)
def test_a_short_legacy_file_is_read_and_named(text, encoding, name):
    data = text.encode(encoding)
    reading = decode(data)
    assert (reading.text, reading.name, reading.is_unicode) == (text, name, False)
    assert decode(data, reading.encoding) == reading


def test_the_caller_can_name_the_encoding_or_the_candidates():
    data = "Łódź, Gdańsk i Wrocław".encode("cp1250")
    assert "cp1250" not in LEGACY
    assert decode(data, "windows-1250").text == "Łódź, Gdańsk i Wrocław"
    assert decode(data, legacy=["cp1250"]) == decode(data, "windows-1250")


@pytest.mark.parametrize(
    "data", ["姓名\n张三".encode()[:-1], "k,v\na,1\n".encode("utf-16")[:-1], bytes(range(256))]
)
def test_what_is_cut_short_or_binary_is_refused(data):
    with pytest.raises(UnicodeError):
        decode(data)


def test_a_stray_byte_in_utf8_never_passes_for_unicode():
    assert not decode("k,v\nZoë,1\n".encode() + b"Jos\xe9,2\n").is_unicode


def test_the_detector_loads_only_when_it_is_needed():
    code = (
        "import sys; from course_lib._text import decode; "
        "decode(b'a', 'utf-8'); sys.exit('chardet' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_control_characters_are_not_shown():
    assert printable("a\x1b[2J\tb\n") == "a\ufffd[2J\tb\n"
