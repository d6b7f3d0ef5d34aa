"""Checks a block's arguments from the outside, so that its body is only the formula."""

import functools
import inspect
from collections import ChainMap
from collections.abc import Callable, MutableMapping
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rule = Callable[[MutableMapping[str, Any]], None]

P = ParamSpec("P")
R = TypeVar("R")


def contract(*rules: Rule, **shapes: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Turn the named arguments into arrays, and refuse any that break the contract.

    A shape such as ``"... n d"`` names the axes. One name means one size in every argument, and
    ``...`` stands for any leading axes. An axis that may be empty ends in ``?``. The array holds
    floats, unless its shape begins with ``int``. Each rule gets the arguments and the axes' sizes,
    by name, and may replace an argument.
    """

    def decorate(block: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(block)
        formula: Callable[..., R] = block
        names = list(signature.parameters)
        defaults = {
            n: p.default for n, p in signature.parameters.items() if p.default is not p.empty
        }
        axes = {name: shape.removeprefix("int ").split() for name, shape in shapes.items()}
        convert = {n: _integers if s.startswith("int ") else _floats for n, s in shapes.items()}

        @functools.wraps(block)
        def checked(*args: Any, **kwargs: Any) -> R:
            given = defaults | dict(zip(names, args))
            if kwargs or len(args) > len(names) or len(given) < len(names):  # binding is slow
                given = defaults | signature.bind(*args, **kwargs).arguments
            sizes: dict[str, tuple[int, str]] = {}
            try:
                for name in shapes:
                    given[name] = convert[name](name, given[name])
                    _match(name, given[name], axes[name], sizes)
                for rule in rules:
                    rule(ChainMap(given, {axis: size for axis, (size, _) in sizes.items()}))
            except ValueError as error:
                raise ValueError(f"{block.__name__}: {error}") from None
            return formula(**given)

        if shapes:
            listed = ", ".join(f"``{name}`` is ``{_written(axes[name])}``" for name in shapes)
            checked.__doc__ = f"{inspect.getdoc(block)}\n\nShapes: {listed}."
        return checked

    return decorate


def _floats(name: str, value: Any) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers only; leave out text and missing values")
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def _integers(name: str, value: Any) -> Array:
    array = np.asarray(value)
    if array.dtype.kind not in "iu":
        raise ValueError(f"{name} must hold token ids, which are integers, not {array.dtype}")
    return array


def _written(axes: list[str]) -> str:
    return f"({', '.join(axes).replace('?', '')}{',' if len(axes) == 1 else ''})"


def _match(name: str, array: Array, axes: list[str], sizes: dict[str, tuple[int, str]]) -> None:
    named = axes[1:] if axes[:1] == ["..."] else axes
    if array.ndim < len(named) or (array.ndim > len(named) and named is axes):
        raise ValueError(f"{name} must have shape {_written(axes)}, not {array.shape}")
    for axis, size in zip(named, array.shape[array.ndim - len(named) :]):
        if axis.isdecimal() and size != int(axis):
            raise ValueError(f"{name} must have shape {_written(axes)}, not {array.shape}")
        if size == 0 and not axis.endswith("?"):
            raise ValueError(f"{name} is empty: its shape {_written(axes)} is {array.shape}")
        first, source = sizes.setdefault(axis, (size, name))
        if size != first:
            raise ValueError(
                f"{name} must have shape {_written(axes)} with {axis.rstrip('?')} = {first}, "
                f"as in {source}, not {array.shape}"
            )
