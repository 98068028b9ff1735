"""A module's code, changed so that an edit can be put anywhere in it and still compile."""

import bisect
import re
from collections.abc import Iterable
from typing import NamedTuple

from pyengine.shader.tree import Module, Node, Statement, Symbol

#: The names that edits are written with.
_NEEDED = re.compile(
    r"vec[234][iufh]?|mat[234]x[234]|array|[iuf]32|f16|bool|bitcast|min|max|round|atomicStore"
    r"|atomicLoad|textureStore|private|gpulens_\w*"
)
_UNIFORMITY_RULES = ("derivative_uniformity", "subgroup_uniformity")


class Change(NamedTuple):
    """Text that replaces the code between two offsets."""

    start: int
    end: int
    text: str


class Source:
    """Renames each declaration that hides a name, and turns off the rules about uniformity.

    An edit mixes in values that are the same in all invocations, which a compiler cannot know.
    """

    def __init__(self, module: Module) -> None:
        self._code, outer = module.code, module.symbols.values()
        inner = [s.declared for function in outer for s in function.statements if s.declared]
        inner += [parameter for each in outer if each.body for parameter in each.members]
        hiding = [
            s for s in inner if s.shadows or s.name in module.symbols or _NEEDED.fullmatch(s.name)
        ]
        hiding += [s for s in outer if _NEEDED.fullmatch(s.name) and _may_be_renamed(s)]
        self._names = {symbol: f"gpulens_name{at}" for at, symbol in enumerate(hiding)}
        #: The names that the module still declares, and which therefore are not WGSL's own.
        self.declared = {symbol.name for symbol in outer if symbol not in self._names}
        named = [(symbol.start, symbol) for symbol in hiding]
        named += [
            (at, node.symbol)
            for at, node in module.mentions
            if node.symbol and node.symbol in self._names
        ]
        changes = [Change(at, at + len(s.name), self._names[s]) for at, s in named]
        for severity, rule in module.diagnostics:
            if rule.text in _UNIFORMITY_RULES:
                changes.append(Change(severity.start, severity.end, "off"))
        self._changes = sorted(changes)
        rules = _UNIFORMITY_RULES if "subgroups" in module.code else _UNIFORMITY_RULES[:1]
        self._directives = "".join(f"diagnostic(off, {rule});" for rule in rules)

    def name(self, symbol: Symbol) -> str:
        """Returns what a symbol is called in the changed code."""
        return self._names.get(symbol, symbol.name)

    def text(self, part: Node | Statement, changes: Iterable[Change] = ()) -> str:
        """Returns the code of one expression or statement, with the changes made."""
        return self.between(part.start, part.end, changes)

    def module(self, changes: Iterable[Change]) -> str:
        """Returns the code of the whole module, with the changes made."""
        return self._directives + self.between(0, len(self._code), changes)

    def between(self, start: int, end: int, changes: Iterable[Change] = ()) -> str:
        """Returns the code between two offsets. A change inside another is left out."""
        first, last = (bisect.bisect_left(self._changes, (at,)) for at in (start, end))
        every, pieces = [*changes, *self._changes[first:last]], []
        for change in sorted(every, key=lambda c: (c.start, c.end > c.start, -c.end)):
            if change.start >= start:
                pieces += [self._code[start : change.start], change.text]
                start = change.end
        return "".join([*pieces, self._code[start:end]])


def _may_be_renamed(symbol: Symbol) -> bool:
    """Returns whether nothing depends on a symbol's name.

    A pipeline knows an entry point or an override by its name, and a `Type` a structure.
    """
    is_entry = symbol.attributes.keys() & {"vertex", "fragment", "compute"}
    return not is_entry and symbol.kind not in ("override", "struct")
