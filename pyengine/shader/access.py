"""Which scalars of which variable an expression such as `(*p).colour.rg` names."""

from typing import NamedTuple

from pyengine.shader.constants import whole_number
from pyengine.shader.tree import Node, Symbol
from pyengine.shader.types import BUFFER_VIEWS, UNKNOWN, Type, Types

#: A variable of every variant. It is 0 in every invocation, which no compiler can know.
NIL = "gpulens_nil"
#: Stands for any element of an array, and is valid WGSL for one that could be any.
ANY_ELEMENT = f"[{NIL}]"


class Scalar(NamedTuple):
    """One number in a variable, a value or a parameter, or in what a function returns."""

    symbol: Symbol
    #: What follows the symbol's name, such as ".lights[2].colour.x".
    path: str
    #: The same with `ANY_ELEMENT` for each index of an array, whose elements are not told apart.
    key: str
    #: Its `scalar` is empty if the type is unknown, or a texture's.
    type: Type


class Access(NamedTuple):
    """A variable, a `let` or a parameter, or a part of one, as an expression names it."""

    #: Never a `let` that holds a pointer or a texture: that is followed to what it names.
    symbol: Symbol
    #: The members and elements on the way, as in `Scalar`, and the type that they lead to.
    path: str
    key: str
    type: Type
    #: Which scalars of a vector or a matrix it picks. None is all of them.
    picked: tuple[int, ...] | None = None
    #: Whether it is not known which of the picked scalars it means, as in `colour[i]`.
    uncertain: bool = False
    #: The indices on the way that are not plain constants.
    indices: tuple[Node, ...] = ()


class Accesses:
    """Finds the `Access` of each expression, and the scalars that it covers."""

    def __init__(self, types: Types) -> None:
        self._types = types
        self._found: dict[Node, Access | None] = {}
        self._layouts: dict[Type, list[tuple[str, Type]]] = {}

    def of(self, node: Node) -> Access | None:
        """Returns what the node names. None unless that is in a variable, `let` or parameter."""
        if node not in self._found:
            self._found[node] = self._resolve(node)
        return self._found[node]

    def whole(self, symbol: Symbol) -> Access:
        """Returns all of a symbol: for a pointer its target, and for a function its result."""
        return Access(symbol, "", "", self._types.of_symbol(symbol))

    def scalars(self, access: Access) -> list[Scalar]:
        """Returns each scalar that the access covers."""
        layout = self.layout(access.type)
        picked = layout if access.picked is None else [layout[at] for at in access.picked]
        return [Scalar(access.symbol, access.path + p, access.key + p, kind) for p, kind in picked]

    def layout(self, kind: Type) -> list[tuple[str, Type]]:
        """Returns the path to each scalar of a type, and its type. An array has one element."""
        if kind not in self._layouts:
            parts = self._parts(kind)
            inner = [(to + path, leaf) for to, part in parts for path, leaf in self.layout(part)]
            self._layouts[kind] = inner or [("", Type(kind.concrete.scalar, atomic=kind.atomic))]
        return self._layouts[kind]

    def space(self, symbol: Symbol) -> str:
        """Returns a symbol's address space: "function" for a value, "handle" for a texture."""
        kind = self._types.of_symbol(symbol)
        if symbol.kind == "parameter" and kind.pointer:
            return kind.space
        return symbol.space or ("handle" if kind.texture else "function")

    def is_own(self, symbol: Symbol) -> bool:
        """Returns whether each invocation has its own copy of the symbol."""
        return self.space(symbol) in ("function", "private")

    def is_alias(self, symbol: Symbol) -> bool:
        """Returns whether the symbol is a `let` that only names a variable or a texture."""
        kind = self._types.of_symbol(symbol)
        return symbol.kind == "let" and bool(kind.pointer or kind.texture)

    def _parts(self, kind: Type) -> list[tuple[str, Type]]:
        if kind.structure:
            return [(f".{m.name}", self._types.of_symbol(m)) for m in kind.structure.members]
        if kind.columns:
            return [(f"[{at}]", Type(kind.scalar, kind.size)) for at in range(kind.columns)]
        if kind.size > 1:
            return [(f".{lane}", Type(kind.scalar)) for lane in "xyzw"[: kind.size]]
        return [(ANY_ELEMENT, kind.element)] if kind.element and not kind.texture else []

    def _resolve(self, node: Node) -> Access | None:
        if node.kind == "name":
            symbol = node.symbol
            if not symbol or symbol.kind not in ("let", "var", "parameter"):
                return None
            return (
                self.of(symbol.value)
                if symbol.value and self.is_alias(symbol)
                else self.whole(symbol)
            )
        if node.kind == "unary" and node.text in "*&":
            return self.of(node.parts[0])
        if node.kind == "call" and node.parts[0].text in BUFFER_VIEWS and not node.parts[0].symbol:
            buffer = self.of(node.parts[1])
            return buffer and buffer._replace(
                type=UNKNOWN, indices=(*buffer.indices, *node.parts[2:])
            )
        base = self.of(node.parts[0]) if node.kind in ("member", "index") else None
        return base and self._step(base, node)

    def _step(self, base: Access, node: Node) -> Access:
        kind = self._types.of(node)
        at = whole_number(node.parts[1]) if node.kind == "index" else None
        if node.kind == "index" and at is None:
            base = base._replace(indices=(*base.indices, node.parts[1]))
        if base.type.structure or base.type.element:
            key = ANY_ELEMENT if base.type.element else f".{node.text}"
            path = key if at is None else f"[{at}]"
            return base._replace(path=base.path + path, key=base.key + key, type=kind)
        if base.uncertain or not base.type.scalar or (node.kind == "index" and at is None):
            return base._replace(uncertain=True)
        picked = base.picked or range(len(self.layout(base.type)))
        if at is None:
            return base._replace(picked=tuple(picked[lane] for lane in swizzled(node.text)))
        return base._replace(picked=tuple(picked[at * kind.size : (at + 1) * kind.size]))


def swizzled(letters: str) -> list[int]:
    """Returns the components that a swizzle picks: [2, 0] for "zx" and for "br"."""
    return ["xyzwrgba".index(letter) % 4 for letter in letters]
