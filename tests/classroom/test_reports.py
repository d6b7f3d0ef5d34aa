"""The class page, and the progress bar."""

import re
import sys
from collections import Counter

from course_lib.classroom.pages import Row, class_page
from course_lib.classroom.progress import progress


def test_the_class_page_counts_only_those_who_were_graded():
    rows = [Row(name, "", "", score, "", "") for name, score in (("a", 3), ("b", 0), ("c", None))]
    mistakes = Counter({("rope", "Rare."): 1, ("softmax", "Common."): 4})
    page = class_page("Week 4", rows, 3, Counter(softmax=1, rope=0), mistakes, [])
    assert "2 of 3 submissions were graded." in page and "The mean score is 1.5 of 3." in page
    assert re.findall(r"</a></td>\s*<td>(.*)</td>", page) == ["3", "0", "not graded"]
    bars = [(float(width), count) for width, count in re.findall(r':([\d.]+)%"></span>(\d)', page)]
    assert bars == [(65, "4"), (16.2, "1"), (32.5, "1"), (0, "0")]
    assert page.index("Common.") < page.index("Rare.")


def test_every_text_on_the_class_page_stays_text():
    text = "<i>{{ 6 * 7 }}"
    row = Row(text, "", "", None, 'a "b" #1.html', "", True, text, [text])
    page = class_page(text, [row], 1, Counter({text: 0}), Counter({(text, text): 1}), [text])
    assert "<i>" not in page and page.count("&lt;i&gt;{{ 6 * 7 }}") == 9
    assert 'href="feedback/a%20%22b%22%20%231.html"' in page


def drawn(capsys):
    with progress(iter("abc"), 3) as shown:
        assert list(shown) == ["a", "b", "c"]
    output = capsys.readouterr()
    assert output.out == ""
    return output.err


def test_progress_in_a_log_is_whole_lines(capsys):
    *lines, end = drawn(capsys).split("\n")
    assert all(re.fullmatch(r"Grading +\d+% \|[# \d]{30}\| \d/3 \[.*\]", line) for line in lines)
    assert "0/3" in lines[0] and "3/3" in lines[-1] and end == ""


def test_progress_on_a_terminal_is_redrawn_in_place(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    text = drawn(capsys)
    assert text.count("\n") == 1 and "3/3" in text.rpartition("\r")[2]
