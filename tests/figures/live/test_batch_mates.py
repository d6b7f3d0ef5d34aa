import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from course_lib import figures

RNG = np.random.default_rng(1)
POOLS = {"mixed": RNG.normal(100, 30, 500), "alike": RNG.normal(55, 10, 500)}
VALUE = 70.0
FIGURE = figures.live("batch_mates", VALUE, POOLS, 100.0, 400.0)


def assert_agrees_with_scikit_learn(shown, pool, size, number):
    mates = FIGURE.data["pools"][list(POOLS).index(pool)]["mates"][:, : size - 1]
    assert np.isin(mates, POOLS[pool]).all()
    outputs = StandardScaler().fit_transform(np.insert(mates, 0, VALUE, axis=1).T)[0]
    assert shown.number("Output in training") == pytest.approx(outputs[number - 1], abs=0.006)
    assert shown.number("Deviation between batches") == pytest.approx(outputs.std(), abs=0.006)
    assert shown.number("Output in inference") == -1.5


def test_the_keyboard_moves_training_but_not_inference(show):
    shown = show(FIGURE)
    assert_agrees_with_scikit_learn(shown, "mixed", 8, 1)
    shown.control("Batch number").press("ArrowRight")
    assert_agrees_with_scikit_learn(shown, "mixed", 8, 2)
    shown.control("Batch size").press("End")
    assert_agrees_with_scikit_learn(shown, "mixed", 256, 2)
    shown.control("mixed").press("ArrowRight")
    assert_agrees_with_scikit_learn(shown, "alike", 256, 2)
    shown.control("Batch size").press("Home")
    assert shown.number("Output in training") == 0
    shown.control("Batch size").press("ArrowRight")
    assert abs(shown.number("Output in training")) == 1


def test_the_mouse_and_a_finger_choose_a_batch(show):
    shown = show(FIGURE)
    drawing = shown.page.get_by_role("img", name="in every batch")
    drawing.click(position={"x": drawing.bounding_box()["width"] - 2, "y": 90})
    assert_agrees_with_scikit_learn(shown, "mixed", 8, 30)
    drawing.tap(position={"x": 2, "y": 90})
    assert_agrees_with_scikit_learn(shown, "mixed", 8, 1)


def test_each_ruler_reads_the_output_where_the_example_crosses_it(show):
    shown = show(FIGURE)
    drawing = shown.page.get_by_role("img").first

    def middle(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2

    example = middle(drawing.locator("path[stroke='#e69f00']").last)
    for i, mode in enumerate(["training", "inference"]):
        zero, one = (middle(drawing.get_by_text(mark, exact=True).nth(i)) for mark in "01")
        reading = (example - zero) / (one - zero)
        assert reading == pytest.approx(shown.number(f"Output in {mode}"), abs=0.05)
