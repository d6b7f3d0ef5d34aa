import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import exercises
from course_lib.grading.judge import verdict
from course_lib.grading.observe import observe, task_of
from course_lib.sandbox import wire

EXERCISE = exercises.find("standardize")
TASK = task_of(EXERCISE)
SEEN = observe(lambda train, test: (train / (1 + train.std(0)), test), TASK, {})
DATA = wire.encode(wire.Reply(SEEN, None))


def test_an_observation_gets_the_same_feedback_after_the_trip():
    seen = wire.decode(DATA, TASK).seen
    assert verdict(EXERCISE, seen).feedback == verdict(EXERCISE, SEEN).feedback


@given(st.integers(0, len(DATA) - 1))
def test_a_reply_that_is_cut_short_is_refused(length):
    assert wire.decode(DATA[:length], TASK) is None


HEADER, _, CONTENTS = DATA.partition(b"\n")
# Where each thing is in the header: [[outcomes, delegated_to, helpers, borrowed], failed, stopped].
FIRST = (0, 0, 0)
DTYPE, SHAPE = (*FIRST, 0, 0, 0), (*FIRST, 0, 0, 1)


def altered(place, value):
    header = inner = json.loads(HEADER)
    for step in place[:-1]:
        inner = inner[step]
    inner[place[-1]] = value
    return json.dumps(header).encode() + b"\n" + CONTENTS


@pytest.mark.parametrize(
    ("place", "value"),
    [
        (DTYPE, "object"),
        (DTYPE, "complex64"),
        (SHAPE, [-1]),
        (SHAPE, [10**30]),
        (SHAPE, [1]),  # the other arrays would be read from the wrong bytes
        (SHAPE, "4"),
        ((*FIRST, 1), None),
        ((*FIRST, 2), ["only a kind"]),
        ((0, 0), []),
        ((0, 1), 7),
        ((0, 2), [["a list"]]),
        ((1,), "no error"),
        ((2,), "a reason of its own"),
    ],
)
def test_a_reply_with_an_impossible_part_is_refused(place, value):
    assert wire.decode(altered(DTYPE, "float64"), TASK) is not None
    assert wire.decode(altered(place, value), TASK) is None


@settings(max_examples=500)
@given(st.integers(0, len(HEADER) - 1), st.sampled_from(list(b'0129-[]{},"n')))
def test_a_damaged_reply_is_refused_or_keeps_every_number(at, byte):
    reply = wire.decode(DATA[:at] + bytes([byte]) + DATA[at + 1 :], TASK)
    if reply is not None:
        for got, sent in zip(reply[0].outcomes, SEEN.outcomes, strict=True):
            assert [a.tolist() for a in got.arrays] == [a.tolist() for a in sent.arrays]


def test_control_characters_do_not_reach_the_terminal():
    seen = observe(lambda train, test: print("\x1b[2J"), TASK, {})
    assert (
        "\x1b" not in wire.decode(wire.encode(wire.Reply(seen, None)), TASK)[0].outcomes[0].printed
    )
