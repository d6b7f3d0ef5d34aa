"""An answer as it stood when the learner last checked it, in a run from the top.

Following names gives a slice of the document, which is quick to run. Where the text cannot show
that the slice does what the whole run would, the learner's own statements are replayed instead.
"""

import ast
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from course_lib.sandbox.program import Program, Step
from course_lib.submissions import modules
from course_lib.submissions.effects import is_number, only_names
from course_lib.submissions.given import lesson_cells
from course_lib.submissions.magics import RESET
from course_lib.submissions.statements import Statement, root_name
from course_lib.submissions.timeline import Slice, Timeline

_QUICK = {"numpy", "course_lib", *sys.stdlib_module_names}
_OFFERED = ("check", "blocks", "solution", "*")
_WRITE = """\
__import__("os").makedirs(__import__("os").path.dirname({path!r}) or ".", exist_ok=True)
__import__("pathlib").Path({path!r}).write_text({text!r}, encoding="utf-8")"""


class Checked:
    """`since` is the cell and line of the last definition: a check above it does not count."""

    def __init__(
        self,
        name: str,
        timeline: Timeline,
        since: tuple[int, int],
        scripts: Mapping[str, str],
        garbled: Collection[str],
    ) -> None:
        self.name, self._timeline, self._garbled = name, timeline, garbled
        self._written = modules.written_by(timeline.document)
        self._scripts = scripts
        later = [s for s in timeline.checks if (s.cell, s.node.end_lineno or 0) >= since]
        self._all_checks = [
            s
            for s in later
            if self.name in (timeline.checks[s] or ())
            or (timeline.checks[s] is None and s in self._about_it)
        ]
        plain = [i for i, s in enumerate(self._all_checks) if timeline.checks[s]]
        self.checks = self._all_checks[plain[-1] if plain else 0 :]
        """The statements of which one makes the last check, if any does."""

    @cached_property
    def _about_it(self) -> set[Statement]:
        """The statements that may get hold of the answer, under any name."""
        timeline = self._timeline
        binders = timeline.binders.get(self.name, ())
        values = (getattr(s.node, "value", None) for s in binders)
        known_as = {self.name, *(value.id for value in values if isinstance(value, ast.Name))}
        known_as |= {name for statement in self._elsewhere for name in statement.binds}
        reflective = timeline.doing(lambda effects: effects.is_reflective)
        return timeline.reaching(known_as).union(binders, self._elsewhere, *reflective)

    @cached_property
    def _elsewhere(self) -> list[Statement]:
        """The statements that mention its namesake in a module, a class or a function."""

        def is_one(node: ast.AST, statement: Statement) -> bool:
            match node:
                case ast.Attribute(owner, self.name):
                    return root_name(owner) != "blocks"
                case ast.alias(self.name, str()) | ast.FunctionDef(self.name):
                    return self.name not in statement.binds
            return False

        return [s for s in self._timeline.own if any(is_one(node, s) for node in s.nodes)]

    @cached_property
    def _moment(self) -> int:
        return self._timeline.position[self.checks[-1]]

    def _slice_at(self, position: int) -> Slice:
        return self._timeline.slice([(self.name, position)], self.name)

    @cached_property
    def slice(self) -> Slice:
        return self._slice_at(self._moment)

    @cached_property
    def at_the_end(self) -> Slice:
        """The answer as the whole document leaves it."""
        return self._slice_at(len(self._timeline.statements))

    @property
    def is_redefined_later(self) -> bool:
        """Whether a function that it needs is written again below its last check."""
        position = self._timeline.position
        return any(
            s.is_definition and position[s] > self._moment for s in self.at_the_end.statements
        )

    @cached_property
    def unsure(self) -> list[Statement]:
        """The statements that may make the slice's verdict differ from the whole run's."""
        timeline, chosen = self._timeline, self.slice.statements
        is_certain = timeline.checks[self.checks[0]] is not None
        others = [self._slice_at(timeline.position[s]) for s in self.checks[:-1]]
        others += [] if is_certain else [self.at_the_end]
        unsure = [s for s in self.checks if any(o.statements != chosen for o in others)]
        if unclear := [s for s in self.checks if timeline.checks[s] is None]:
            binders = timeline.binders.get(self.name, ())
            # Such a check may be of an earlier version, kept under another name.
            is_kept = len(binders) > 1 and any(
                isinstance(s.node, ast.Assign | ast.Expr) and s not in timeline.checks
                for s in timeline.reaching([self.name])
                if timeline.position[s] < timeline.position[binders[-1]]
            )
            unsure += unclear if self._elsewhere or is_kept else []
        unsure += [s for s in chosen if not s.is_import and timeline.effects(s).is_reflective]
        names, state = self.slice.names, self._state()
        meddling = set[Statement]().union(
            *timeline.doing(lambda e: e.is_reflective or names & (e.rebinds | e.alters)),
            timeline.reaching(state).intersection(timeline.acting) if state else (),
            (s for s in self.checks if names & s.binds),
        )
        if setting := set[Statement]().union(*timeline.doing(lambda e: e.sets_attribute)):
            meddling |= setting & timeline.reaching(names)
        first = min((timeline.position[s] for s in chosen), default=0)
        meddling -= {s for s in meddling if timeline.position[s] < first and RESET in s.lines}
        # A plain check reads the answer before it runs it.
        end = self._moment + (timeline.checks[self.checks[-1]] is None)
        unsure += [s for s in meddling.difference(chosen) if timeline.position[s] < end]
        return sorted(set(unsure), key=timeline.position.__getitem__)

    def _state(self) -> set[str]:
        """The slice's names for things that can change without being assigned again."""
        state: set[str] = set()
        handles: set[str] = set()
        for statement in self.slice.statements:
            if statement.is_import:
                if modules.imported([statement], self._files):
                    state |= self.slice.unbound if "*" in statement.binds else statement.binds
                    # The same module may be changed through another import of it.
                    imports = (s for s in self._timeline.own if isinstance(s.node, ast.Import))
                    handles = {
                        n for s in imports if modules.imported([s], self._files) for n in s.binds
                    }
            elif not (only_names(statement) or is_number(statement, state)):
                state |= statement.binds
        return state & self.slice.names | handles

    @property
    def fallible(self) -> list[Statement]:
        """Those in the slice whose own failure may be for want of what the slice left out."""
        replacing = self.slice.replacing
        return [
            s
            for s in self.slice.statements
            if not only_names(s) and (s in replacing or not (s.is_import and self._is_quick(s)))
        ]

    @cached_property
    def fragile(self) -> list[Statement]:
        """Those in the slice that an error may have skipped, which would leave an earlier value."""
        timeline = self._timeline
        return [
            s
            for s in self.slice.statements
            if s in self.slice.replacing
            and (
                s.place in self._garbled
                or any(a.cell == s.cell and a.node.lineno < s.node.lineno for a in timeline.acting)
            )
        ]

    @cached_property
    def _files(self) -> dict[str, str]:
        """Python imports a file once, so what is written to it after that is not seen."""
        files = dict(self._scripts)
        for cell, path, text in self._written:
            above = (s for s in self._timeline.statements if s.cell < cell and s.is_import)
            is_loaded = path in files and modules.imported(above, {path: text})
            is_late = self.checks and cell > self.checks[-1].cell
            if not is_late and (self._reloads or not is_loaded):
                files[path] = text
        return files

    @cached_property
    def _reloads(self) -> bool:
        return any("%autoreload" in source for _, source in self._timeline.document.cells)

    def program(self, statements: Sequence[Statement]) -> Program:
        return Program(
            statements=tuple((s.place, s.source) for s in statements),
            cells={s.place: s.lines for s in statements},
            files=self._files if modules.imported(statements, self._files) else {},
            subject=self.name,
            in_order=True,
        )

    def replay(self, exercises: Collection[str], *, strict: bool = False) -> Program:
        """The learner's own statements, and those of the course's that the answer needs."""
        timeline = self._timeline
        acting = [s for s in (*self.unsure, *self._all_checks) if not timeline.checks.get(s)]
        wanted = [(name, timeline.position[s]) for s in acting for name in s.uses]
        wanted += [(self.name, timeline.position[s]) for s in self.checks]
        matter = {*timeline.slice(wanted, self.name).statements, *self.unsure, *self._all_checks}
        imports = (s for s in timeline.statements if s.is_import and self._is_quick(s))
        lesson = lesson_cells(timeline.document)
        own = (s for s in timeline.own if s.cell not in lesson)
        chosen = [
            s
            for s in sorted({*matter, *own, *imports}, key=timeline.position.__getitem__)
            if timeline.position[s] <= self._moment
            and (s in matter or strict or not s.is_import or self._is_quick(s))
            and not (strict and s.place in self._garbled and s not in self.checks)
        ]
        steps = [
            (s.cell, Step(s.place, s.source, s in matter, s in self._all_checks)) for s in chosen
        ]
        if not self._reloads:
            steps += [(w.cell, Step("", _WRITE.format(**w._asdict()))) for w in self._written]
        return replace(
            self.program(chosen),
            statements=(),
            files=self._files if self._reloads else self._scripts,
            steps=tuple(step for _, step in sorted(steps, key=lambda pair: pair[0])),
            exercises=tuple(exercises),
            strict=strict,
        )

    def _is_quick(self, statement: Statement) -> bool:
        """A plotting library takes longer to import than a whole class takes to grade."""
        node = statement.node
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("course_lib"):
            return node.module == "course_lib" and node.names[0].name in _OFFERED
        own = modules.imported([statement], self._files)
        return modules.modules_of(statement) <= _QUICK | own
