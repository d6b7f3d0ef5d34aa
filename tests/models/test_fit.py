"""What `fit` feeds a model: the order is its own, and all the rest is as Keras has it."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from course_lib.models import fit, keras, tf

IDS = np.arange(40)
X = IDS[:, None].astype("float64")


class Recorder(keras.Model):
    """Learns nothing, and keeps the batches of each epoch."""

    def __init__(self, **settings):
        super().__init__()
        self.compile(jit_compile=False, **settings)
        epochs = []
        self.epochs = lambda: epochs

    def reset_metrics(self):
        self.epochs().append([])

    def train_step(self, data):
        def keep(*parts):
            self.epochs()[-1].append(parts)

        parts = [part for part in tf.nest.flatten(data) if part is not None]
        tf.numpy_function(keep, [dense(part) for part in parts], [])
        return {"loss": 0.0}

    test_step = train_step

    def seen(self):
        """A table for each pass over any data, with a row for each example as it came."""
        return [np.vstack([np.column_stack(b) for b in batches]) for batches in self.epochs()]


def dense(part):
    if isinstance(part, tf.RaggedTensor):
        return part.to_tensor()
    return tf.sparse.to_dense(part) if isinstance(part, tf.SparseTensor) else part


def orders(*data, seed=0, steps_per_execution=1, **options):
    keras.utils.set_random_seed(seed)
    model = Recorder(steps_per_execution=steps_per_execution)
    fit(model, *data, **{"epochs": 3, "batch_size": 16, **options})
    return [tuple(table[:, 0]) for table in model.seen()]


@pytest.mark.parametrize("steps_per_execution", [1, 2, 50])
def test_each_epoch_has_every_example_once_in_a_new_order(steps_per_execution):
    epochs = orders(X, IDS, steps_per_execution=steps_per_execution)
    assert [sorted(order) for order in epochs] == [list(IDS)] * 3
    assert len({frozenset(order[:16]) for order in epochs}) == 3


@pytest.mark.parametrize(
    ("batch_size", "sizes"), [(16, [8, 16, 16]), (20, [20, 20]), (39, [1, 39]), (64, [40])]
)
def test_an_epoch_never_ends_on_its_short_batch(batch_size, sizes):
    model = Recorder()
    fit(model, X, IDS, batch_size=batch_size, epochs=2)
    assert [[len(x) for x, _ in epoch] for epoch in model.epochs()] == [sizes, sizes]


def test_the_seed_decides_the_orders():
    assert orders(X, IDS, seed=1) == orders(X, IDS, seed=1)
    assert not set(orders(X, IDS, seed=1)) & set(orders(X, IDS, seed=2))


def test_a_second_call_does_not_repeat_the_first():
    model = Recorder()
    for _ in range(2):
        fit(model, X, IDS)
    assert not np.array_equal(*model.seen())


def test_a_resumed_run_goes_on_with_the_later_orders():
    whole = orders(X, IDS)
    assert orders(X, IDS, initial_epoch=1) == whole[1:] != whole[:2]


def test_short_epochs_finish_one_order_before_the_next():
    a, b, c, d = orders(X, IDS, batch_size=10, steps_per_epoch=2, epochs=4)
    assert sorted(a + b) == sorted(c + d) == list(IDS)
    assert a + b != c + d


def test_shuffle_false_keeps_the_order():
    assert orders(X, IDS, shuffle=False) == [tuple(IDS)] * 3


def test_shuffle_batch_keeps_the_batches():
    epochs = orders(X, IDS, shuffle="batch")
    assert [sorted(order[:16]) for order in epochs] == [list(range(16))] * 3


def test_a_dataset_keeps_its_own_shuffle():
    def batches():
        keras.utils.set_random_seed(0)
        return tf.data.Dataset.from_tensor_slices((X, IDS)).shuffle(40, seed=0).batch(16)

    plain = Recorder()
    plain.fit(batches(), epochs=3, shuffle=False, verbose=0)
    epochs = orders(batches(), batch_size=None, shuffle=False)
    assert epochs == [tuple(table[:, 0]) for table in plain.seen()]
    assert len(set(epochs)) == 3


CALLS = {
    "no targets": ((X,), {}),
    "keywords": ((), {"x": X, "y": IDS, "batch_size": 7}),
    "a positional batch size": ((X, IDS, 7), {}),
    "lists": (([X, -X], [IDS, 2 * IDS]), {}),
    "an absent input": (([X, None], IDS), {}),
    "dicts": (({"a": X, "b": -X}, {"c": IDS}), {}),
    "pandas": ((pd.DataFrame(X, index=IDS[::-1]), pd.Series(IDS)), {}),
    "tensors": ((tf.constant(X), tf.constant(IDS)), {}),
    "sparse": ((scipy.sparse.csr_matrix(X), IDS), {}),
    "ragged": ((tf.RaggedTensor.from_tensor(X), IDS), {}),
    "sample_weight": ((X, IDS), {"sample_weight": IDS / 8}),
    "class_weight": ((X, IDS % 2), {"class_weight": {0: 1.0, 1: 3.0}}),
    "validation_split": ((X, IDS), {"validation_split": 0.33, "sample_weight": IDS / 8}),
    "validation_data": ((X, IDS), {"validation_data": (-X, IDS), "validation_split": 0.5}),
    "steps_per_epoch": ((X, IDS), {"steps_per_epoch": 5}),
    "no callbacks": ((X, IDS), {"callbacks": None}),
}


@pytest.mark.parametrize("call", CALLS)
def test_only_the_order_differs_from_keras(call):
    data, options = CALLS[call]
    ours, plain = Recorder(), Recorder()
    history = fit(ours, *data, epochs=2, **options)
    assert history == plain.fit(*data, epochs=2, verbose=0, **options).history

    def layout(model):
        return [Counter((p.shape, p.dtype) for b in epoch for p in b) for epoch in model.epochs()]

    def examples(model):
        return [sorted(table.tolist()) for table in model.seen()]

    assert layout(ours) == layout(plain)
    assert examples(ours) == examples(plain)
    first, second = ours.seen()[:: len(ours.seen()) // 2]
    assert not np.array_equal(first, second)


def test_callbacks_see_one_run_and_can_stop_it():
    model, events = Recorder(), []

    def stop_after_two(epoch, logs):
        events.append(epoch)
        model.stop_training = epoch == 1

    mine = keras.callbacks.LambdaCallback(
        on_train_begin=lambda logs: events.append("begin"), on_epoch_end=stop_after_two
    )
    assert len(fit(model, X, IDS, epochs=9, callbacks=[mine])["loss"]) == 2
    assert events == ["begin", 0, 1]


def test_arrays_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="cardinality"):
        fit(Recorder(), X, IDS[:-1])


def test_an_argument_given_twice_is_refused():
    with pytest.raises(TypeError, match="multiple values"):
        fit(Recorder(), X, x=X)
