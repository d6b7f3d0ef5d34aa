"""One document as a run from the top: what each name means at each point, and what is checked."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from course_lib.submissions.effects import Effects, effects_of, only_names
from course_lib.submissions.files import Document
from course_lib.submissions.given import untouched_cells
from course_lib.submissions.statements import Statement

MOST_NEEDED = 500
#: The code under these magics sets none of the notebook's names.
_NOT_RUN = re.compile(r"\s*%%(writefile|file|timeit)")
_CHOICES = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.comprehension)
_AT_HAND = {*dir(builtins), "display", "get_ipython"}


@dataclass
class Slice:
    """The statements that give some names the values that they have at one point."""

    statements: list[Statement] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    """All that were looked up on the way."""
    unbound: set[str] = field(default_factory=set)
    """Those that nothing above that point defines."""
    replacing: set[Statement] = field(default_factory=set)
    """The statements whose failure would leave an earlier value in force."""


class Timeline:
    def __init__(
        self, document: Document, statements: Sequence[Statement], exercises: Collection[str]
    ) -> None:
        self.document, self._exercises = document, exercises
        idle = {cell for cell, source in document.cells if _NOT_RUN.match(source)}
        self.statements = [s for s in statements if s.cell not in idle]
        self.position = {s: i for i, s in enumerate(self.statements)}
        self._effects: dict[Statement, Effects] = {}
        self._touching: dict[str, list[Statement]] = {}
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in statement.binds:
                self.binders[name].append(statement)

    @cached_property
    def own(self) -> list[Statement]:
        """The statements of the cells that the learner wrote or edited."""
        given = untouched_cells(self.document)
        return [s for s in self.statements if s.cell not in given]

    @cached_property
    def acting(self) -> list[Statement]:
        """Those of them that do more than give something a name."""
        return [s for s in self.own if not s.is_import and not only_names(s)]

    def effects(self, statement: Statement) -> Effects:
        if statement not in self._effects:
            self._effects[statement] = effects_of(statement)
        return self._effects[statement]

    @cached_property
    def _users(self) -> dict[str, list[Statement]]:
        users = defaultdict(list)
        for statement in (s for s in self.own if not s.is_import):
            for name in statement.uses:
                users[name].append(statement)
        return users

    def reaching(self, names: Iterable[str], ends: Collection[Statement] = ()) -> set[Statement]:
        """The learner's statements that read one of these names, or read what was made from one.

        What the statements in `ends` make is not followed.
        """
        waiting, found = list(names), set[Statement]()
        seen = set(waiting)
        for name in waiting:
            for user in self._users.get(name, ()):
                found.add(user)
                if user not in ends:
                    waiting += user.binds - seen
                    seen |= user.binds
        return found

    def doing(self, test: Callable[[Effects], object]) -> tuple[set[Statement], set[Statement]]:
        """The acting statements with such an effect, and those that may call a function with it."""
        having = {s for s in self.own if not s.is_import and test(self.effects(s))}
        functions = [name for s in having if self.effects(s).has_function for name in s.binds]
        callers = self.reaching(functions) if functions else set()
        return having.intersection(self.acting), callers.intersection(self.acting)

    @cached_property
    def checks(self) -> dict[Statement, frozenset[str] | None]:
        """Each statement that may call `check`, with the exercises if it plainly checks those."""
        direct, through = self._names_for_check()
        cells = {n for n, source in self.document.cells if any(name in source for name in direct)}
        mentioning = (s for s in self.statements if s.cell in cells)
        plain = {s: names for s in mentioning if (names := self._plainly_checked(s, direct))}
        ways = direct | through
        if not ways or all(s in plain for s in self.acting):
            return dict(plain)
        # The result of a check does not check again, but a function or an alias does.
        unclear = self.reaching(ways, plain).intersection(self.acting)
        first = min(ways.values())
        return {s: plain.get(s) for s in self.statements[first:] if s in plain or s in unclear}

    def _names_for_check(self) -> tuple[dict[str, int], dict[str, int]]:
        """What `check` is called, and what else leads to it, each with its first position."""
        direct: dict[str, int] = {}
        through: dict[str, int] = {}
        cells = {cell for cell, source in self.document.cells if "course_lib" in source}
        for statement in (s for s in self.statements if s.cell in cells):
            at = self.position[statement]
            for node in statement.nodes:
                match node:
                    case ast.ImportFrom("course_lib", aliases):
                        for alias in (a for a in aliases if a.name in ("check", "*")):
                            direct.setdefault(alias.asname or "check", at)
                            if statement.is_definition:  # imported inside a function
                                through |= dict.fromkeys(statement.binds, at)
                    case ast.Import(aliases):
                        for alias in aliases:
                            name = alias.asname or alias.name.partition(".")[0]
                            if alias.name == "course_lib" or name == "course_lib":
                                through.setdefault(name, at)
        for name in list(direct):
            if not all(s.is_import for s in self.binders.get(name, ())):
                through[name] = direct.pop(name)
        return direct, through

    def _plainly_checked(self, statement: Statement, direct: dict[str, int]) -> frozenset[str]:
        node, at = statement.node, self.position[statement]
        if not isinstance(node, ast.Expr | ast.Assign | ast.Assert):
            return frozenset()
        names, mentions = [], 0
        for part in statement.outer_nodes:
            match part:
                case ast.Call(ast.Name(f), [ast.Name(name)], []) if direct.get(f, at) < at:
                    names.append(name)
                case ast.Name(name) if name in direct:
                    mentions += 1
                case _ if isinstance(part, _CHOICES) or hasattr(part, "generators"):
                    return frozenset()
        is_plain = mentions == len(names) and all(name in self._exercises for name in names)
        # `[check(f), g()]` may fail before it comes to the check.
        calls = sum(isinstance(part, ast.Call) for part in statement.outer_nodes)
        return frozenset(names if is_plain and calls <= len(names) + 1 else ())

    def slice(self, wanted: Iterable[tuple[str, int]], answer: str) -> Slice:
        """What must run for each name to have the value that it has at its position.

        A function reads its globals when it is called, so a name is followed with two positions:
        where it is read, and where the functions that it leads to are called.
        """
        found, chosen = Slice(), set[Statement]()
        waiting = [(name, at, at) for name, at in wanted]
        seen = set(waiting)
        for name, at, called in waiting:
            suppliers = self._suppliers(name, at, answer, found)
            found.names.add(name)
            if name not in _AT_HAND and all("*" in s.binds for s in suppliers):
                found.unbound.add(name)
            chosen.update(suppliers)
            if len(chosen) > MOST_NEEDED:
                raise ValueError(f"it depends on more than {MOST_NEEDED} statements")
            for supplier in (s for s in suppliers if not s.is_import):
                here = self.position[supplier]
                times = [] if only_names(supplier) else [(here, here), (here, called)]
                if self.effects(supplier).has_function:
                    times.append((called, called))
                further = {(used, *time) for used in supplier.uses for time in times} - seen
                waiting += sorted(further)
                seen |= further
        found.unbound -= {n for s in chosen if not s.is_import for n in self.effects(s).rebinds}
        found.statements = sorted(chosen, key=self.position.__getitem__)
        return found

    def _suppliers(self, name: str, at: int, answer: str, found: Slice) -> list[Statement]:
        """Back from a position to the last statement that sets the name whatever it was before."""
        above = [s for s in self._touches(name, answer) if self.position[s] < at]
        for index in reversed(range(len(above))):
            statement = above[index]
            if name in statement.binds and statement.always_binds:
                if index:
                    found.replacing.add(statement)
                # `import a.b` adds to what `import a` made.
                is_package = isinstance(statement.node, ast.Import)
                before = [s for s in above[:index] if is_package and isinstance(s.node, ast.Import)]
                return before + above[index:]
        return above

    def _touches(self, name: str, answer: str) -> list[Statement]:
        """The statements that may set the name, or change its object, short of using the answer."""
        key = f"{answer} {name}"
        if key not in self._touching:
            binders = self.binders.get(name, [])
            # `np.seterr(...)` and the like do not build up `np`.
            is_module = all(s.is_import for s in binders)
            touching = {*binders, *self.binders.get("*", ())}
            if not is_module and not all(map(only_names, binders)):
                touching.update(s for s in self.statements if name in s.changes)
            direct, calling = self.doing(
                lambda e: (
                    name in e.rebinds or name in e.alters or (not is_module and name in e.asks)
                )
            )
            touching |= direct - self.checks.keys()
            if calling:
                touching |= calling - self.reaching([answer]) - self.checks.keys()
            self._touching[key] = sorted(touching, key=self.position.__getitem__)
        return self._touching[key]
