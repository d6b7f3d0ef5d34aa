"""How much one answer may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    seconds: int = 5
    """Of processor time where that can be measured, so that a busy machine changes no grade."""
    memory: int = 2**30
    """Bytes, on top of what Python and NumPy need to start."""
    output: int = 16 * 2**20
    """Bytes of returned values, and of any one file."""

    @property
    def wall_seconds(self) -> int:
        """For an answer that sleeps or waits, and so uses no processor time."""
        return 3 * self.seconds


class Stopped(Exception):
    """An answer's process gave no result.

    `why` is "time" (the processor's), "clock", "memory", "output" or "crash".
    """

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why
