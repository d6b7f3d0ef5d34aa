"""The package's one error."""

from course_lib._errors import ExplainedError


class ModelError(ExplainedError):
    """A model cannot be loaded or run as asked. The message gives the cause and the remedy."""
