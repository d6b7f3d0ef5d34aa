"""Generated tables, saved in generated styles, come back as they were."""

import contextlib
import csv
import io
import re

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from course_lib.data import TableError

quick = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
labels = st.sampled_from(
    ["red", "Zoë", "a, b", "x;y", 'say "hi"', "two\nlines", "#tag", "São Tomé"]
)
rows = st.lists(
    st.tuples(labels, st.integers(-(10**12), 10**12), st.integers(-(10**9), 10**9)),
    min_size=2,
    max_size=8,
)


@quick
@given(
    rows=rows,
    delimiter=st.sampled_from(",;\t| "),
    marks=st.sampled_from([",.", ".,", "\xa0,", "'."]),
    grouped=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "# exported, by hand\n", "Survey results\n\n"]),
    header=st.booleans(),
)
def test_round_trip(read, rows, delimiter, marks, grouped, encoding, ending, title, header):
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if delimiter == " " else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=quoting)
    names = ["label", "count", "price"] if header else ["column_1", "column_2", "column_3"]
    if header:
        writer.writerow(names)
    for label, number, cents in rows:
        price = format(cents / 100, ",.2f" if grouped else ".2f")
        writer.writerow([label, number, price.translate(str.maketrans(",.", marks))])
    content = (title + file.getvalue()).replace("\n", ending).encode(encoding)

    columns = zip(*((label, number, cents / 100) for label, number, cents in rows))
    assert read(content) == dict(zip(names, map(list, columns)))


@quick
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=8))
def test_floats_are_exact(read, values):
    assert read("v\n" + "\n".join(map(repr, values))) == {"v": values}


@quick
@given(st.text('01a,,;. \t\n\n\n"#-', max_size=40))
def test_anything_gives_a_table_or_a_table_error(read, content):
    with contextlib.suppress(TableError):
        assert all(read(content).values())


awkward = st.sampled_from(
    [
        *(
            "# 1 pick",
            "#",
            "// x",
            "##ing",
            "Note: y",
            "Notes",
            "* z",
            "None",
            "a, b",
            "x;y",
            "t\tu",
        ),
        *('"', '"Big" Jim', '"all"', '5" nail', "two\nlines", "a,1\nb", "Zoë", "a|b"),
    ]
)


def settled(read, content):
    """Read a file, answering each doubt with the argument that keeps what was written."""
    answers, options = {"header": True, "quotes": True, "skip": []}, {}
    while True:
        try:
            return read(content, **options)
        except TableError as error:
            named = {key: v for key, v in answers.items() if re.search(rf"\b{key}=", str(error))}
            assert named.keys() - options.keys(), error
            options |= named


@quick
@given(
    rows=st.lists(st.tuples(awkward, st.integers(-99, 99), awkward), min_size=1, max_size=6),
    columns=st.sampled_from([["k", "n"], ["n", "k"], ["k", "w"], ["k", "n", "w"]]),
    writer=st.sampled_from([",", ";", "\t", "workbook"]),
)
def test_what_pandas_writes_comes_back_whole(read, rows, columns, writer):
    table = pd.DataFrame([*rows, ("plain", 1, "word")][::-1], columns=["k", "n", "w"])[columns]
    file = io.BytesIO()
    if writer == "workbook":
        table.to_excel(file, index=False)
    else:
        table.to_csv(file, index=False, sep=writer)
    assert settled(read, file.getvalue()) == table.to_dict("list")


@quick
@given(st.lists(st.integers(-(10**25), 10**25) | st.none(), min_size=1, max_size=5))
def test_no_integer_is_rounded(read, values):
    content = "k,v\nx,1\n" + "".join(f"x,{'' if v is None else v}\n" for v in values)
    assert [None if v is None else int(v) for v in read(content)["v"]] == [1, *values]
