"""What each scalar of an expression's value is computed from.

In `a * length(b)`, the result's x needs `a.x` and all of `b`. A compiler drops what nothing needs,
one scalar at a time, so a stand-in has to need the same scalars as the expression that it replaces.
"""

import itertools
import re
from collections.abc import Iterable

from pyengine.shader.access import Accesses, Scalar, swizzled
from pyengine.shader.tree import Node
from pyengine.shader.types import Type, Types

#: What one scalar of a value needs. A call of the module's own function needs that one's result.
Inputs = tuple[Scalar, ...]

_CONSTRUCTOR = re.compile(r"vec[234].?|mat[234]x[234].?|array|bitcast|[iuf]32|f16|bool")
_BY_COMPONENT = re.compile(
    r"abs|a?(sin|cos|tan)h?|atan2|ceil|clamp|count\w+|degrees|dpd\w+|exp2?|first\w+Bit|floor|fma"
    r"|fract|fwidth\w*|inverseSqrt|ldexp|log2?|m(ax|in|ix)|pow|quantizeToF16|radians|round|saturate"
    r"|select|sign|(smooth)?step|sqrt|trunc|\w+Bits"
)


def constructs(node: Node) -> bool:
    """Returns whether the node is a call that only puts values together, or converts them."""
    if node.kind != "call":
        return False
    name = node.parts[0]
    return not name.symbol.body if name.symbol else bool(_CONSTRUCTOR.fullmatch(name.text))


def merged(inputs: Iterable[Iterable[Scalar]]) -> Inputs:
    """Returns the scalars of all these inputs in order, each once."""
    return tuple(dict.fromkeys(itertools.chain.from_iterable(inputs)))


class InputFinder:
    """Finds the scalars that each part of an expression's value is computed from."""

    def __init__(self, types: Types, accesses: Accesses) -> None:
        self._types, self._accesses = types, accesses
        self._found: dict[Node, list[Inputs]] = {}

    def by_scalar(self, node: Node) -> list[Inputs]:
        """Returns the inputs of each scalar, in the order of `Accesses.layout`."""
        if node not in self._found:
            count = len(self._accesses.layout(self._types.of(node)))
            found = self._find(node, count)
            self._found[node] = found if len(found) == count else [merged(found)] * count
        return self._found[node]

    def of(self, nodes: Iterable[Node]) -> Inputs:
        """Returns all that these expressions read."""
        return merged(inputs for node in nodes for inputs in self.by_scalar(node))

    def _find(self, node: Node, count: int) -> list[Inputs]:
        """Returns the inputs of each of an expression's `count` scalars.

        A list of another length than `count` says that each scalar needs all that it holds.
        """
        accesses = self._accesses
        if access := accesses.of(node):
            indices = self.of(access.indices)
            if not accesses.is_own(access.symbol):
                return [(Scalar(access.symbol, "", "", Type()), *indices)]
            scalars = accesses.scalars(access)
            return [(*scalars, *indices)] if access.uncertain else [(s, *indices) for s in scalars]
        if node.kind == "call":
            return self._of_call(node, count)
        if node.kind == "member" and self._types.of(node.parts[0]).is_plain:
            return [self.by_scalar(node.parts[0])[lane] for lane in swizzled(node.text)]
        if node.kind in ("member", "index"):
            return [self.of(node.parts)]
        return self._by_component(node.parts, count) if node.kind in ("unary", "chain") else []

    def _of_call(self, node: Node, count: int) -> list[Inputs]:
        name, *arguments = node.parts
        if name.symbol and name.symbol.body:
            given = self.of(arguments)
            return [(*given, s) for s in self._accesses.scalars(self._accesses.whole(name.symbol))]
        if constructs(node):
            scalars = [inputs for each in arguments for inputs in self.by_scalar(each)]
            return scalars if len(scalars) == count else [merged(scalars)]
        if _BY_COMPONENT.fullmatch(name.text):
            return self._by_component(arguments, count)
        return [self.of(arguments)]

    def _by_component(self, operands: list[Node], count: int) -> list[Inputs]:
        if not all(self._types.of(each).is_plain for each in operands):
            return [self.of(operands)]
        found = [self.by_scalar(each) for each in operands]
        return [merged(each[lane % len(each)] for each in found) for lane in range(count)]
