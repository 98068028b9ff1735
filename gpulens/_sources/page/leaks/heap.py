"""Sums V8's samples of the live heap by the function that allocated them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from gpulens._browser.devtools import Params
from pyengine.analysis.usage.retention import ANY_ARRAY
from pyengine.capture.stack import StackFrame

Stack = tuple[StackFrame, ...]
#: A shorter name is a minifier's, for a class with no constructor of its own.
_CLASS = re.compile(r"Map|Set|[A-Z]\w{3,}")
#: Arrays and typed arrays both have these.
_COPYING = ("slice", "from", "map", "filter", "toSorted")


@dataclass(slots=True)
class Allocator:
    """The live bytes that one function allocated."""

    #: By stack, innermost first.
    by_stack: Counter[Stack] = field(default_factory=Counter)
    #: By the built-in that it called, such as "Float32Array".
    by_builtin: Counter[str] = field(default_factory=Counter)

    @property
    def shape(self) -> str:
        """What it allocates, if the built-ins that it calls tell. Otherwise empty."""
        ((builtin, _),) = self.by_builtin.most_common(1)
        if _CLASS.fullmatch(builtin):
            return builtin
        copied = sum(self.by_builtin[each] for each in _COPYING)
        return ANY_ARRAY if 4 * copied >= self.by_builtin.total() else ""


def allocators_of(profile: Params) -> dict[StackFrame, Allocator]:
    """Returns the functions in a `SamplingHeapProfile`."""
    found: dict[StackFrame, Allocator] = {}
    for stack, builtin, size_bytes in _walk(profile["head"]):
        if stack:
            allocator = found.setdefault(stack[0], Allocator())
            allocator.by_stack[stack] += size_bytes
            allocator.by_builtin[builtin] += size_bytes
    return found


def _walk(head: Params) -> Iterator[tuple[Stack, str, int]]:
    waiting: list[tuple[Params, Stack]] = [(head, ())]
    while waiting:
        node, stack = waiting.pop()
        frame = StackFrame.from_devtools(node["callFrame"])
        stack = (frame, *stack) if frame.url else stack
        if node["selfSize"]:
            yield stack, "" if frame.url else frame.function, int(node["selfSize"])
        waiting += [(child, stack) for child in node["children"]]
