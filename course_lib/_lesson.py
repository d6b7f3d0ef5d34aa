"""Small helpers that lessons call."""

import html
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from course_lib._source import source_of

FULL_VARIABLE = "COURSE_FULL"


def full_size() -> bool:
    """Whether experiments should run at full size, as they do under ``course build --full``."""
    return os.environ.get(FULL_VARIABLE) == "1"


@dataclass(frozen=True, repr=False)
class Listing:
    """Python source, folded under a one-line summary where Markdown can be shown."""

    summary: str
    source: str
    folded: bool = True

    def __repr__(self) -> str:
        return self.source

    def _repr_markdown_(self) -> str:
        return (
            f"<details{'' if self.folded else ' open'}>\n"
            f"<summary>{html.escape(self.summary)}</summary>\n\n"
            f"````python\n{self.source}\n````\n\n</details>"
        )


def show_source(thing: Callable[..., Any], *, folded: bool = True) -> Listing:
    """Show the code of one of the library's functions or classes."""
    return Listing(f"The code of {thing.__name__}", source_of(thing), folded)
