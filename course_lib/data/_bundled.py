"""The data sets that ship with the package; `files/CREDITS.md` says whose they are."""

import gzip
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FILES = Path(__file__).parent / "files"


class Digits(NamedTuple):
    """Images of shape (n, 28, 28), and the digit from 0 to 9 that each one shows."""

    x_train: NDArray[Any]
    """The images to train on."""
    y_train: NDArray[Any]
    """Their digits."""
    x_test: NDArray[Any]
    """The images to test on."""
    y_test: NDArray[Any]
    """Their digits."""


def load_mnist(train: int = 60_000, test: int = 10_000, *, scaled: bool = True) -> Digits:
    """The first ``train`` training digits and the first ``test`` test digits of MNIST.

    Pixels are float32 from 0 to 1, or the original uint8 from 0 to 255 if ``scaled`` is false.
    """
    arrays = []
    with np.load(FILES / "mnist.npz") as archive:
        for part, size in (("train", train), ("test", test)):
            labels = archive[f"y_{part}"]
            if not 1 <= size <= len(labels):
                raise ValueError(f"load_mnist: {part} must be from 1 to {len(labels)}, not {size}")
            images = archive[f"x_{part}"][:size]
            arrays += [images / np.float32(255) if scaled else images.copy(), labels[:size]]
    return Digits(*arrays)


def load_wordnet() -> list[str]:
    """WordNet's word senses, one string each, in the form ``words: definition; examples``."""
    with gzip.open(FILES / "wordnet_definitions.txt.gz", "rt", encoding="utf-8") as file:
        return file.read().splitlines()


def penguins_path() -> Path:
    """Where the Palmer penguins' CSV file is. It has text columns and missing values."""
    return FILES / "penguins.csv"
