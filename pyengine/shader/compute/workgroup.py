"""Reads a kernel's workgroup size, and writes the kernel with another."""

import math
from collections.abc import Mapping
from dataclasses import replace

from pyengine.shader.constants import whole_number
from pyengine.shader.source import Change, Source
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Module, Node, Symbol, reached, symbols_in
from pyengine.shader.types import Types

#: Along x, y and z.
Size = tuple[int, int, int]

_TOGETHER = ("workgroupBarrier", "storageBarrier", "textureBarrier", "subgroup", "quad")


def declared_size(module: Module, entry: Symbol, constants: Mapping[str, float]) -> Size:
    """Returns the size, given a pipeline's `constants`. Raises `WgslError` if it is not known."""
    sides = []
    for node in entry.attributes["workgroup_size"]:
        if not (side := whole_number(_overridden(node, constants))):
            raise WgslError(module.code, node.start, "write this workgroup size as a plain number")
        sides.append(side)
    x, y, z = (*sides, 1, 1)[:3]
    return x, y, z


def cooperates(entry: Symbol) -> bool:
    """Returns whether a workgroup's threads share memory, values or barriers."""
    symbols = reached(entry)
    nodes = (
        n for s in symbols for each in s.statements for e in each.expressions for n in e.walk()
    )
    return any(symbol.space == "workgroup" for symbol in symbols) or any(
        node.kind == "name" and not node.symbol and node.text.startswith(_TOGETHER)
        for node in nodes
    )


def shaped(threads: int, extent: Size) -> Size:
    """Returns a size of up to `threads`, a power of two, that suits a grid of `extent` threads."""
    sides = [1, 1, 1]
    while math.prod(sides) < threads and (roomy := [a for a in range(3) if sides[a] < extent[a]]):
        sides[min(roomy, key=sides.__getitem__)] *= 2
    return sides[0], sides[1], sides[2]


def resized(module: Module, entry: Symbol, size: Size) -> tuple[str, dict[str, float]]:
    """Returns the code as its author would change it, and the pipeline constants that it needs.

    A side that is a constant's name changes that constant, so that arrays and strides follow.
    Nothing else changes, so the kernel may now compute something else.
    """
    nodes, changes, constants = entry.attributes["workgroup_size"], {}, {}
    sides, named = [], dict[Symbol, int]()
    for at, side in enumerate(size):
        symbol = nodes[at].symbol if at < len(nodes) and nodes[at].kind == "name" else None
        if not symbol or named.setdefault(symbol, side) != side:
            sides.append(str(side))
            continue
        sides.append(symbol.name)
        if symbol.kind == "override":
            constants[_key(symbol)] = float(side)
        if value := symbol.value:
            unsigned = module.code[value.start : value.end].endswith("u")
            changes[value.start] = (value.end, f"{side}{'u' * unsigned}")
    while len(sides) > len(nodes) and sides[-1] == "1":
        sides.pop()
    changes[nodes[0].start] = (nodes[-1].end, ", ".join(sides))
    return _changed(module.code, changes), constants


def overrides(module: Module) -> dict[str, str]:
    """Returns, by name, the key under which a pipeline gives each `override` its value."""
    return {s.name: _key(s) for s in module.symbols.values() if s.kind == "override"}


def with_defaults(module: Module, values: Mapping[str, float]) -> str:
    """Returns the code with these values, by name, for the `override`s that have a default."""
    changes, types = {}, Types()
    for name, value in values.items():
        if default := (symbol := module.symbols[name]).value:
            texts = {"bool": str(bool(value)).lower(), "u32": f"{value:.0f}u", "f16": f"{value}h"}
            text = (texts | {"i32": f"{value:.0f}"}).get(types.of_symbol(symbol).scalar)
            changes[default.start] = (default.end, text or str(float(value)))
    return _changed(module.code, changes)


def entries_affected(before: Module, after: Module) -> list[str]:
    """Returns the entry points that depend on a constant whose value differs between the two."""

    def value(module: Module, name: str) -> str | None:
        node = module.symbols[name].value
        return module.code[node.start : node.end] if node else None

    def is_changed(symbol: Symbol) -> bool:
        if before.symbols.get(symbol.name) is not symbol:
            return False
        parts = symbols_in(filter(None, [symbol.value, symbol.type]))
        return value(before, symbol.name) != value(after, symbol.name) or any(
            map(is_changed, parts)
        )

    return [
        each.name
        for each in before.symbols.values()
        if each.attributes.keys() & {"compute", "vertex", "fragment"}
        and any(
            map(is_changed, reached(each) + symbols_in(each.attributes.get("workgroup_size", ())))
        )
    ]


def _changed(code: str, changes: Mapping[int, tuple[int, str]]) -> str:
    for start, (end, text) in sorted(changes.items(), reverse=True):
        code = code[:start] + text + code[end:]
    return code


def regrouped(module: Module, entry: Symbol, old: Size, new: Size, extent: Size | None) -> str:
    """Returns code in which the same threads, with the ids that they had, form other workgroups.

    It suits a kernel that does not `cooperate`. `extent` is the grid of threads, if all dispatches
    have the same: threads beyond it then do nothing. Raises `WgslError`.
    """
    assert entry.body
    source, local = Source(module), f"(gpulens_id % vec3u{old})"
    values = {
        "global_invocation_id": "gpulens_id",
        "workgroup_id": f"gpulens_id / vec3u{old}",
        "local_invocation_id": local,
        "local_invocation_index": f"dot({local}, vec3u(1, {old[0]}, {old[0] * old[1]}))",
        **({"num_workgroups": f"vec3u{extent} / vec3u{old}"} if extent else {}),
    }

    def value_of(given: Symbol) -> str:
        assert given.type
        if "builtin" not in given.attributes:
            kind = given.type.symbol
            while kind and kind.kind == "alias" and kind.type:
                kind = kind.type.symbol
            members = ", ".join(map(value_of, kind.members if kind else ()))
            return f"{source.text(given.type)}({members})"
        if (builtin := given.attributes["builtin"][0].text) not in values:
            raise WgslError(module.code, given.start, f"{builtin} depends on the workgroup size")
        return values[builtin]

    first = [f"if any(gpulens_id >= vec3u{extent}) {{ return; }}"] if extent else []
    first += [f"let {source.name(each)} = {value_of(each)};" for each in entry.members]
    nodes, body = entry.attributes["workgroup_size"], entry.body.start
    parameters_end = module.code.rindex(")", entry.members_start, body)
    # A pipeline may give a value to a constant that only the old size named.
    first += [f"_ = {s.name};" for s in symbols_in(nodes) if s.kind == "override"]
    return source.module(
        [
            Change(nodes[0].start, nodes[-1].end, ", ".join(map(str, new))),
            Change(
                entry.members_start,
                parameters_end,
                "@builtin(global_invocation_id) gpulens_id: vec3u",
            ),
            Change(body + 1, body + 1, " ".join(first)),
        ]
    )


def _key(override: Symbol) -> str:
    """Returns the key by which a pipeline knows an override: its id, or else its name."""
    given = override.attributes.get("id")
    return str(whole_number(given[0])) if given else override.name


def _overridden(node: Node, constants: Mapping[str, float]) -> Node:
    """Returns the expression with each `override` replaced by its value."""
    if not (node.symbol and node.symbol.kind == "override"):
        return replace(node, parts=[_overridden(part, constants) for part in node.parts])
    if (given := constants.get(_key(node.symbol))) is not None:
        return Node("number", str(int(given)), [], node.start, node.end)
    return _overridden(node.symbol.value, constants) if node.symbol.value else node
