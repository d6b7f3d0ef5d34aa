"""`show_source` and a repair's stub give the whole body, however the signature is laid out."""

import pytest

from course_lib import show_source
from course_lib.grading import Exercise

BODY = "\n    y = x + 1\n    if y:\n        y += 1\n    return y"
LAYOUTS = {
    "plain": ("def f(x, k=2):", BODY),
    "a comment after the colon": ("def f(x, k=2):", "  # (n, d)" + BODY),
    "a space after the colon": ("def f(x, k=2):", " " + BODY),
    "comments among the arguments": ("def f(\n    x: int,  # see:\n    k=2,\n) -> int:", BODY),
    "colons in an annotation": ("def f(x: {1: ':)'}, k: list[1:] = 2) -> ':':", BODY),
    "decorators": ("@(lambda g: g)\n@(\n    lambda g: g  # def\n)\ndef f(x, k=2):", BODY),
    "one line": ("def f(x, k=2):", " return x + 2"),
    "a comment before the body": ("def f(x, k=2):", "\n    # first:" + BODY),
    "wide characters": ("def f(x: '猫🐈', k=2):", "  # 猫" + BODY),
}


@pytest.mark.parametrize("nested", [False, True], ids=["at the top", "nested"])
@pytest.mark.parametrize(("head", "body"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_whole_body_is_shown(define, head, body, nested):
    source = f"if True:\n{head}{body}".replace("\n", "\n    ") if nested else head + body
    function = define(source + "\n", "f")
    exercise = Exercise(reference=function, broken=function, title="", prompt="", cases=list)
    assert show_source(function).source == exercise.stub == f"def f(x, k=2):{body}"


def test_a_class_keeps_its_annotations_and_loses_its_decorators():
    source = show_source(Exercise).source
    assert source.startswith('class Exercise:\n    """') and "title: str" in source
