"""Words for the findings of this folder's experiments."""

from pyengine.capture.usage import quoted_resource
from pyengine.measurements.why.saved import Evidence, Finding, Fix, Kind
from pyengine.present.units import counted, elided

ADVICE = {
    Kind.UNCHANGED: "Run it once, and again only when its inputs change.",
    Kind.PASSES: "Draw them at half the size.",
    Kind.WORKGROUP: "Change @workgroup_size, and divide the dispatch by as much. The kernel must "
    "then index by global_invocation_id, and return where that is past the end.",
    Kind.MIPMAPS: "Give the texture mipmaps.",
    Kind.CANVAS: "Set the canvas's width and height to its CSS size times devicePixelRatio.",
}
ADVICE_BY_FIX = {
    Fix.HALVED: ADVICE[Kind.PASSES],
    Fix.FEWER: "Run the filter at half the size, where a quarter of the passes reach as far.",
    Fix.MERGED: "Record them in one pass.",
    Fix.EMPTY: "Search for a faster workgroup size, and find out what limits the kernel.",
    Fix.REVERSED: "Draw them front to back.",
}
#: What the changed copy has, for a table.
CHANGES = {
    Kind.UNCHANGED: "its last output kept",
    Kind.PASSES: "half the resolution",
    Kind.WORKGROUP: "a larger workgroup",
    Kind.MIPMAPS: "mipmaps",
    Kind.CANVAS: "the canvas as shown",
}
CHANGES_BY_FIX = {
    Fix.HALVED: CHANGES[Kind.PASSES],
    Fix.FEWER: "fewer, smaller passes",
    Fix.MERGED: "passes merged",
    Fix.EMPTY: "an empty kernel",
    Fix.REVERSED: "the order reversed",
}
_NAME_LIMIT, _MOST_NAMES = 70, 3


def explained(finding: Finding, saves: str) -> str:
    """Returns what the experiment compared, with the saving in the words `saves`."""
    facts = finding.evidence
    names = " and ".join(
        quoted_resource(elided(name, _NAME_LIMIT)) for name in facts.resources[:_MOST_NAMES]
    )
    size = _sides(facts.size or ())
    match finding.kind:
        case Kind.UNCHANGED:
            subject = f"{facts.passes} passes take" if facts.passes else "it takes"
            return (
                f"{subject} {saves} to write {names}, which stayed the same over "
                f"{counted(facts.frames or 0, 'frame')}."
            )
        case Kind.WORKGROUP:
            old, new = map(_workgroup_size, facts.workgroup_sizes or ((), ()))
            return f"{old} leaves the GPU idle. {new} writes the same output, and saves {saves}."
        case Kind.MIPMAPS:
            return f"it samples {names} ({size}) with no mipmaps. With them it saves {saves}."
        case Kind.CANVAS:
            shown = _sides(facts.shown or ())
            return (
                f"the canvas has {size} pixels, and is shown at {shown}. That size saves {saves}."
            )
    return _of_passes(facts, saves)


def _of_passes(facts: Evidence, saves: str) -> str:
    passes = counted(facts.passes or 0, "pass", "es")
    if facts.fix is Fix.EMPTY:
        dispatches = counted(facts.count or 0, "dispatch", "es")
        return f"its {dispatches} in {passes} add up to {saves} more than empty ones would."
    if facts.fix is Fix.MERGED:
        return f"{passes} could be {facts.passes_after}, which saves {saves}."
    fewer = f"{facts.passes_after} passes" if facts.fix is Fix.FEWER else "them"
    sides = facts.size or ()
    return (
        f"{passes} at {_sides(sides)} are small alone and large together. Drawing {fewer} at "
        f"{_sides(tuple(side // 2 for side in sides))} saves {saves}."
    )


def _sides(sides: tuple[int, ...]) -> str:
    return "x".join(map(str, sides))


def _workgroup_size(size: tuple[int, ...]) -> str:
    """Returns a workgroup size as WGSL writes it, without the sides of 1 at its end."""
    return f"@workgroup_size({', '.join(map(str, size)).removesuffix(', 1').removesuffix(', 1')})"
