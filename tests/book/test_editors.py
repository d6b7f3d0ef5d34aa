"""An exercise's editor, used as a reader would use it."""

import json

import pytest
from playwright.sync_api import expect

from course_lib import check, exercises, solution
from course_lib.cli import main

RIGHT = solution("softmax").source
WRONG = "def softmax(x, axis=-1):\n    e = np.exp(x - x.max())\n    return e / e.sum()"
ENDLESS = "def softmax(x, axis=-1):\n    while True:\n        pass"
STUB = exercises.find("softmax").stub
MARKUP = "<img src=x onerror=alert(1)> $x$"


def test_from_a_mistake_to_a_grade(reader, define, tmp_path, capsys):
    requested = []
    reader.page.context.on("request", lambda request: requested.append(request.url))
    box = reader.exercise("softmax")
    expect(box.text).to_have_value(STUB)
    reader.page.wait_for_load_state("networkidle")
    assert not [url for url in requested if "/runtime/" in url]

    said = box.check(WRONG)
    assert check(define(WRONG, "softmax")).findings[0].replace("`", "") in said
    assert "Passed" not in said and "expected" in said
    assert [url for url in requested if "/runtime/" in url]
    assert "was stopped" in box.check(ENDLESS)
    assert "Passed" in box.check(RIGHT)
    wrong_mask = "def causal_mask(n):\n    return np.triu(np.ones((n, n), bool))"
    assert "Passed" not in reader.exercise("causal_mask").check(wrong_mask)
    assert "Passed" in reader.exercise("attention").check(solution("attention").source)

    reader.page.reload()
    expect(box.text).to_have_value(RIGHT)
    expect(box.status).to_contain_text("Passed")
    reader.open("index")
    total = len(exercises.by_name())
    expect(reader.page.locator("[data-progress]")).to_contain_text(f"passed 2 of {total}")

    answers = reader.download("Download my answers", tmp_path)
    for command in (
        ["grade", str(answers)],
        ["grade-class", str(tmp_path), "--out", f"{tmp_path}-out"],
    ):
        assert main([*command, "--json"]) == 0
        [graded] = json.loads(capsys.readouterr().out)["submissions"]
        tried = {e["name"]: e["status"] for e in graded["exercises"] if e["status"] != "missing"}
        assert tried == {"softmax": "passed", "attention": "passed", "causal_mask": "failed"}
        assert (graded["score"], graded["max_score"]) == (2, total)


def test_what_code_prints_or_raises_is_shown_as_text(reader):
    box = reader.exercise("softmax")
    assert MARKUP in box.check(f"{RIGHT}\nprint({MARKUP!r})")
    assert MARKUP in box.check(f"def softmax(x, axis=-1):\n    raise ValueError({MARKUP!r})")
    assert MARKUP in box.check(RIGHT.replace("    return", f"    print({MARKUP!r})\n    return"))
    assert box.whole.locator("img, mjx-container").count() == 0
    assert "not valid Python" in box.check("def softmax(x)\n    return x")
    assert "input()" in box.check("def softmax(x, axis=-1):\n    return input()")
    assert "only NumPy" in box.check("import scipy\ndef softmax(x, axis=-1):\n    return scipy.pi")


def test_the_page_outlives_whatever_the_code_does(reader):
    box = reader.exercise("softmax")
    box.text.fill(ENDLESS)
    box.press("Check")
    expect(box.status).to_have_text("Checking…")
    box.press("Stop")
    expect(box.status).to_have_text("Stopped.")
    for body in ("return softmax(x)", "import os; os._exit(1)", "return np.ones(2**30)"):
        said = box.check(f"def softmax(x, axis=-1):\n    {body}")
        assert said.startswith("Your") and "Passed" not in said
    assert "Passed" in box.check(RIGHT)


def test_a_pass_lapses_when_code_that_it_rests_on_changes(reader):
    softmax, attention = reader.exercise("softmax"), reader.exercise("attention")
    built_on_it = solution("attention").source
    assert "softmax(" in built_on_it
    assert "The trouble is in your softmax" in attention.check(built_on_it)
    softmax.text.fill(RIGHT)
    assert "Passed" in attention.check(built_on_it)
    softmax.text.fill(WRONG)
    expect(attention.status).to_have_text("Your code has changed since the last check.")
    expect(reader.page.locator("[data-progress]")).to_contain_text("passed 0 of")


def test_reset_can_be_undone(reader):
    box = reader.exercise("softmax")
    box.text.fill(WRONG)
    box.press("Reset")
    box.press("Reset")
    expect(box.text).to_have_value(STUB)
    box.press("Undo")
    reader.page.reload()
    expect(box.text).to_have_value(WRONG)


def test_the_keyboard_alone_is_enough(reader):
    box, keys = reader.exercise("softmax"), reader.page.keyboard
    check_button = box.whole.get_by_role("button", name="Check")
    box.text.focus()
    keys.press("Tab")
    expect(check_button).to_be_focused()
    keys.press("Shift+Tab")
    keys.press("Control+a")
    keys.type("def softmax(x, axis=-1):  # a colon:\nif True:\ne = np.exp(x - x.max(axis, ")
    keys.type("keepdims=True))\n")
    keys.press("Backspace")
    keys.type("return e / e.sum(axis, keepdims=True)\n")
    written = box.text.input_value()
    assert [len(line) - len(line.lstrip()) for line in written.split("\n")] == [0, 4, 8, 4, 0]

    keys.press("Control+a")
    keys.press("Tab")
    assert box.text.input_value().splitlines() == [f"    {line}" for line in written.splitlines()]
    keys.press("Shift+Tab")
    assert box.text.input_value() == written
    keys.press("Control+z")
    assert box.text.input_value().startswith("    def")
    keys.press("Control+Shift+z")
    keys.press("ArrowRight")  # which the theme would take as "next page"
    keys.press("Control+Enter")
    expect(box.status).to_contain_text("Passed")
    keys.press("Escape")
    keys.press("Tab")
    expect(check_button).to_be_focused()


def test_two_tabs_keep_each_others_work(reader):
    reader.exercise("softmax").text.fill(WRONG)
    other = reader.page.context.new_page()
    other.goto(reader.page.url)
    other.locator("[data-exercise=causal_mask] textarea").fill("# from the other tab")
    expect(reader.exercise("causal_mask").text).to_have_value("# from the other tab")
    reader.page.reload()
    expect(reader.exercise("softmax").text).to_have_value(WRONG)


def test_what_version_1_stored_still_opens_and_damage_does_no_harm(reader):
    verdict = {"status": "passed", "findings": ["Passed."], "codes": {"softmax": RIGHT}}
    stored = {"softmax": json.dumps({"code": RIGHT, "verdict": verdict}), "attention": "{not json"}
    reader.open("index")
    for name, entry in stored.items():
        key = f"features-to-transformers:v1:{name}"
        reader.page.evaluate("([key, entry]) => localStorage.setItem(key, entry)", [key, entry])
    expect(reader.exercise("softmax").text).to_have_value(RIGHT)
    expect(reader.exercise("softmax").status).to_have_text("Passed.")
    expect(reader.exercise("attention").text).to_have_value(exercises.find("attention").stub)


def test_a_browser_that_keeps_nothing_says_so_and_still_checks(reader):
    reader.page.add_init_script(
        """const keep = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
          if (key.startsWith("features")) throw new DOMException("full", "QuotaExceededError");
          keep.call(this, key, value);
        };"""
    )
    box = reader.exercise("softmax")
    assert "Passed" in box.check(RIGHT)
    expect(box.whole.get_by_role("alert")).to_contain_text("not keeping your work")


@pytest.mark.parametrize("file", ["worker.js", "numpy.zip", "pyodide.asm.wasm"])
def test_a_dropped_connection_is_reported_and_can_be_tried_again(reader, file):
    box = reader.exercise("softmax")
    reader.page.context.route(f"**/{file}", lambda route: route.abort())
    assert "could not be loaded" in box.check(RIGHT)
    reader.page.context.unroute(f"**/{file}")
    assert "Passed" in box.check(RIGHT)


def test_opened_as_a_file_a_page_says_how_to_get_the_editors(new_reader, site):
    page = new_reader().page
    page.goto((site / "chapters/04_attention.html").as_uri())
    box = page.locator("[data-exercise=softmax]")
    expect(box).to_contain_text("def softmax(x, axis=-1):")
    expect(box).to_contain_text("course serve")
    assert box.get_by_role("button", name="Check").count() == 0
