"""IPython's line magics as plain Python. Those that set no name become `pass`."""

import re

#: What `%reset` becomes.
RESET = "[globals().pop(name) for name in list(globals()) if name[0] != '_' and name != 'display']"

_MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(?:pip|conda|cd|ls)\s)")
_PYTHON = (
    (r"([\w, ]+=\s*)?%(?:time|prun)\s+(\w.*)", r"\1\2"),
    (r"%timeit\s.*?\b(check\(.*)", r"\1"),
    (r"%run\s+(?:-\w\s+)*[\"']?(?:\./)?([A-Za-z_]\w*)(?:\.py)?[\"']?", r"from \1 import *"),
    (r"%(?:set_)?env\s+(\w+)\s*[= ]\s*([\w.]*)", r"import os; os.environ['\1'] = '\2'"),
    (r"%(?:xdel|reset_selective\s+-f)\s+([A-Za-z_]\w*)", r"del \1"),
    (r"%reset(\s+-[sf]+)*", RESET),
    (r"%pylab\b.*", "import numpy as np; from numpy import *"),
)
_PROMPT = re.compile(r"^(>>>|\.\.\.)( |$)", re.MULTILINE)


def as_python(line: str) -> str | None:
    """A line that Python has rejected, or None if it is no magic."""
    if not (magic := _MAGIC.match(line)):
        return None
    for pattern, python in _PYTHON:
        if match := re.fullmatch(pattern, line.strip()):
            return magic[1] + match.expand(python)
    return f"{magic[1]}pass"


def without_prompts(cell: str) -> str:
    """IPython runs a session that was pasted with its prompts."""
    return _PROMPT.sub("", cell) if cell.lstrip().startswith(">>>") else cell
