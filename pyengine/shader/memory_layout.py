"""Which type of number lies at each byte of a storage buffer, by WGSL's rules of layout."""

from typing import NamedTuple

from pyengine.shader.constants import whole_number
from pyengine.shader.tree import Symbol
from pyengine.shader.types import Type, Types


class Layout(NamedTuple):
    """A type's size and alignment in a buffer, and the type of number at each byte."""

    #: Of an array with no fixed length, that of one element.
    size: int
    align: int
    #: WGSL statements that return F32, F16, I32 or U32 for the byte offset in the variable `at`.
    lookup: str

    @property
    def is_mixed(self) -> bool:
        """Whether the type of number depends on the byte offset."""
        return "at" in self.lookup


#: For a type that is not known. Whole numbers are never called NaN.
RAW_WORDS = Layout(4, 4, "return U32;")


def layout_of(variable: Symbol) -> Layout:
    """Returns the layout of a variable's type, or `RAW_WORDS` if its size is not known."""
    types = Types()
    try:
        return _layout(types.of_symbol(variable), types, is_last=True)
    except _UnknownSizeError:
        return RAW_WORDS


def lookup_by_offset(parts: dict[int, Layout]) -> str:
    """Returns the lookup for parts that start at these offsets, and reach to the next."""
    lookup, previous = "", None
    for offset, part in sorted(parts.items()):
        if not previous:
            lookup = (f"at -= {offset}u; " if offset and part.is_mixed else "") + part.lookup
        elif part.is_mixed or part.lookup != previous.lookup:
            lookup = f"if at >= {offset}u {{ at -= {offset}u; {part.lookup} }} {lookup}"
        previous = part
    return lookup or RAW_WORDS.lookup


class _UnknownSizeError(Exception):
    pass


def _layout(kind: Type, types: Types, *, is_last: bool) -> Layout:
    if kind.structure:
        parts, end, most_align = {}, 0, 1
        for member in (members := kind.structure.members):
            part = _layout(
                types.of_symbol(member), types, is_last=is_last and member is members[-1]
            )
            align = _attribute(member, "align", part.align)
            parts[offset := _rounded_up(end, align)] = part
            end, most_align = offset + _attribute(member, "size", part.size), max(most_align, align)
        return Layout(_rounded_up(end, most_align), most_align, lookup_by_offset(parts))
    if kind.element and (kind.length or is_last):
        element = _layout(kind.element, types, is_last=False)
        stride = _rounded_up(element.size, element.align)
        lookup = (f"at %= {stride}u; " if element.is_mixed else "") + element.lookup
        return Layout(stride * (kind.length or 1), element.align, lookup)
    if not kind.scalar:
        raise _UnknownSizeError
    width = 2 if kind.scalar == "f16" else 4
    align = width * (4 if kind.size == 3 else kind.size)
    return Layout(
        kind.columns * align or kind.size * width, align, f"return {kind.scalar.upper()};"
    )


def _attribute(member: Symbol, name: str, otherwise: int) -> int:
    number = whole_number(member.attributes[name][0]) if name in member.attributes else otherwise
    if not number:
        raise _UnknownSizeError
    return number


def _rounded_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple
