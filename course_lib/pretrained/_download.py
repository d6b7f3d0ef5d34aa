"""Finds a published model in Hugging Face's cache, or downloads it there."""

import os
import queue
import sys
import threading
import warnings
from pathlib import Path
from typing import Any

from tqdm import TqdmWarning, tqdm

from course_lib.language.errors import ModelError
from course_lib.pretrained._releases import CONFIG, DEFAULT, FILES, RELEASES, WEIGHTS

with warnings.catch_warnings():
    warnings.simplefilter("ignore", TqdmWarning)  # in a notebook: a plea to install ipywidgets
    from huggingface_hub import (
        constants,
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

#: How many seconds the server has in which to show that it is there.
PATIENCE = 8.0


def fetch(name: str = DEFAULT) -> Path:
    """The folder that holds the model's files. Only a missing file makes this use the network."""
    release = RELEASES[name]
    cached = [try_to_load_from_cache(name, file, revision=release.revision) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    # The client reads HF_ENDPOINT only on import, and a reader may set it after a first failure.
    endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
    where: dict[str, Any] = {"revision": release.revision, "endpoint": endpoint}
    try:
        _knock(hf_hub_url(name, CONFIG, **where), endpoint)
        print(
            f"Downloading {name} ({release.megabytes} MB) to {constants.HF_HUB_CACHE}. "
            "This happens only once.",
            flush=True,
        )
        paths = [hf_hub_download(name, f, token=False, tqdm_class=_bar(f), **where) for f in FILES]
    except Exception as error:  # the client's errors, its transport's and the disk's share no base
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelError(
            f"The weights of {name} ({release.megabytes} MB) are not on this computer, and could "
            f"not be downloaded from {endpoint} ({cause}).\nConnect to the internet and try "
            "again, set HF_ENDPOINT to a mirror of Hugging Face, or copy the folder "
            f"models--{name.replace('/', '--')} from another computer into "
            f"{constants.HF_HUB_CACHE}."
        ) from None
    return Path(paths[0]).parent


def _knock(url: str, endpoint: str) -> None:
    """Raise an error soon unless the server answers.

    A download obeys the HF_HUB_* timeouts, however long, and retries. Even this request's own
    timeout does not cover looking up the host's name, hence the thread.
    """
    answers: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def ask() -> None:
        try:
            get_hf_file_metadata(url, token=False, timeout=2 * PATIENCE, endpoint=endpoint)
            answers.put(None)
        except Exception as error:
            answers.put(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        if error := answers.get(timeout=PATIENCE):
            raise error
    except queue.Empty:
        raise TimeoutError(f"no answer in {PATIENCE:g} seconds") from None


def _bar(file: str) -> Any:
    """A bar in plain text, which works in a terminal and a notebook alike, for the large file."""

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            ours = {"file": sys.stdout, "disable": file != WEIGHTS, "desc": "", "mininterval": 0.5}
            super().__init__(*args, **options | ours)

    return Bar
