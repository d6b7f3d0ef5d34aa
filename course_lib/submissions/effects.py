"""What running a statement may do, as far as its text shows."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass

from course_lib.submissions.statements import Statement, root_name

#: With these, code reaches variables that it does not name.
_REFLECTIVE = {
    *("globals", "vars", "locals", "exec", "eval", "setattr", "delattr", "reload", "runpy"),
    *("__builtins__", "builtins", "__main__", "__globals__", "modules", "patch"),
}
_NUMERIC = {"pi", "e", "inf", "sqrt", "log", "exp", "float", "int", "finfo", "eps", "tiny"}
_HARMLESS = {"numpy", "math", "course_lib"}
_SHARED = re.compile("set|seed|open|__")
_ARITHMETIC = (ast.Constant, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.GeneratorExp)


@dataclass(frozen=True)
class Effects:
    """Its own effects, and those of the functions in it when they are called."""

    rebinds: frozenset[str]
    """The names that it may set or delete other than by plain assignment, as `global` does."""
    alters: frozenset[str]
    """The names in whose objects it stores, as in `a.b = 1` and `a[0] = 1`."""
    asks: frozenset[str]
    """The names whose methods it calls for their effect, as in `a.append(1)`."""
    sets_attribute: bool
    """Of anything but `self`. Even a function or a module can be changed in that way."""
    is_reflective: bool
    has_function: bool


def effects_of(statement: Statement) -> Effects:
    rebinds, alters, asks, words = set(), set(), set(), set()
    sets_attribute = has_function = False
    for node in statement.nodes:
        match node:
            case ast.Name(name, context):
                words.add(name)
                if isinstance(context, ast.Del):
                    rebinds.add(name)
            case ast.Attribute(value, attribute, context):
                if attribute != "eval":
                    words.add(attribute)
                if not isinstance(context, ast.Load):
                    alters.add(root_name(value))
                    sets_attribute |= root_name(value) != "self"
            case ast.Subscript(value, _, ast.Store() | ast.Del()):
                alters.add(root_name(value))
            case ast.Expr(ast.Call(ast.Attribute(value))):
                asks.add(root_name(value))
            case ast.Global(names):
                rebinds.update(names)
            case ast.NamedExpr(ast.Name(name)) if not statement.is_definition:
                rebinds.add(name)
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                if not statement.is_definition:
                    rebinds.add(name)
            case ast.alias(name):
                words.add(name)
            case _:
                has_function = has_function or isinstance(node, _FUNCTIONS)
    outer = statement.uses | statement.binds if alters or asks else frozenset()
    return Effects(
        frozenset(rebinds),
        outer.intersection(alters),
        outer.intersection(asks),
        sets_attribute,
        not _REFLECTIVE.isdisjoint(words),
        has_function,
    )


def leaves_no_trace(statement: Statement) -> bool:
    """Whether it, and any function in it, can be seen to change nothing that other code shares."""
    imported = (
        getattr(node, "module", None) or node.names[0].name
        for node in statement.nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
    )
    words = (getattr(node, "attr", None) or getattr(node, "id", "") for node in statement.nodes)
    return (
        (statement.is_import or only_names(statement))
        and _HARMLESS.issuperset(imported)
        and not any(_SHARED.match(word) or word in _REFLECTIVE for word in words)
        and not any(
            isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load)
            for n in statement.nodes
        )
    )


def only_names(statement: Statement) -> bool:
    """Whether it just names a function or a constant: it cannot fail, and leaves no state."""
    match statement.node:
        case ast.FunctionDef(decorator_list=[], args=arguments):
            return _has_constant_defaults(arguments)
        case ast.Assign([ast.Name()], ast.Lambda(arguments)):
            return _has_constant_defaults(arguments)
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, ast.expr() as value):
            return _is_constant(value)
    return isinstance(statement.node, ast.Pass)


def is_number(statement: Statement, mutable: Collection[str]) -> bool:
    """Whether it works out one number, as `np.sqrt(2 / np.pi)` does."""
    if not isinstance(statement.node, ast.Assign):
        return False
    for node in ast.walk(statement.node.value):
        match node:
            case ast.Name(name) if name not in mutable:
                continue
            case ast.Call(function) if ast.unparse(function).split(".")[-1] in _NUMERIC:
                continue
            case ast.Attribute(_, attribute) if attribute in _NUMERIC:
                continue
        if isinstance(node, ast.Tuple) or not isinstance(node, _ARITHMETIC):
            return False
    return True


def _has_constant_defaults(arguments: ast.arguments) -> bool:
    return all(map(_is_constant, filter(None, [*arguments.defaults, *arguments.kw_defaults])))


def _is_constant(value: ast.expr) -> bool:
    return all(isinstance(n, _ARITHMETIC) and not isinstance(n, ast.Div) for n in ast.walk(value))
