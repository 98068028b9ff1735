"""The values that a statement reads, and short expressions made of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pyengine.shader.flow import root
from pyengine.shader.tree import Node, Symbol, symbols_in
from pyengine.shader.types import Type, Types

#: 0 in every invocation, which no compiler can know.
NIL = "gpulens_nil"
#: Reading these is work of the statement that does it.
MEMORY = ("storage", "workgroup")

_MOST_PARTS = 16


class Input(NamedTuple):
    text: str
    type: Type
    symbol: Symbol | None = None
    #: Where it stands in the code, if it does.
    node: Node | None = None

    @property
    def varies(self) -> bool:
        """Among the invocations of a draw, as far as its declaration tells."""
        return bool(self.symbol and self.symbol.space != "uniform")


def is_constant(node: Node) -> bool:
    return all(s.kind in ("const", "override", "struct", "alias") for s in symbols_in([node]))


def inputs_of(nodes: Iterable[Node], code: str, types: Types) -> Iterator[Input]:
    """Each longest access that takes no work: `light.colour.rgb`, but only `i` of `lights[i]`."""
    waiting = list(nodes)[::-1]
    while waiting:
        node = waiting.pop()
        symbol = root(node)
        indices = (part.parts[1] for part in node.walk() if part.kind == "index")
        if not (symbol and all(map(is_constant, indices))):
            waiting += reversed(node.parts[node.kind == "call" :])
        elif symbol.kind in ("let", "var", "parameter") and symbol.space not in MEMORY:
            yield Input(code[node.start : node.end], types.of(node), symbol, node)


def plain_parts(value: Input, types: Types) -> list[Input]:
    """Its scalars and vectors, up to a limit. An array gives one, which could be any."""
    text, kind = value.text, value.type
    if kind.pointer:
        return []
    if kind.is_plain:
        return [value]
    text = f"({text})" if text.startswith("*") else text
    members = kind.structure.members if kind.structure else []
    parts = [(f"{text}.{member.name}", types.of_symbol(member)) for member in members]
    parts += [(f"{text}[{at}]", kind._replace(columns=0)) for at in range(kind.columns)]
    parts += [(f"{text}[{NIL}]", kind.element)] if kind.element and not kind.texture else []
    inner = (plain_parts(Input(*part, value.symbol), types) for part in parts)
    return [each for found in inner for each in found][:_MOST_PARTS]


def summed(values: Sequence[Input], scalar: str, *, whole: bool = True) -> str:
    """One number that needs all of each value, or only its first part."""
    terms = []
    for text, kind, *_ in values:
        lanes = "xyzw"[: kind.size if whole else 1]
        own = [f"({text}).{lane}" for lane in lanes] if kind.size > 1 else [text]
        terms += own if kind.concrete.scalar == scalar else [f"{scalar}({each})" for each in own]
    return _sum(terms)


def _sum(terms: list[str]) -> str:
    # As a tree, since compilers limit the depth of an expression.
    half = len(terms) // 2
    return f"({_sum(terms[:half])} + {_sum(terms[half:])})" if half else terms[0]


def stand_in(kind: Type, kept: Sequence[Input], others: Sequence[Input]) -> str:
    """A cheap value that needs all of `kept`. A constant would let later work be folded away."""
    chosen = kept or sorted(others, key=lambda each: (not each.varies, each.type != kind))[:1]
    scalar = "f32" if kind.scalar == "bool" else kind.scalar
    working = Type(scalar, kind.size)
    terms = [each.text for each in chosen if each.type == working]
    rest = [each for each in chosen if each.type != working]
    if rest or not terms:
        seed = summed(rest or [Input(NIL, Type("u32"))], scalar, whole=bool(kept))
        # With equal lanes, a GPU would do later work on one of them only.
        lanes = ", ".join(map(str, range(1, kind.size + 1)))
        terms.append(f"({seed} + {working.text}({lanes}))" if kind.size > 1 else seed)
    return f"{kind.text}({_sum(terms)})"


def disguised(value: Input, types: Types) -> str | None:
    """The same value, which a compiler has to take for another."""
    text, kind = value.text, value.type
    if kind.is_plain and kind.scalar != "bool":
        return f"({text} + {kind.concrete.scalar}({NIL}))"
    if kind.pointer or not kind.structure:
        return None
    members = [Input(f"({text}).{m.name}", types.of_symbol(m)) for m in kind.structure.members]
    return f"{kind.text}({', '.join(disguised(each, types) or each.text for each in members)})"
