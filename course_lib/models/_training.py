"""Training that shows a progress bar while it runs, and leaves nothing behind."""

import functools
import inspect
import io
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle
from tqdm import tqdm

from course_lib.models._shuffling import reshuffling
from course_lib.models._tensorflow import keras

T = TypeVar("T")
_FIT = inspect.signature(functools.partial(keras.Model.fit, None))


class _Bar(tqdm):
    """A tqdm bar in a display of its own, which closing empties. Outside a notebook it is off.

    A bar that is written to a stream cannot be taken back, and tqdm's notebook bar needs widgets.
    """

    monitor_interval = 0  # no watching thread

    def __init__(self, label: str, steps: list[Any] | None = None) -> None:
        self._line: DisplayHandle | None = None
        super().__init__(
            steps,
            desc=label,
            bar_format="{l_bar}{bar:20}| {elapsed}<{remaining}",
            ascii=False,
            file=io.StringIO(),
            leave=False,
            mininterval=0.25,
            miniters=1,
            disable=not hasattr(get_ipython(), "kernel"),
        )

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        text = {"text/plain": str(self) if msg is None else msg}
        if self._line is None:
            self._line = DisplayHandle()
            self._line.display(text, raw=True)
        else:
            self._line.update(text, raw=True)


class _BarCallback(keras.callbacks.Callback):
    """Counts batches, or whole epochs if the data does not say how many batches it has."""

    def __init__(self, bar: _Bar, first_epoch: int) -> None:
        super().__init__()
        self._bar = bar
        self._first_epoch = first_epoch

    def on_train_begin(self, logs: Any = None) -> None:
        self._steps = self.params["steps"] or 1
        self._bar.reset(max(0, self.params["epochs"] - self._first_epoch) * self._steps)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._before = (epoch - self._first_epoch) * self._steps
        self._bar.update(self._before - self._bar.n)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self.params["steps"]:
            self._bar.update(self._before + min(batch + 1, self._steps) - self._bar.n)


def fit(model: Any, *data: Any, label: str = "Training", **options: Any) -> dict[str, list[float]]:
    """``model.fit(*data, **options)`` with a progress bar instead of a log.

    Unless ``shuffle=False``, arrays are dealt in a new order for each epoch, and
    ``keras.utils.set_random_seed`` decides those orders. If one batch is short, it comes first.
    A dataset does its own shuffling and batching.

    Returns the history: for each metric, its value after each epoch.
    """
    named = _FIT.bind_partial(*data).arguments
    arguments: dict[str, Any] = {"verbose": 0} | dict(**named, **options)
    with _Bar(label) as bar:
        drawing = _BarCallback(bar, arguments.get("initial_epoch", 0))
        arguments["callbacks"] = [*(arguments.get("callbacks") or ()), drawing]
        return model.fit(**reshuffling(arguments)).history


def progress(steps: Iterable[T], label: str = "Working") -> Iterator[T]:
    """Loop over ``steps`` with a progress bar that disappears at the end."""
    yield from _Bar(label, list(steps))
