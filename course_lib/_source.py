"""The source of a function or a class, as a reader should see it."""

import ast
import inspect
import tokenize
from collections.abc import Callable
from typing import Any

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def source_of(thing: Callable[..., Any]) -> str:
    """The source from the `def` or `class` on. A function loses its annotations.

    Type names such as `Array` mean nothing in a notebook, and pasted code should run there.
    """
    head, body = _split(thing)
    if inspect.isfunction(thing):
        definition = ast.parse(f"{head} pass").body[0]
        assert isinstance(definition, ast.FunctionDef)
        for node in ast.walk(definition.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        head = f"def {definition.name}({ast.unparse(definition.args)}):"
    return head + body


def body_of(function: Callable[..., Any]) -> str:
    """All that follows the colon which ends the function's signature."""
    return _split(function)[1]


def _split(thing: Callable[..., Any]) -> tuple[str, str]:
    """A definition without its decorators, cut after the first colon that no bracket encloses."""
    lines, _ = inspect.getsourcelines(thing)
    margin = lines[0].removesuffix(lines[0].lstrip())
    lines = [line.removeprefix(margin) for line in lines]
    tokens = tokenize.generate_tokens(iter(lines).__next__)
    first = next(token for token in tokens if token.string in ("def", "class"))
    depth = 0
    for token in tokens:
        if token.type == tokenize.OP:
            depth += _DEPTH.get(token.string, 0)
            if depth == 0 and token.string == ":":
                break
    row, column = token.end
    head = "".join(lines[first.start[0] - 1 : row - 1]) + lines[row - 1][:column]
    return head, (lines[row - 1][column:] + "".join(lines[row:])).rstrip()
