"""Describes names and commands as plain data, and says which differences would break a caller."""

import argparse
import ast
import contextlib
import inspect
import pkgutil
import runpy
from unittest import mock

import numpy as np

from course_lib import blocks, solution

POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
NAMED = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")
STARS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


def signature(function, *, is_method=False):
    """The parameters as source, without annotations. Each default is given by its `repr`."""
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in parameters]))


def describe(name):
    """What a dotted name stands for today, or None if it is gone."""
    owner_name, _, last = name.rpartition(".")
    try:
        owner = pkgutil.resolve_name(owner_name)
        if inspect.isclass(owner) and last in _fields(owner):
            return {"kind": "value"}
        thing = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return None
    if inspect.isclass(thing):
        return {"kind": "class", "bases": _bases(thing), "signature": _constructor(thing)}
    # A type such as `Array` can be called, but is only ever written in annotations.
    if not (callable(thing) and inspect.isroutine(inspect.unwrap(thing))):
        return {"kind": "value"}
    is_method = inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, last))
    return {"kind": "function", "signature": signature(thing, is_method=is_method)}


def _fields(cls):
    return [name for base in cls.__mro__ for name in inspect.get_annotations(base)]


def _bases(cls):
    """The bases that a caller can name, in `except` or `isinstance`."""
    return sorted(
        {
            base.__name__
            for base in cls.__mro__
            if (base.__module__ == "builtins" and base is not object)
            or (base.__module__.startswith("keras.") and base.__name__ in ("Layer", "Model"))
        }
    )


def _constructor(cls):
    # Not the class's own signature, which for Keras is that of a catch-all `__new__`.
    method = cls.__new__ if cls.__init__ is object.__init__ else cls.__init__
    return signature(method, is_method=True)


def describe_exercise(name):
    """The function that the solution defines."""
    scope = {"np": np, "blocks": blocks}
    exec(str(solution(name)), scope)
    return {"kind": "function", "signature": signature(scope[name])}


def name_breaks(old, new):
    """How a name's description today lets down a caller who relied on the recorded one."""
    if new is None:
        return ["it is gone"]
    if old["kind"] != new["kind"]:
        return [f"it was a {old['kind']}, and is a {new['kind']}"]
    lost = [base for base in old.get("bases", []) if base not in new["bases"]]
    found = [f"it is no longer a {base}" for base in lost]
    if "signature" in old:
        found += signature_breaks(old["signature"], new["signature"])
    return found


def signature_breaks(old, new):
    """Every call that the old signature took must mean the same to the new one."""
    old, new = _parameters(old), _parameters(new)
    places = [p for p in new if p.kind.name in POSITIONAL]
    names = {p.name: p for p in new if p.kind.name in NAMED}
    stars = {p.kind.name for p in new} & STARS.keys()
    takes_any_name = any(p.kind is p.VAR_KEYWORD for p in old)
    found, kept = [], []
    for place, was in enumerate(old):
        kind = was.kind.name
        if kind in STARS:
            if kind not in stars:
                found.append(f"{STARS[kind]}{was.name} is gone")
            elif kind == "VAR_POSITIONAL" and len(places) > place:
                found.append(f"{places[place].name} takes the first of *{was.name}")
            continue
        at_place = places[place] if place < len(places) else None
        now = names.get(was.name) if kind in NAMED else at_place
        if now is None:
            found.append(f"{was.name} cannot be passed as before")
            continue
        kept.append(now.name)
        if kind in POSITIONAL and now is not at_place:
            found.append(f"{was.name} is no longer argument {place + 1}")
        if kind not in NAMED and now.name in names and takes_any_name:
            found.append(f"{now.name} takes a name that was free")
        if was.default is not was.empty and was.default != now.default:
            found.append(f"{was.name} no longer defaults to {was.default}")
    added = [p for p in new if p.name not in kept and p.kind.name not in STARS]
    return found + [f"{p.name} is new and required" for p in added if p.default is p.empty]


def _parameters(text):
    """The parameters that `signature` wrote, with each default left as its source."""
    tree = ast.parse(f"def function{text}: pass")
    arguments = tree.body[0].args
    for defaults in (arguments.defaults, arguments.kw_defaults):
        defaults[:] = [node and ast.Constant(ast.unparse(node)) for node in defaults]
    scope = {}
    exec(compile(ast.fix_missing_locations(tree), "signature", "exec"), scope)
    return list(inspect.signature(scope["function"]).parameters.values())


def commands():
    """The commands of the parser that `python -m course_lib` builds. The top level is ""."""
    stop = mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
    )
    with stop as parse, contextlib.suppress(SystemExit):
        runpy.run_module("course_lib", run_name="__main__")
    return describe_commands(parse.call_args.args[0])


def describe_commands(parser, name=""):
    """Each command's arguments, by flag or by position."""
    found, position = {name: {}}, 0
    for action in parser._actions:
        if action.nargs == argparse.PARSER:
            for command, its_parser in action.choices.items():
                found |= describe_commands(its_parser, command)
            continue
        position += not action.option_strings
        for flag in action.option_strings or [f"argument {position}"]:
            found[name][flag] = {
                "takes": str(1 if action.nargs is None else action.nargs),
                "default": None if action.default is None else _as_typed(action.default),
                "required": action.required,
            }
    return found


def _as_typed(default):
    return default.as_posix() if hasattr(default, "as_posix") else str(default)


#: For each of argparse's counts of values, the others that take all that it took.
_WIDER = {"1": ("?", "+", "*"), "?": ("*",), "+": ("*",)}


def command_breaks(old, new):
    found = [f"course {command} is gone" for command in old if command not in new]
    for command in [command for command in old if command in new]:
        for flag in old[command] | new[command]:
            if why := _flag_break(old[command].get(flag), new[command].get(flag)):
                found.append(f"course {command}: {flag} {why}")
    return found


def _flag_break(was, now):
    if now is None:
        return "is gone"
    if now["required"] and not (was and was["required"]):
        return "is now required"
    if was is None:
        return None
    if now["takes"] not in (was["takes"], *_WIDER.get(was["takes"], ())):
        return "takes another number of values"
    if not was["required"] and "default" in was and was["default"] != now["default"]:
        return f"no longer defaults to {was['default']}"
    return None
