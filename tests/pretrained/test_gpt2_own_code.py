"""The reader's functions inside a tiny random model."""

import numpy as np
import pytest

from course_lib import blocks, exercises, solution
from course_lib.pretrained import GPT2Error

PIECES = ("softmax", "attention", "layer_norm", "gelu")
IDS = [5, 80, 3, 200, 17]
WRONG_SOFTMAX = "def softmax(x, axis=-1):\n    return blocks.softmax(2 * x, axis)"


def test_right_answers_are_used_and_leave_the_output_as_it_was(tiny, notebook, tmp_path, capsys):
    lesson = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "mine.ipynb").write_text(notebook(lesson, *(solution(p).source for p in PIECES)))
    mine = tiny.using(tmp_path)
    said = capsys.readouterr().out
    assert "layer_norm  yours, from mine.ipynb, cell 4" in said and "agrees" in said
    assert (mine.yours, mine.departure, tiny.yours) == (PIECES, None, ())
    assert mine.logits(IDS).dtype == np.float32 and mine.weights is tiny.weights
    np.testing.assert_allclose(mine.logits(IDS), tiny.logits(IDS), atol=1e-4)
    assert mine.generate(IDS, 8, top_k=9, seed=0) == tiny.generate(IDS, 8, top_k=9, seed=0)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", PIECES)
def test_a_wrong_piece_changes_the_output_and_is_named_once(tiny, name, capsys):
    given = {piece: lambda *a, p=piece: exercises.find(p).reference(*a) for piece in PIECES}
    right = given[name]
    if name == "softmax":
        del given["attention"]
    mine = tiny.using(**given | {name: lambda *args: 0.9 * right(*args)})
    assert not np.allclose(mine.logits(IDS), tiny.logits(IDS), atol=0.01)
    said = capsys.readouterr().out
    assert mine.departure == name and said.count(f"check({name})") == 1 and "agrees" not in said


def test_attention_is_not_blamed_for_the_softmax_that_it_calls(tiny, notebook, tmp_path):
    (tmp_path / "a.ipynb").write_text(notebook(WRONG_SOFTMAX, solution("attention").source))
    assert tiny.using([tmp_path / "a.ipynb"]).departure == "softmax"


def test_a_fault_that_the_trial_misses_is_named_when_it_happens(tiny, capsys):
    mine = tiny.using(softmax=lambda x: blocks.softmax(x) * (np.nan if x.shape[-1] > 40 else 1))
    assert mine.departure is None
    with pytest.raises(GPT2Error, match="NaN"):
        mine.generate([1] * 50, 2, temperature=1)
    assert mine.departure == "softmax" and "in block 0, it gives NaN" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("call", "place"), [(0, "in block 0"), (3, "in block 1"), (4, "after the last block")]
)
def test_a_departure_is_placed(tiny, capsys, call, place):
    long_calls = []

    def norm(x, *rest):
        long_calls.extend([x] * (len(x) == 50))  # the trial sentence is shorter
        return blocks.layer_norm(x, *rest) + (len(long_calls) == call + 1)

    tiny.using(layer_norm=norm).logits([1] * 50)
    assert f"\n{place}, it is off by up to 1." in capsys.readouterr().out


@pytest.mark.parametrize("top_k", [None, 5])
def test_sampling_uses_the_readers_softmax(tiny, top_k):
    def certain(x):
        return blocks.softmax(x) if x.ndim > 1 else x == x.max()

    assert tiny.using(softmax=certain).generate(IDS, 9, temperature=5, top_k=top_k) == (
        tiny.generate(IDS, 9)
    )


def test_a_stub_falls_back_to_the_reference_and_says_so(tiny, define, notebook, tmp_path, capsys):
    stub = exercises.find("softmax").stub
    (tmp_path / "a.ipynb").write_text(notebook(stub, solution("attention").source))
    (tmp_path / "broken.ipynb").write_text("{")
    mine = tiny.using(str(tmp_path), gelu=define(exercises.find("gelu").stub, "gelu"))
    first, *rest = capsys.readouterr().out.splitlines()
    assert first.startswith("broken.ipynb is left out") and mine.yours == ()
    assert rest == [
        "softmax     the reference (your softmax is not written yet)",
        "attention   the reference (your softmax is not written yet)",
        "layer_norm  the reference (no layer_norm was found)",
        "gelu        the reference (your gelu is not written yet)",
    ]


def test_a_function_given_by_name_beats_the_notebooks(tiny, tmp_path):
    (tmp_path / "mine.py").write_text(WRONG_SOFTMAX)
    assert tiny.using(tmp_path, softmax=lambda x: blocks.softmax(x)).departure is None


def test_a_softmax_need_not_cope_with_infinity(tiny):
    def by_ratios(x, axis=-1):
        return 1 / np.exp(x[..., None, :] - x[..., None]).sum(axis=-1)

    assert tiny.using(softmax=by_ratios).departure is None


def test_working_in_place_and_in_float64_does_no_harm(tiny):
    def in_place(x, gamma, beta, eps):
        x -= x.mean(axis=-1, keepdims=True)
        gamma *= 2
        return blocks.layer_norm(x.astype(float), gamma / 2, beta, eps)

    logits = tiny.using(layer_norm=in_place).logits(IDS)
    assert logits.dtype == np.float32
    np.testing.assert_allclose(logits, tiny.logits(IDS), atol=1e-4)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"gelu": lambda x: 1 / 0}, r"raised ZeroDivisionError.*in block 0.*check\(gelu\)"),
        ({"gelu": lambda x: None}, "returned None"),
        ({"softmax": lambda x: x[0]}, "Your softmax returned shape"),
        ({"softmax": "softmax"}, "function itself"),
        ({"notebooks": blocks.softmax}, "must be a path"),
        ({"notebooks": "nowhere.ipynb"}, "does not exist"),
    ],
)
def test_what_cannot_run_is_explained(tiny, given, message):
    with pytest.raises(GPT2Error, match=message):
        tiny.using(**given)


@pytest.mark.parametrize(
    ("source", "message"),
    [("def gelu(x)\n    return x", "not valid Python"), ("@oops\ndef gelu(x): return x", "oops")],
)
def test_a_cell_that_cannot_run_is_placed(tiny, notebook, tmp_path, source, message):
    (tmp_path / "a.ipynb").write_text(notebook(source))
    with pytest.raises(GPT2Error, match=f"a.ipynb, cell 1.*{message}"):
        tiny.using(tmp_path)


def test_a_function_is_taken_as_it_was_checked_and_doubt_is_told(tiny, notebook, tmp_path, capsys):
    heated = "def softmax(x, axis=-1):\n    return blocks.softmax(x / t(), axis)"
    cells = ["from course_lib import check", "def t(): return 1", heated, "check(softmax)"]
    (tmp_path / "a.ipynb").write_text(notebook(*cells, "def t(): return 2"))
    assert tiny.using(tmp_path).departure is None
    assert "may depend" not in capsys.readouterr().out
    unseen = f'exec(\'open(r"{tmp_path / "ran"}", "w")\')'
    (tmp_path / "a.ipynb").write_text(notebook(unseen, *cells))
    tiny.using(tmp_path)
    assert "may depend on what a.ipynb, cell 1 does" in capsys.readouterr().out
    assert not (tmp_path / "ran").exists()
