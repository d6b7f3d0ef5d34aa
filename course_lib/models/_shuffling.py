"""Gives each epoch of ``Model.fit`` an order of its own.

Keras shuffles arrays inside a function that TensorFlow traces once, with the seed as a constant,
so every epoch gets the same batches. In Keras 3.16 that constant is 0 whatever seed was set. Here
the seed is a variable. Keras's adapter for arrays is private, but extending it leaves Keras to
check, convert and weight every kind of array that it accepts.
"""

from typing import Any

from course_lib.models._tensorflow import keras, tf

# isort: split
from keras.src.trainers.data_adapters import array_data_adapter, array_slicing


class _EpochSeed(keras.callbacks.Callback):
    """A variable that holds one random number for the whole run, and the epoch's number."""

    def __init__(self) -> None:
        super().__init__()
        self._run = int(tf.random.uniform((), maxval=tf.int32.max, dtype=tf.int32))
        self.seed = tf.Variable([self._run, 0], dtype=tf.int64, trainable=False)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.seed.assign([self._run, epoch])


class _Reshuffled(array_data_adapter.ArrayDataAdapter):
    def __init__(self, seed: Any, *arrays: Any, **options: Any) -> None:
        super().__init__(*arrays, **options)
        self._epoch_seed = seed

    def get_tf_dataset(self) -> Any:
        count, size = self._num_samples, self.batch_size
        shape = [None if self.has_partial_batch else size]
        # A short batch goes first. Its step is the noisiest, and if it came last, nothing would
        # correct it before the model is scored.
        ends = tf.data.Dataset.range(count % size or size, count + 1, size, output_type=tf.int32)
        arrays = array_slicing.convert_to_sliceable(self._inputs, target_backend="tensorflow")

        def deal(arrays: Any) -> Any:
            order = tf.random.experimental.stateless_shuffle(tf.range(count), self._epoch_seed)

            def batch(end: Any) -> Any:
                rows = order[tf.maximum(end - size, 0) : end]
                return _take(arrays, tf.ensure_shape(rows, shape))

            return ends.map(batch)

        once = tf.data.Dataset.from_tensors((keras.tree.lists_to_tuples(arrays),))
        return once.flat_map(deal).prefetch(tf.data.AUTOTUNE)


def _take(arrays: Any, rows: Any) -> Any:
    """These rows of each array, however the arrays are nested."""

    def take(part: Any) -> Any:
        if isinstance(part, array_slicing.TensorflowSparseWrapper):
            return array_slicing.slice_tensorflow_sparse_wrapper(part, tf.cast(rows, tf.int64))
        return tf.gather(part, rows) if tf.is_tensor(part) else None  # None means "look inside"

    return keras.tree.traverse(take, arrays)


def reshuffling(arguments: dict[str, Any]) -> dict[str, Any]:
    """These arguments of ``Model.fit``, changed so that arrays are shuffled anew in each epoch."""
    arrays = tuple(arguments.get(name) for name in ("x", "y", "sample_weight"))
    shuffle = arguments.get("shuffle", True)
    if not shuffle or shuffle == "batch" or not array_data_adapter.can_convert_arrays(arrays):
        return arguments

    held_out = arguments.get("validation_data")
    if held_out is None and arguments.get("validation_split"):
        share = arguments["validation_split"]
        arrays, held_out = array_slicing.train_validation_split(arrays, share)
    epoch = _EpochSeed()
    batches = _Reshuffled(
        epoch.seed,
        *arrays,
        batch_size=arguments.get("batch_size"),
        steps=arguments.get("steps_per_epoch"),
        class_weight=arguments.get("class_weight"),
    )
    return arguments | {
        "x": batches,
        "y": None,
        "sample_weight": None,
        "class_weight": None,
        "validation_data": held_out,
        "callbacks": [epoch, *arguments["callbacks"]],
    }
