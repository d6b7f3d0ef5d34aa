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
    by name.
    """

    def decorate(block: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(block)
        axes = {name: shape.removeprefix("int ").split() for name, shape in shapes.items()}

        @functools.wraps(block)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            sizes: dict[str, tuple[int, str]] = {}
            try:
                for name, shape in shapes.items():
                    convert = _integers if shape.startswith("int ") else _floats
                    bound.arguments[name] = convert(name, bound.arguments[name])
                    _match(name, bound.arguments[name], axes[name], sizes)
                given = ChainMap(bound.arguments, {axis: size for axis, (size, _) in sizes.items()})
                for rule in rules:
                    rule(given)
            except ValueError as error:
                raise ValueError(f"{block.__name__}: {error}") from None
            return block(*bound.args, **bound.kwargs)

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
    named = [axis for axis in axes if axis != "..."]
    wanted = _written(axes)
    if array.ndim < len(named) or (array.ndim > len(named) and "..." not in axes):
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
    for axis, size in zip(named, array.shape[array.ndim - len(named) :]):
        if axis.isdecimal() and size != int(axis):
            raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
        if size == 0 and not axis.endswith("?"):
            raise ValueError(f"{name} is empty: its shape {wanted} is {array.shape}")
        first, source = sizes.setdefault(axis, (size, name))
        if size != first:
            raise ValueError(
                f"{name} must have shape {wanted} with {axis.rstrip('?')} = {first}, "
                f"as in {source}, not {array.shape}"
            )
