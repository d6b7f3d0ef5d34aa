import numpy as np
import pytest
from scipy.special import softmax

from course_lib import figures

TOKENS = ["The", "cat", "sat", "on", "the", "mat", "."]
RNG = np.random.default_rng(0)
VECTORS = {str(d_k): tuple(RNG.normal(size=(2, 7, d_k))) for d_k in (4, 1024)}


def assert_agrees_with_scipy(shown, query, d_k=4, scaled=True, causal=False):
    q, k = VECTORS[str(d_k)]
    scores = q @ k.T / (d_k**0.5 if scaled else 1)
    visible = scores[query, : query + 1] if causal else scores[query]
    weights = softmax(visible)
    *others, top = np.sort(weights)
    assert shown.text("Largest weight") == f"{top:.2f} on “{TOKENS[weights.argmax()]}”"
    assert shown.number("Its slope") == pytest.approx(top * sum(others), rel=0.05, abs=0)
    assert shown.number("Deviation of all scores") == pytest.approx(scores.std(), abs=0.051)

    # After the four labels, each column holds a query, a key, a score and a weight.
    texts = shown.page.get_by_role("img").first.locator("text").all_text_contents()[4:]
    drawn = np.array([text.replace("−", "-").replace("∞", "inf") for text in texts]).reshape(7, 4)
    drawn_scores, drawn_weights = drawn[:, 2:].astype(float).T
    seen = len(visible)
    assert drawn_scores[:seen] == pytest.approx(visible, abs=0.051, rel=0.051)
    assert drawn_weights[:seen] == pytest.approx(weights, abs=0.0051)
    assert np.isneginf(drawn_scores[seen:]).all() and not drawn_weights[seen:].any()


def test_the_keyboard_works_every_control(show):
    shown = show(figures.live("attention", TOKENS, VECTORS))
    assert_agrees_with_scipy(shown, 3)
    shown.control("Token that looks").press("ArrowDown")
    assert_agrees_with_scipy(shown, 4)
    shown.control("Width").press("End")
    assert_agrees_with_scipy(shown, 4, 1024)
    shown.control("Scale the scores").press("Space")
    assert_agrees_with_scipy(shown, 4, 1024, scaled=False)
    shown.control("Causal mask").press("Space")
    assert_agrees_with_scipy(shown, 4, 1024, scaled=False, causal=True)
    shown.control("Scale the scores").press("Space")
    assert_agrees_with_scipy(shown, 4, 1024, causal=True)
    shown.control("Token that looks").press("Home")
    assert_agrees_with_scipy(shown, 0, 1024, causal=True)


def test_the_mouse_and_a_finger_choose_the_query(show):
    shown = show(figures.live("attention", TOKENS, VECTORS))
    shown.page.mouse.move(*shown.spot(0, 0.95, 0.06))
    assert_agrees_with_scipy(shown, 6)
    shown.page.mouse.move(*shown.spot(0, 0.2, 0.9))
    assert_agrees_with_scipy(shown, 6)
    shown.page.touchscreen.tap(*shown.spot(0, 0.33, 0.06))
    assert_agrees_with_scipy(shown, 1)
    shown.page.mouse.click(*shown.spot(1, 0.5, 0.81))
    assert_agrees_with_scipy(shown, 5)
    shown.page.touchscreen.tap(*shown.spot(1, 0.5, 0.45))
    assert_agrees_with_scipy(shown, 2)


def test_a_tie_names_no_winner(show):
    shown = show(figures.live("attention", TOKENS, {"2": (np.zeros((7, 2)), np.ones((7, 2)))}))
    assert shown.text("Largest weight") == "0.14 on 7 keys"


def test_each_token_needs_a_query_and_a_key():
    with pytest.raises(ValueError, match=r"must both have shape \(3, d_k\)"):
        figures.live("attention", TOKENS[:3], VECTORS)
