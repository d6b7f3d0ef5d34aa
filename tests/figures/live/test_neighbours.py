import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from course_lib import blocks, figures

WORDS = [f"w{i}" for i in range(200)]
rng = np.random.default_rng(0)
TABLE = rng.normal(size=(200, 12)) * np.linspace(2, 1, 12) * rng.uniform(0.1, 10, (200, 1))
ROUNDING = 0.03


@pytest.fixture
def shown(show):
    return show(figures.live("neighbours", WORDS, TABLE, "w0", "w1"))


def listed(shown):
    texts = shown.page.get_by_role("img").first.locator("text").all_text_contents()
    return dict(zip(texts[2::2], map(float, texts[3::2]), strict=True))


def assert_shows(shown, word, other, d):
    cosines = cosine_similarity(TABLE[:, :d])[word]
    assert np.allclose(cosines, blocks.cosine_similarity(TABLE[:, :d], TABLE[:, :d])[word])
    rest = np.delete(cosines, word)
    found = listed(shown)
    assert WORDS[word] not in found and shown.text("Nearest word") == next(iter(found))
    theirs = cosines[[WORDS.index(name) for name in found]]
    assert list(found.values()) == pytest.approx(theirs, abs=ROUNDING)
    assert theirs == pytest.approx(np.sort(rest)[::-1][:8], abs=ROUNDING)
    assert shown.number("Cosine of your two words") == pytest.approx(cosines[other], abs=ROUNDING)
    close = shown.number("Words with a cosine over 0.9")
    assert (rest > 0.9 + ROUNDING).sum() <= close <= (rest > 0.9 - ROUNDING).sum()


def test_the_keyboard_chooses_the_words_and_the_width(shown):
    assert_shows(shown, 0, 1, d=12)
    shown.control("Word").fill(" W17 ")
    shown.control("Compare with").fill("w5")
    assert_shows(shown, 17, 5, d=12)
    shown.control("Columns kept").press("Home")
    shown.control("Columns kept").press("ArrowRight")
    assert_shows(shown, 17, 5, d=3)


def test_a_click_or_a_tap_goes_to_that_neighbour_and_no_further(shown):
    for press in (shown.page.mouse.click, shown.page.touchscreen.tap):
        last = list(listed(shown))[-1]
        press(*shown.spot(0, 0.3, 0.94))
        assert shown.control("Word").input_value() == last
        assert_shows(shown, WORDS.index(last), 1, d=12)


def test_an_unknown_word_is_called_unknown(shown):
    shown.control("Compare with").fill("wug")
    assert shown.text("Cosine of your two words") == "unknown word" and len(listed(shown)) == 8
    shown.control("Word").fill("constructor")
    shown.page.mouse.click(*shown.spot(0, 0.3, 0.5))
    assert shown.text("Nearest word") == "unknown word"


def test_a_row_of_zeros_is_like_nothing(show):
    shown = show(figures.live("neighbours", ["none", "one"], [[0, 0], [1, 0]], "one", "none"))
    assert shown.number("Cosine of your two words") == 0


def test_three_thousand_words_fit_in_a_page():
    words = [f"word{i}" for i in range(3050)]
    figure = figures.live("neighbours", words, rng.normal(size=(3050, 100)), "word0", "word1")
    assert len(figure._repr_html_().encode()) < 400_000


def test_it_says_what_is_wrong_with_its_arguments():
    with pytest.raises(ValueError, match="a row for each of the 200 words"):
        figures.live("neighbours", WORDS, TABLE[:5], "w0", "w1")
    with pytest.raises(ValueError, match="'wug' is not one of the words"):
        figures.live("neighbours", WORDS, TABLE, "w0", "wug")
