"""A user's program. Each function is given a copy of this folder, and its result is recorded."""

import contextlib
import io

import numpy as np

from course_lib import blocks, check, data, figures, full_size, show_source, solution
from course_lib.grading import Case, Mistake, Result
from course_lib.pretrained import GPT2, GPT2Error, load_gpt2


def _wave(*shape, start=1):
    """Irregular numbers that no version of NumPy will change."""
    return 2 * np.sin(np.arange(start, start + np.prod(shape)) ** 2.0).reshape(shape)


def _raises(error, function, *args, **options):
    try:
        function(*args, **options)
    except error:
        return True
    return False


def _is_drawn(figure):
    return len(figure._repr_html_()) > 1000


def block_values(folder):
    x, y, z = (_wave(2, 3, 4, start=start) for start in (1, 30, 60))
    gamma, beta, w1, w2 = _wave(4), _wave(4, start=9), _wave(4, 5), _wave(5, 4)
    mask = blocks.causal_mask(3)
    return {
        "attention": [blocks.attention(x, y, z), blocks.attention(x, y, z, mask)],
        "batch_norm": blocks.batch_norm(x[0] / 300, gamma, beta),
        "causal_mask": mask,
        "cosine_similarity": blocks.cosine_similarity(x[0], y[0, :2]),
        "feed_forward": blocks.feed_forward(x, w1, _wave(5), w2, beta),
        "layer_norm": [
            blocks.layer_norm(x / 300, gamma, beta),
            blocks.layer_norm(x, gamma, beta, 1),
        ],
        "merge_heads": blocks.merge_heads(x),
        "minmax_scale": [blocks.minmax_scale(x[0]), blocks.minmax_scale(x[0], (-1, 3))],
        "multi_head_attention": blocks.multi_head_attention(x, y, z, 2, mask),
        "positional_encoding": blocks.positional_encoding(3, 6),
        "relu": blocks.relu(x[0]),
        "residual_block": blocks.residual_block(x[0], w1, w2),
        "rms_norm": blocks.rms_norm(x / 300, gamma),
        "rope": blocks.rope(x),
        "softmax": [blocks.softmax(x + 1000), blocks.softmax(x, axis=0)],
        "split_heads": blocks.split_heads(x, 2),
        "standardize": blocks.standardize(x[0], y[0]),
        "a list of integers": blocks.softmax([1, 2, 3]),
        "float32": blocks.softmax(np.float32([1, 2, 3])),
        "a wrong shape": _raises(ValueError, blocks.split_heads, x, 3),
    }


def checking(folder):
    def softmax(x, axis=-1):
        e = np.exp(x - x.max(axis, keepdims=True))
        return e / e.sum(axis, keepdims=True)

    def causal_mask(n):
        return np.ones((n, n), bool)

    def rope(x):
        raise NotImplementedError

    results = [check(softmax), check(causal_mask), check(rope)]
    case = Case(np.ones((2, 3)), 4, about="ones", tip="Look.")
    slip = Mistake.of(lambda x, *, step=1: x + step)("Too far.", step=5)
    return {
        "results": [[r.name, r.status, r.passed, bool(r), isinstance(r, Result)] for r in results],
        "printed": [r.feedback == str(r) != "" for r in results],
        "solution": str(solution("softmax")).startswith("def softmax("),
        "source": str(show_source(blocks.rope, folded=False)).startswith("def rope("),
        "full size": isinstance(full_size(), bool),
        "case": [case.args, case.about, case.tip, case.size],
        "mistake": [slip.message, slip.steps, slip(1), slip.function(1)],
    }


def bundled_data(folder):
    digits = data.load_mnist(5, 3)
    x_train, y_train, x_test, y_test = digits
    raw = data.load_mnist(train=1, test=1, scaled=False)
    senses = data.load_wordnet()
    penguins = data.read_table(data.penguins_path())
    return {
        "digits": [x_train.shape, x_test.shape, y_train, y_test, digits.x_train[0, 14]],
        "raw": raw.x_test[0, 14],
        "wordnet": [len(senses), senses[1000]],
        "penguins": [penguins.shape, list(penguins), penguins.isna().sum().tolist()],
        "mass": float(penguins["body_mass_g"].mean()),
    }


def tables(folder):
    path = folder / "table.txt"
    path.write_bytes(
        "notes\nid;größe;share\n7;1,5;12%\n8;unknown;50%\n9;2,25;1%\n".encode("cp1252")
    )
    options = {"delimiter": ";", "header": True, "decimal": ",", "encoding": "cp1252"}
    table = data.read_table(path, skip=[1], missing=["unknown"], text=["id"], **options)
    return {
        "columns": list(table),
        "rows": table.fillna(-1).to_numpy().tolist(),
        "absent": _raises(data.TableError, data.read_table, folder / "absent.csv"),
    }


def charts(folder):
    axes = figures.panels(2, 2, height=4, sharex=False)
    labels = {"xlabel": "x", "ylabel": "y"}
    figures.lines(axes[0, 0], {"a": [1, 2], "b": [[1, 2], [3, 6]]}, [5, 6], **labels)
    colours = [figures.BLUE, figures.ORANGE, figures.GREEN, figures.PURPLE, figures.RED]
    heights = {name: i for i, name in enumerate("abcde")}
    figures.bars(axes[0, 1], heights, fmt=".1f", colours=colours, **labels)
    figures.heatmap(axes[1, 0], _wave(2, 2), rows=["a", "b"], columns=["c", "d"], **labels)
    axes[1, 1].plot([1, 2], color=figures.GREY)
    axes[1, 1].set(**labels)
    parts = ("embedding", "position", "attention", "feed_forward", "residual", "norm")
    return [
        _is_drawn(figures.show(axes, "Four panels.")),
        _is_drawn(figures.transformer_map(*parts)),
    ]


def live_figures(folder):
    """Each takes its arguments by name, and in this order."""
    words = ["a", "b", "c"]
    arguments = {
        "attention": dict(tokens=words, vectors={"2": (_wave(3, 2), _wave(3, 2, start=9))}),
        "batch_mates": dict(
            value=1.0, pools={"all": _wave(9)}, moving_mean=0.5, moving_variance=2.0
        ),
        "clocks": dict(versions={"added": (_wave(64, 4), _wave(64, 4))}),
        "decoding": dict(
            sources=["ab"],
            vocabulary=list("_^$abc"),
            logits=_wave(1, 3, 6),
            weights=_wave(1, 1, 3, 2),
        ),
        "gpt2_heads": dict(tokens=words, weights=blocks.softmax(_wave(1, 2, 3, 3))),
        "gradient_flow": dict(
            x=_wave(2, 3), w1s=_wave(2, 3, 4), w2s=_wave(2, 4, 3), grad_y=_wave(2, 3, start=9)
        ),
        "neighbours": dict(words=words, table=_wave(3, 4), word="a", other="c"),
        "norm_axes": dict(x=_wave(2, 2, 3), sentences=["a b", "c d"]),
        "outlier": dict(ordinary=_wave(9)),
        "sampling": dict(logits={"a": _wave(26)}, vocabulary=list("abcdefghijklmnopqrstuvwxyz")),
    }
    found = {}
    for name, given in arguments.items():
        by_name, in_order = figures.live(name, **given), figures.live(name, *given.values())
        found[name] = _is_drawn(by_name) and by_name._repr_html_() == in_order._repr_html_()
    return found


def generation(folder):
    gpt2 = load_gpt2(folder / "gpt2")
    ids = gpt2.encode("the cat é")
    return {
        "class": isinstance(gpt2, GPT2),
        "ids": ids,
        "text": gpt2.decode(ids),
        "logits": [gpt2.logits(ids).shape, gpt2.logits(ids)[:, :4]],
        "attention": gpt2.attention_weights(ids[:3]),
        "weights": {name: array.shape for name, array in gpt2.weights.items()},
        "a weight": gpt2.weights["h.1.attn.c_attn.weight"][0],
        "greedy": gpt2.generate(ids, 20),
        "no cache": gpt2.generate(ids, 20, cache=False),
        "temperature": gpt2.generate(ids, 20, temperature=0.8, seed=0),
        "top_k": gpt2.generate(ids, 20, top_k=5, seed=1),
        "both": gpt2.generate(ids, 20, temperature=1.5, top_k=40, seed=2),
        "stream": "".join(gpt2.stream(ids, 20, temperature=0.8, top_k=40, seed=3)),
        "too long": _raises(GPT2Error, gpt2.generate, ids, 48),
        "absent": _raises(GPT2Error, load_gpt2, folder / "absent"),
    }


def own_functions(folder):
    gpt2 = load_gpt2(str(folder / "gpt2"))
    with contextlib.redirect_stdout(io.StringIO()):
        solved = gpt2.using((folder / "solved").glob("0[479]_*.ipynb"))
        from_site = gpt2.using(folder / "answers.ipynb")
        hasty = gpt2.using(gelu=lambda x: np.maximum(x, 0))
        ids = gpt2.encode("the cat")
        return [[m.yours, m.departure, m.generate(ids, 10)] for m in (solved, from_site, hasty)]


_PAIR = (np.array([[3, 4, 5], [6, 3, 0]]), np.array([[1, 5], [1, 6]]))


def saved_transformers(folder):
    from course_lib.models import keras
    from course_lib.models.transformer import Transformer

    found = {}
    for name in ("post_norm", "pre_norm"):
        model = keras.saving.load_model(folder / f"{name}.keras")
        layers = [*model.encoder, *model.decoder]
        found[name] = {
            "class": isinstance(model, Transformer),
            "logits": model(_PAIR),
            "config": {key: model.get_config()[key] for key in ("max_length", "pre_norm", "d_ff")},
            # Chapter 8 copies the weights out in this way.
            "table": model.embedding.get_weights()[0],
            "parts": [
                {key: [w.shape for w in part.get_weights()] for key, part in layer.items()}
                for layer in layers
            ],
        }
    return found


def subclassed_transformer(folder):
    """Chapter 8 removes parts of the model by replacing these three methods."""
    from course_lib.models.transformer import Transformer

    class Changed(Transformer):
        def embed(self, ids):
            return self.embedding(ids)

        def attend(self, layer, x, memory, mask, causal=False):
            return super().attend(layer, 2 * x, memory, mask, causal=False)

        def sublayer(self, x, f, norm):
            return norm(f(x)) - x

    model = Changed(7, 4, 2, 6, 1)
    model.load_weights(folder / "post_norm.keras")
    return model(_PAIR)


def saved_layers(folder):
    from course_lib.models import keras
    from course_lib.models.norms import LayerNormalization
    from course_lib.models.positions import PositionalEncoding

    model = keras.saving.load_model(folder / "layers.keras")
    positions, norm, _ = model.layers
    return {
        "classes": [
            isinstance(positions, PositionalEncoding),
            isinstance(norm, LayerNormalization),
        ],
        "output": model(_wave(2, 3, 4)),
        "settings": [positions.max_length, norm.axis, norm.epsilon],
        "weights": [norm.gamma.numpy(), norm.beta.numpy()],
    }


def training(folder):
    from course_lib.models import fit, keras, progress, tf

    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
    model.compile("sgd", "mse", run_eagerly=True)
    return {
        "history": fit(model, _wave(4, 2), _wave(4, 1), label="Fitting", epochs=2, batch_size=4),
        "progress": list(progress(iter("abc"), "Counting")),
        "tf": tf.square(3.0),
    }
