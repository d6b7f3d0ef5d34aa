import numpy as np
import pytest
from scipy.special import softmax

from course_lib import figures

TOKENS = ["So", " Qu", "ibble", " met", " Qu", "ibble", "\n"]
SCORES = np.random.default_rng(0).normal(0, 2, (6, 12, 7, 7))
WEIGHTS = softmax(np.where(np.tri(7, dtype=bool), SCORES, -np.inf), axis=-1)
HABITS = {
    "the previous token": np.diagonal(WEIGHTS, -1, 2, 3).mean(axis=-1),
    "an earlier copy of the token": (WEIGHTS[..., 4, 1] + WEIGHTS[..., 5, 2]) / 2,
    "the token after that copy": (WEIGHTS[..., 4, 2] + WEIGHTS[..., 5, 3]) / 2,
    "the first token": WEIGHTS[..., 1:, 0].mean(axis=-1),
}


@pytest.fixture
def shown(show):
    return show(figures.live("gpt2_heads", TOKENS, WEIGHTS))


def assert_shows(shown, block, head, query, habit="the previous token"):
    scores, row = HABITS[habit], WEIGHTS[block, head, query]
    best = [scores.max(), *np.unravel_index(scores.argmax(), scores.shape)]
    assert shown.number("This head's score") == pytest.approx(scores[block, head], abs=0.006)
    assert shown.numbers("Highest score") == pytest.approx(best, abs=0.006)
    looked = shown.numbers("The query looks most at")
    assert looked == pytest.approx([row.argmax(), row.max()], abs=0.006)


def test_it_opens_on_the_best_previous_token_head(shown):
    assert_shows(shown, *divmod(HABITS["the previous token"].argmax(), 12), 6)


def test_the_keyboard_chooses_the_head_the_query_and_the_habit(shown):
    shown.control("Block").press("End")
    shown.control("Head").press("Home")
    shown.control("Query").press("ArrowLeft")
    for habit in HABITS:
        assert_shows(shown, 5, 0, 5, habit)
        shown.control(habit).press("ArrowRight")


def test_the_mouse_and_a_finger_choose_a_head_and_a_query(shown):
    shown.page.mouse.click(*shown.spot(0, 0.98, 0.25))
    shown.page.mouse.click(*shown.spot(1, 0.5, 0.01))
    assert_shows(shown, 0, 11, 0)
    shown.page.touchscreen.tap(*shown.spot(0, 0.12, 0.95))
    shown.page.touchscreen.tap(*shown.spot(1, 0.5, 0.97))
    assert_shows(shown, 5, 0, 6)


def test_a_sentence_with_no_repeats_offers_no_search_for_copies(show):
    shown = show(figures.live("gpt2_heads", TOKENS[:4], WEIGHTS[..., :4, :4]))
    assert shown.page.get_by_role("radio").count() == 2


def test_weights_for_other_tokens_are_refused():
    with pytest.raises(ValueError, match="not 4 tokens and shape"):
        figures.live("gpt2_heads", TOKENS[:4], WEIGHTS)
