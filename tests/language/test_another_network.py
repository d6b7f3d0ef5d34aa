"""A small Llama-style network, written here, shares GPT-2's cache, sampling and swapping."""

from types import SimpleNamespace

import numpy as np
import pytest

from course_lib.blocks import attention, gelu, merge_heads, rms_norm, split_heads
from course_lib.language.cache import causally
from course_lib.language.model import LanguageModel
from course_lib.language.pieces import PIECES, Piece


def logits(ids, network, cache, last):
    return stream(ids, network, cache, last) @ network.tokens.T


def stream(ids, network, cache, last):
    x = network.tokens[ids]
    for layer, past in zip(network.layers, cache):
        x = block(x, layer, past, len(x))
    return x[-last:]


def grouped(q, k, v, mask):
    return attention(q, k.repeat(2, axis=0), v.repeat(2, axis=0), mask)


def block(x, layer, past, last):
    """Four heads of queries share two of keys and values."""
    z = rms_norm(x, layer.gamma)
    k, v = past.add(split_heads(z @ layer.k, 2), split_heads(z @ layer.v, 2))
    x = x + merge_heads(causally(grouped, split_heads(z @ layer.q, 4), k, v))
    return x + gelu(rms_norm(x, layer.gamma)) @ layer.q


def model(**theirs):
    rng = np.random.default_rng(0)

    def drawn(**shapes):
        return {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}

    layers = [SimpleNamespace(**drawn(gamma=8, q=(8, 8), k=(8, 4), v=(8, 4))) for _ in range(3)]
    network = SimpleNamespace(layers=layers, **drawn(tokens=(128, 8)))
    architecture = SimpleNamespace(logits=logits, stream=stream, block=block)
    tokenizer = SimpleNamespace(
        encode=lambda s: list(s.encode()), decode=lambda i: bytes(i).decode()
    )
    return LanguageModel(architecture, network, tokenizer, 100, theirs)


def test_it_writes_the_same_with_and_without_the_cache():
    llama, options = model(), {"temperature": 30, "top_k": 20, "seed": 0}
    ids = llama.encode("Hello")
    new = llama.generate(ids, 12, **options)
    assert len(set(new)) > 3 and new == llama.generate(ids, 12, cache=False, **options)
    assert "".join(llama.stream(ids, 12, **options)) == llama.decode(new)
    looks = llama.attention_weights(ids)
    assert looks.shape == (3, 4, 5, 5) and not np.triu(looks, 1).any()
    assert looks.sum(axis=-1) == pytest.approx(1, abs=1e-5)


def test_a_new_piece_needs_only_its_row_in_the_table(monkeypatch, capsys):
    monkeypatch.setitem(PIECES, "rms_norm", Piece(rms_norm, (np.eye(2), np.ones(2)), 2e-5))
    calls = []

    def wrong_from_the_fifth_call(x, gamma):
        calls.append(x)
        return rms_norm(x, gamma) * (1 if len(calls) < 5 else 2)

    mine = model(rms_norm=wrong_from_the_fifth_call)
    assert not np.allclose(mine.logits([1, 2]), model().logits([1, 2]))
    assert (mine.yours, mine.departure) == (("rms_norm",), "rms_norm")
    assert "in block 2, it is off" in capsys.readouterr().out
