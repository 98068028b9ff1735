"""A module in which one entry point does next to nothing, and still fits its pipeline."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pyengine.shader.source import Change, Source
from pyengine.shader.tree import Module, Node, Symbol, reached

_BUILTIN = re.compile(r"@\s*builtin\s*\(\s*(\w+)")
_WHOLE_NUMBERS = re.compile(r"[iu]32|vec\d[iu]")


class _Output(NamedTuple):
    #: Follows the returned value: ".depth", or nothing if that is no structure.
    access: str
    type: str
    #: Empty for a colour.
    builtin: str


def flat_fragment(module: Module, entry: Symbol, *, keep_alpha: bool = False) -> str:
    """Returns code that puts constant colours on the same pixels, at the same depth."""
    source, outputs = Source(module), list(_outputs(module, entry))
    if entry.type is None:
        return module.code if _discards(entry) else _with_body(source, entry, "")
    lines = []
    for access, kind, builtin in outputs:
        # Blending has short cuts for an alpha of 0 or 1.
        value = f"{kind}({1 if _WHOLE_NUMBERS.search(kind) else 0.5})"
        if keep_alpha and kind.startswith("vec4"):
            value = f"{kind}({value}.rgb, given{access}.a)"
        lines += [] if builtin else [f"made{access} = {value};"]
    kind = source.text(entry.type)
    flatten = f"fn gpulens_out(given: {kind}) -> {kind} {{ var made = given; {' '.join(lines)} "
    if keep_alpha or _chooses_pixels(module, entry):
        code = _through_gpulens_out(source, entry)
    else:
        code = _with_body(source, entry, f"return gpulens_out({kind}());")
    return f"{code}\n{flatten}return made; }}\n"


def counting_fragment(module: Module, entry: Symbol) -> str | None:
    """Returns code that writes 1 to the first target, on the same pixels.

    Returns None if the shader does not choose its pixels, so that any such code will do.
    """
    if not _chooses_pixels(module, entry):
        return None
    assert entry.body
    source = Source(module)
    returns = Change(_arrow(module, entry), entry.body.start, "-> GpulensCount ")
    kept = [output for output in _outputs(module, entry) if output.builtin]
    members = "".join(f", @builtin({o.builtin}) {o.builtin}: {o.type}" for o in kept)
    values = "".join(f", given{output.access}" for output in kept)
    given = f"given: {source.text(entry.type)}" if entry.type else ""
    return (
        f"{_through_gpulens_out(source, entry, returns)}\n"
        f"struct GpulensCount {{ @location(0) one: vec4f{members} }}\n"
        f"fn gpulens_out({given}) -> GpulensCount {{ return GpulensCount(vec4f(1){values}); }}\n"
    )


def coarse_vertex(module: Module, entry: Symbol, cells: tuple[float, float]) -> str:
    """Returns code that snaps vertices to a grid, so the triangles inside one cell vanish."""
    assert entry.type
    source = Source(module)
    (at,) = (each.access for each in _outputs(module, entry) if each.builtin == "position")
    kind, grid = source.text(entry.type), f"vec2f({cells[0] / 2}, {cells[1] / 2})"
    return (
        f"{_through_gpulens_out(source, entry)}\n"
        f"fn gpulens_out(given: {kind}) -> {kind} {{ var made = given; let at = given{at}; "
        f"if at.w > 0 {{ made{at} = vec4f(round(at.xy / at.w * {grid}) / {grid} * at.w, at.zw); }} "
        "return made; }\n"
    )


def empty_kernel(module: Module, entry: Symbol) -> str:
    """Returns code whose kernel only names its resources, which keeps the same barriers."""
    source = Source(module)
    return _with_body(source, entry, naming_resources(entry, source.name))


def naming_resources(entry: Symbol, name: Callable[[Symbol], str]) -> str:
    """Returns statements that do nothing, but use each resource that the entry point uses."""
    bound = [
        symbol
        for symbol in reached(entry)
        if "binding" in symbol.attributes or symbol.space == "immediate"
    ]
    return " ".join(f"_ = {'&' * (symbol.space != 'handle')}{name(symbol)};" for symbol in bound)


def _discards(entry: Symbol) -> bool:
    return any(each.kind == "discard" for symbol in reached(entry) for each in symbol.statements)


def _chooses_pixels(module: Module, entry: Symbol) -> bool:
    return _discards(entry) or any(output.builtin for output in _outputs(module, entry))


def _outputs(module: Module, entry: Symbol) -> Iterator[_Output]:
    if entry.type is None:
        return
    kind = _unaliased(entry.type)
    if kind.symbol is None:
        builtin = _BUILTIN.search(module.code, _arrow(module, entry), entry.type.start)
        yield _Output("", _type_text(kind), builtin[1] if builtin else "")
    for member in kind.symbol.members if kind.symbol else ():
        assert member.type
        names = [node.text for node in member.attributes.get("builtin", ())]
        yield _Output(f".{member.name}", _type_text(member.type), "".join(names[:1]))


def _unaliased(kind: Node) -> Node:
    while kind.symbol and kind.symbol.kind == "alias" and kind.symbol.type:
        kind = kind.symbol.type
    return kind


def _type_text(kind: Node) -> str:
    kind = _unaliased(kind)
    return kind.text + "".join(f"<{_type_text(part)}>" for part in kind.parts)


def _arrow(module: Module, entry: Symbol) -> int:
    """Where what it returns is declared, or would be."""
    assert entry.body
    if entry.type is None:
        return entry.body.start
    return module.code.rindex("->", entry.members_start, entry.type.start)


def _with_body(source: Source, entry: Symbol, body: str) -> str:
    assert entry.body
    return source.module([Change(entry.body.start, entry.body.end, f"{{ {body} }}")])


def _through_gpulens_out(source: Source, entry: Symbol, *others: Change) -> str:
    """Returns the module with the entry point's returns rewritten.

    Each `return` passes its value through `gpulens_out`. The compiler drops what that does.
    """
    assert entry.body
    changes = list(others)
    for each in entry.statements:
        if each.kind == "return":
            value = source.between(each.start + len("return"), each.end - 1)
            changes.append(Change(each.start, each.end, f"return gpulens_out({value});"))
    if entry.type is None:
        changes.append(Change(entry.body.end - 1, entry.body.end - 1, "return gpulens_out();"))
    return source.module(changes)
