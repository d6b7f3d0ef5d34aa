"""Answers leave the site as a file, and come back."""

import nbformat
from playwright.sync_api import expect

from course_lib import exercises, solution

RIGHT = f"# naïve, 你好\n{solution('softmax').source}\n\n"
UNFINISHED = "def minmax_scale(x,\n  # to do"


def test_downloaded_answers_come_back_whole_in_another_browser(new_reader, tmp_path):
    first, second = new_reader(), new_reader(390)
    first.exercise("softmax").text.fill(RIGHT)
    first.exercise("minmax_scale").text.fill(UNFINISHED)
    file = first.download("Download my answers", tmp_path)
    nbformat.validate(nbformat.read(file, 4))

    second.open("index")
    progress = second.load(file)
    expect(progress).to_contain_text("Loaded 2 answers, of which 1 passed.")
    expect(progress).to_contain_text("You have passed 1 of")
    expect(second.exercise("softmax").text).to_have_value(RIGHT)
    expect(second.exercise("minmax_scale").text).to_have_value(UNFINISHED)


def test_loading_replaces_an_answer_only_when_told_to(reader, tmp_path, notebook):
    file = tmp_path / "chapter.ipynb"
    stub = exercises.find("attention").stub
    file.write_text(notebook(RIGHT, stub, solution("causal_mask").source), encoding="utf-8")
    for name in ("softmax", "attention"):
        reader.exercise(name).text.fill("# mine")

    reader.load(file).get_by_role("button", name="Keep the ones here").click()
    expect(reader.exercise("causal_mask").status).to_contain_text("Passed")
    expect(reader.exercise("softmax").text).to_have_value("# mine")
    reader.load(file).get_by_role("button", name="Use the file's").click()
    expect(reader.exercise("softmax").status).to_contain_text("Passed")
    expect(reader.exercise("attention").text).to_have_value("# mine")


def test_a_file_without_answers_is_refused_with_a_reason(reader, tmp_path):
    reader.open("index")
    reader.page.get_by_role("button", name="Download my answers").click()
    expect(reader.page.locator("[data-progress]")).to_contain_text("nothing to download")
    for name, content, reason in [
        ("<b>cut.ipynb", '{"cells": [', "<b>cut.ipynb was not loaded: it is damaged or cut short"),
        ("empty.ipynb", "", "it is empty"),
        ("photo.png", "\0", "neither a notebook nor Python"),
        ("other.py", "x = 1", "holds no answers"),
    ]:
        (tmp_path / name).write_text(content)
        expect(reader.load(tmp_path / name)).to_contain_text(reason)


def test_utf_16_loads_whole_and_the_loss_of_other_characters_is_announced(reader, tmp_path):
    def load(name, encoding):
        code = solution(name).source + "  # 你好"
        (tmp_path / "mine.py").write_text(code, encoding=encoding)
        reader.exercise(name).text.wait_for()
        progress = reader.load(tmp_path / "mine.py")
        expect(progress).to_contain_text("Loaded 1 answer, of which 1 passed.")
        return progress.inner_text(), reader.exercise(name).text.input_value() == code

    said, is_whole = load("softmax", "utf-16")
    assert is_whole and "UTF-8" not in said
    said, is_whole = load("rope", "gbk")
    assert not is_whole and "save the file as UTF-8" in said
