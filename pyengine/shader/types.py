"""The type of an expression. WGSL has no `typeof`, and a value's stand-in has to name its type."""

import re
from typing import NamedTuple

from pyengine.shader.constants import whole_number
from pyengine.shader.tree import Node, Symbol, symbols_in

#: Of literals that take their type from what they meet, and the types that they become alone.
_ABSTRACT = {"int": "i32", "float": "f32"}
_SCALARS = ("bool", "int", "float", "i32", "u32", "f16", "f32")
_SUFFIXES = {"i": "i32", "u": "u32", "f": "f32", "h": "f16"}
_SHAPED = re.compile(r"(?:vec|mat([234])x)([234])([iufh]?)")
_COMPARING = {"==", "!=", "<", "<=", ">", ">="}


class Type(NamedTuple):
    """A WGSL type. With every field at its default, it is unknown."""

    #: Empty unless it is a scalar, a vector or a matrix.
    scalar: str = ""
    size: int = 1
    columns: int = 0
    #: Of an array, or the texels of a texture.
    element: "Type | None" = None
    structure: Symbol | None = None
    texture: str = ""
    pointer: bool = False
    #: Of an array, if it is known.
    length: int | None = None
    atomic: bool = False
    #: The address space of a pointer that a function takes.
    space: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether the type is a scalar or a vector."""
        return bool(self.scalar) and not self.columns and not self.pointer

    @property
    def concrete(self) -> "Type":
        """The type with `i32` and `f32` in place of WGSL's abstract numbers."""
        element = self.element and self.element.concrete
        return self._replace(scalar=_ABSTRACT.get(self.scalar, self.scalar), element=element)

    @property
    def text(self) -> str:
        """The type as WGSL writes it. Empty if it cannot be written down."""
        scalar = self.concrete.scalar
        if self.length and self.element and self.element.text and not self.pointer:
            return f"array<{self.element.text}, {self.length}>"
        if self.pointer or not scalar:
            return self.structure.name if self.structure and not self.pointer else ""
        if self.columns:
            return f"mat{self.columns}x{self.size}<{scalar}>"
        return f"vec{self.size}<{scalar}>" if self.size > 1 else scalar


UNKNOWN = Type()

_FIXED = {
    **dict.fromkeys(("all", "any", "subgroupAll", "subgroupAny", "subgroupElect"), Type("bool")),
    **dict.fromkeys(("arrayLength", "dot4U8Packed"), Type("u32")),
    **dict.fromkeys(("textureNumLayers", "textureNumLevels", "textureNumSamples"), Type("u32")),
    "dot4I8Packed": Type("i32"),
    "bufferLength": Type("u32"),
    "subgroupBallot": Type("u32", 4),
    "unpack4xI8": Type("i32", 4),
    "unpack4xU8": Type("u32", 4),
}
_TO_SCALAR = ("dot", "length", "distance", "determinant")
_LIKE_THE_FIRST = re.compile(r"subgroup|quad|workgroupUniformLoad|atomic|ldexp|\w+Bits")
#: Every other function of numbers takes `4` for `4.0`.
_TAKING_INTEGERS = re.compile(
    r"abs|clamp|dot|m(in|ax)|select|sign|(count|first|subgroup|quad|atomic|workgroup)\w+|\w+Bits"
)
#: Functions that give a pointer into the buffer that their first argument points to.
BUFFER_VIEWS = ("bufferView", "bufferArrayView")


class Types:
    """Infers and caches the types of symbols and expressions. It falls back on `UNKNOWN`."""

    def __init__(self) -> None:
        self._symbols: dict[Symbol, Type] = {}
        self._nodes: dict[Node, Type] = {}

    def of_symbol(self, symbol: Symbol) -> Type:
        """Returns a declaration's type or, for a function, the type of its result."""
        # What a value names comes first, so that a long chain of constants is no deep recursion.
        waiting, opened = [symbol], set()
        while waiting:
            if (last := waiting[-1]) in self._symbols:
                waiting.pop()
            elif last.value and last not in opened:
                opened.add(last)
                waiting += symbols_in([last.value])
            else:
                found = self._declared(last)
                self._symbols[last] = found if last.kind == "const" else found.concrete
        return self._symbols[symbol]

    def _declared(self, symbol: Symbol) -> Type:
        if symbol.kind == "struct":
            return Type(structure=symbol)
        if symbol.type:
            return self.named(symbol.type)
        return self.of(symbol.value) if symbol.value else UNKNOWN

    def named(self, name: Node, given: Type = UNKNOWN) -> Type:
        """Returns the type that a name stands for. With no template, its element is `given`."""
        if name.symbol:
            return self.of_symbol(name.symbol)
        inner = self.named(name.parts[name.text == "ptr"]) if name.parts else given
        if name.text.startswith("sampler"):
            return Type(texture=name.text)
        if shaped := _SHAPED.fullmatch(name.text):
            scalar = _SUFFIXES.get(shaped[3], inner.scalar or "int")
            scalar = "float" if shaped[1] and scalar == "int" else scalar
            return Type(scalar, int(shaped[2]), int(shaped[1] or 0))
        if name.text.startswith("texture_"):
            format = name.parts[0].text if name.parts else ""
            scalar = {"uint": "u32", "sint": "i32"}.get(format[-4:], inner.scalar or "f32")
            return Type(element=Type(scalar, 1 if "depth" in name.text else 4), texture=name.text)
        if name.text == "ptr":
            return inner._replace(pointer=True, space=name.parts[0].text)
        if name.text in ("atomic", "bitcast", *BUFFER_VIEWS):
            return inner._replace(atomic=name.text == "atomic", pointer=name.text in BUFFER_VIEWS)
        if name.text.endswith("array"):
            return Type(element=inner, length=next(map(whole_number, name.parts[1:]), None))
        return Type(name.text) if name.text in _SCALARS else UNKNOWN

    def of(self, node: Node) -> Type:
        """Returns the type of an expression's value."""
        if node not in self._nodes:
            self._nodes[node] = self._of(node)
        return self._nodes[node]

    def _of(self, node: Node) -> Type:
        if node.kind == "number":
            return Type(_scalar_of(node.text.lower()))
        if node.kind == "name":
            return self.of_symbol(node.symbol) if node.symbol else Type("bool")
        if node.kind == "call":
            return self._called(node.parts[0], [self.of(part) for part in node.parts[1:]])
        if node.kind == "chain":
            return _chained(node.text.split(), [self.of(part) for part in node.parts])
        base = self.of(node.parts[0])
        if node.kind == "unary":
            return base._replace(pointer=node.text == "&")
        if node.kind == "index":
            size = base.size if base.columns else 1
            return base.element or (Type(base.scalar, size) if base.scalar else UNKNOWN)
        members = base.structure.members if base.structure else ()
        member = next((each for each in members if each.name == node.text), None)
        swizzle = Type(base.scalar, len(node.text)) if base.scalar else UNKNOWN
        return self.of_symbol(member) if member else swizzle

    def _called(self, name: Node, arguments: list[Type]) -> Type:
        word = name.text
        if name.symbol or name.parts or word in _SCALARS:
            return self.named(name)
        if _SHAPED.fullmatch(word) or word == "array":
            made = self.named(name, _widest(arguments) or next(iter(arguments), UNKNOWN))
            return made._replace(length=len(arguments)) if word == "array" else made
        if word in _FIXED or not arguments:
            return _FIXED.get(word, UNKNOWN)
        if packing := re.match(r"pack\d|unpack(\d)", word):
            return Type("f32", int(packing[1])) if packing[1] else Type("u32")
        if word.startswith("texture"):
            return _from_texture(word, next((each for each in arguments if each.texture), UNKNOWN))
        if not _TAKING_INTEGERS.fullmatch(word):
            arguments = [a._replace(scalar="float") if a.scalar == "int" else a for a in arguments]
        first = arguments[0]._replace(pointer=False, atomic=False, space="")
        if word == "modf":
            return self._structure(fract=first, whole=first)
        if word == "frexp":
            return self._structure(fract=first, exp=Type("i32", first.size))
        if word == "atomicCompareExchangeWeak":
            return self._structure(old_value=first, exchanged=Type("bool"))
        if _LIKE_THE_FIRST.match(word):
            return first
        if word == "transpose":
            return first._replace(size=first.columns, columns=first.size)
        found = _widest(arguments[:2] if word == "select" else arguments) or UNKNOWN
        return Type(found.scalar) if word in _TO_SCALAR else found

    def _structure(self, **members: Type) -> Type:
        """The result of a built-in function such as `modf`, whose type has no name."""
        symbols = {Symbol("member", name, 0): kind.concrete for name, kind in members.items()}
        self._symbols.update(symbols)
        return Type(structure=Symbol("struct", "", 0, members=list(symbols)))


def _scalar_of(digits: str) -> str:
    if digits.startswith("0x") and "p" not in digits:
        return "float" if "." in digits else {"i": "i32", "u": "u32"}.get(digits[-1], "int")
    return _SUFFIXES.get(digits[-1], "int" if digits.isdigit() else "float")


def _widest(types: list[Type]) -> Type | None:
    """What scalars and vectors become together. None if one of them is something else."""
    if not types or not all(each.scalar for each in types):
        return None
    scalar = max((each.scalar for each in types), key=_SCALARS.index)
    return max(types, key=lambda each: (each.columns, each.size))._replace(scalar=scalar)


def _chained(signs: list[str], operands: list[Type]) -> Type:
    if "&&" in signs or "||" in signs:
        return Type("bool")
    terms = operands[:1]
    for sign, right in zip(signs, operands[1:], strict=True):
        left = terms[-1]
        if sign == "*" and (left.columns or right.columns) and min(left.size, right.size) > 1:
            size, columns = (left.size, right.columns) if left.columns else (right.columns, 0)
            terms[-1] = (_widest([left, right]) or UNKNOWN)._replace(size=size, columns=columns)
        elif sign in ("*", "/", "%"):
            terms[-1] = _widest([left, right]) or UNKNOWN
        elif sign not in ("<<", ">>"):
            terms.append(right)
    found = _widest(terms)
    return Type("bool", found.size) if found and _COMPARING & set(signs) else found or UNKNOWN


def _from_texture(function: str, texture: Type) -> Type:
    if not texture.element:
        return UNKNOWN
    if function == "textureDimensions":
        return Type("u32", 1 if "1d" in texture.texture else 3 if "3d" in texture.texture else 2)
    return texture.element._replace(size=4) if "Gather" in function else texture.element
