"""Chapter 9: what the temperature and top-k do to the next token's probabilities."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course_lib import blocks
from course_lib.figures._live._embed import LiveFigure

_TEMPERATURES = np.arange(1, 21) / 10
_CUTS = (1, 2, 3, 5, 10, 20, 40, 100, 1000)
_BARS = 8
#: A draw takes the token at which the running total of probability passes a number from 0 to 1.
#: Evenly spaced numbers give a fair picture, which changes only when the settings do.
_DRAWS = (np.arange(8) + 0.5) / 8


def figure(logits: Mapping[str, Any], vocabulary: Sequence[str]) -> LiveFigure:
    """`logits` maps each prompt to its row of scores, one for each token in `vocabulary`."""
    cuts = [*(k for k in _CUTS if k < len(vocabulary)), len(vocabulary)]
    prompts = []
    for text, row in logits.items():
        order = np.argsort(-np.asarray(row), kind="stable")
        ranked, tokens = np.asarray(row, dtype=float)[order], [vocabulary[i] for i in order]
        settings = [[_setting(ranked[:k] / t, tokens) for k in cuts] for t in _TEMPERATURES]
        plain = _setting(ranked, tokens)["chances"]
        prompts.append(
            {"text": text, "tokens": tokens[:_BARS], "plain": plain, "settings": settings}
        )
    data = {"prompts": prompts, "temperatures": _TEMPERATURES, "cuts": cuts}
    return LiveFigure("sampling", "Set the temperature and top-k", data, digits=4)


def _setting(kept: Any, tokens: list[str]) -> dict[str, Any]:
    """The probability of each token that has a bar, then of all the rest; and some draws."""
    chances = blocks.softmax(kept)
    bars = np.zeros(min(_BARS, len(tokens)))
    bars[: len(chances)] = chances[:_BARS]
    return {
        "chances": np.append(bars, chances[_BARS:].sum()).round(4),
        "draws": [tokens[i] for i in np.searchsorted(chances.cumsum(), _DRAWS)],
    }
