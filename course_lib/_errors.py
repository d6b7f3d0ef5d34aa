"""The errors that are reported without a traceback."""


class CourseError(Exception):
    """A problem that a command's user can put right. The message names the cause and the remedy."""


class ExplainedError(ValueError):
    """The same, from a function that a reader calls in a notebook."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, whose frames would all be the library's.
        return [str(self)]
