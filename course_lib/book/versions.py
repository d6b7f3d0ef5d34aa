"""Tells a learner's copy of a page from the versions that the course gave out."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from course_lib import __version__
from course_lib._bundle import fingerprint

RECORD, FORMAT = ".course-start.json", 1
#: What JupyterLab writes in a notebook's or a cell's metadata without being asked.
_AUTOMATIC = {"kernelspec", "language_info", "trusted", "collapsed", "scrolled", "jupyter"}


class Version(NamedTuple):
    """Two fingerprints. Folders store them, so the way that they are taken must not change."""

    text: str
    """Of what a learner types: a notebook's cells, or a Markdown page."""
    extras: str
    """Of what else someone may want to keep: outputs, attachments and metadata."""


def version_of(name: str, content: bytes) -> Version | None:
    """None if it is named as a notebook, and cannot be read as one."""
    if not name.endswith(".ipynb"):
        return Version(_short(content.replace(b"\r\n", b"\n").decode("latin-1")), "")
    try:
        notebook = _parse(content)
        # Running the last cell adds an empty one.
        cells = [c for c in notebook["cells"] if _source(c).strip() or any(_extras(c))]
        text = [(cell["cell_type"], _source(cell)) for cell in cells if _source(cell).strip()]
        return Version(_short(text), _short([_extras(part) for part in (notebook, *cells)]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except UnicodeError:  # saved in another encoding, which `course grade` still reads
        return json.loads(content.decode("latin-1"))


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n")


def _extras(part: dict[str, Any]) -> list[object]:
    metadata = {k: v for k, v in part.get("metadata", {}).items() if v and k not in _AUTOMATIC}
    return [metadata, part.get("outputs") or None, part.get("attachments") or None]


def _short(value: object) -> str:
    return fingerprint([json.dumps(value, sort_keys=True)])[:16]


class History:
    """The versions of each page that a folder has been given, the latest last."""

    def __init__(self, folder: Path) -> None:
        self.pages = {name: [version] for name, version in _UNRECORDED.items()}
        self.is_newer = False
        """Whether a later release than this one has been here."""
        # Without a record that can be read, fewer copies are known to be untouched. None is lost.
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            record = json.loads((folder / RECORD).read_bytes())
            self.is_newer = record["format"] > FORMAT or _is_later(record["course"], __version__)
            if not self.is_newer:
                # A later release may go back to an earlier text, so it forgets the order.
                first = -1 if _is_later(__version__, record["course"]) else 0
                pages = record["pages"].items()
                self.pages |= {name: [Version(*v) for v in vs[first:]] for name, vs in pages}

    def given(self, name: str) -> list[Version]:
        return self.pages.get(name, [])

    def has_passed(self, name: str, version: Version) -> bool:
        """Whether the folder has moved on from it. Between releases, only the order can tell."""
        texts = [given.text for given in self.given(name)]
        return self.is_newer or (version.text in texts and version.text != texts[-1])

    def add(self, name: str, version: Version) -> None:
        self.pages[name] = [*(v for v in self.given(name) if v != version), version]

    def as_json(self) -> bytes:
        return json.dumps({"format": FORMAT, "course": __version__, "pages": self.pages}).encode()


def _is_later(release: str, than: str) -> bool:
    one, other = ([int(n) for n in re.findall(r"\d+", v)[:3]] for v in (release, than))
    return one > other


#: The first release's pages. It left no record, as every later one does, so this never grows.
_UNRECORDED = {
    "01_preprocessing.ipynb": Version("e817f5551db3a13e", "03333e064adcbfde"),
    "02_embeddings.ipynb": Version("5bfccc31ba839a38", "970f0cf963931ed4"),
    "03_positional_encoding.ipynb": Version("6b211a9b6ac8bf77", "9bca9cf98874f9dc"),
    "04_attention.ipynb": Version("a80eace64f866e56", "4b75a3c01e7c3759"),
    "05_residuals.ipynb": Version("b15925c8369763f3", "2c69f70d43858ba2"),
    "06_batch_norm.ipynb": Version("cc060d0b9e675712", "3b448262681f214c"),
    "07_layer_norm.ipynb": Version("4d603958870b1e3a", "c47cf15d618b8a26"),
    "08_transformer.ipynb": Version("a1075efb1cf1a222", "c9b04f37cea1902c"),
    "09_gpt2.ipynb": Version("2ea2141379f72de8", "3a253a6e76c95aa0"),
    "glossary.md": Version("a095c012964414dd", ""),
    "index.md": Version("1b6dfc5b9cae0aac", ""),
    "notation.md": Version("f6a5f74e15a05e60", ""),
    "sources.md": Version("3a9827a82c3b78df", ""),
}
