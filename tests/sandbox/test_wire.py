from hypothesis import given
from hypothesis import strategies as st

from course_lib import exercises
from course_lib.grading.judge import verdict
from course_lib.grading.observe import observe, task_of
from course_lib.sandbox import wire

EXERCISE = exercises.find("standardize")
TASK = task_of(EXERCISE)
SEEN = observe(lambda train, test: (train / train.std(0), test), TASK, {})
DATA = wire.encode(SEEN, None)


def test_an_observation_gets_the_same_feedback_after_the_trip():
    seen, _ = wire.decode(DATA, TASK)
    assert verdict(EXERCISE, seen).feedback == verdict(EXERCISE, SEEN).feedback


@given(st.integers(0, len(DATA) - 1))
def test_a_reply_that_is_cut_short_is_refused(length):
    assert wire.decode(DATA[:length], TASK) is None


@given(st.integers(0, DATA.index(b"\n")), st.sampled_from(list(b'0-9[]{},"n')))
def test_a_damaged_reply_is_refused_or_fails(at, byte):
    reply = wire.decode(DATA[:at] + bytes([byte]) + DATA[at + 1 :], TASK)
    assert reply is None or not verdict(EXERCISE, reply[0]).passed


def test_control_characters_do_not_reach_the_terminal():
    seen = observe(lambda train, test: print("\x1b[2J"), TASK, {})
    assert "\x1b" not in wire.decode(wire.encode(seen, None), TASK)[0].outcomes[0].printed
