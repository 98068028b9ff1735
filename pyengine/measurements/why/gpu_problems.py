"""Words each finding of the GPU's experiments as a problem."""

from collections.abc import Iterator, Sequence

from pyengine.analysis.bottleneck import Bound
from pyengine.capture.usage import quoted_resource
from pyengine.measurements.why.outliers import is_dense, is_flood
from pyengine.measurements.why.saved import Finding, Fix, Kind, WhyResult
from pyengine.measurements.why.waste import wording as waste
from pyengine.present.commands import command_on
from pyengine.present.problems import kernel_limits
from pyengine.present.problems.problem import Area, Problem
from pyengine.present.units import counted, duration, elided

_ADVICE = {
    Kind.FRAGMENT: "Make the shader cheaper.",
    Kind.VERTEX: "Make its vertex shader cheaper, or give it fewer vertices.",
    Kind.OVERDRAW: "Draw fewer or smaller layers, and opaque ones front to back with a depth test.",
    Kind.UNUSED: "Skip the pass until something needs it.",
    Kind.RESOLUTION: "Draw it smaller, and scale it up.",
    Kind.MSAA: "Turn MSAA off, or smooth the edges in a later pass.",
    Kind.KERNEL: waste.ADVICE_BY_FIX[Fix.EMPTY],
    Kind.DISPATCHES: "Merge them into fewer, larger dispatches.",
    **waste.ADVICE,
}
FLOOD_ADVICE = "Merge the draws, or draw them as instances."
_NAME_LIMIT = 70
#: Something is the costliest in any picture. These kinds are its price, where others are waste.
_PRICES = (Kind.FRAGMENT, Kind.VERTEX, Kind.RESOLUTION, Kind.MSAA)
_LEAST_PRICE_AT_FULL_RATE_MS = 1.0


def problems(result: WhyResult, target: Sequence[str]) -> Iterator[Problem]:
    """Yields a problem for each finding. `target` is from `target_words`."""
    for finding in result.findings:
        share = result.share(finding)
        saves = duration(finding.saving_ms) + (f" ({share:.0%} of the GPU's time)" if share else "")
        yield Problem(
            area=Area.GPU,
            kind=finding.kind.value,
            text=f"{where(finding)}: {explained(finding, saves)}",
            object=finding.object,
            source=finding.identity.source,
            saving_ms=finding.saving_ms,
            ci95_ms=finding.saving.ci95_ms,
            advice=advice(finding),
            command=_command(finding, target),
        )


def affordable(result: WhyResult, bound: Bound) -> list[Finding]:
    """Returns the findings that are no problem, on a page that keeps the display's rate."""
    findings = result.findings if bound is Bound.DISPLAY and result.stream else ()
    return [f for f in findings if f.kind in _PRICES and f.saving_ms < _LEAST_PRICE_AT_FULL_RATE_MS]


def where(finding: Finding) -> str:
    """Returns the names of a finding's pass and draw."""
    names = filter(None, dict.fromkeys((finding.pass_name, finding.draw)))
    return " / ".join(elided(name, _NAME_LIMIT) for name in names)


def advice(finding: Finding) -> str:
    """Returns what to change to get a finding's saving."""
    if finding.kind is Kind.VERTEX and is_dense(finding.evidence):
        return "Use a coarser mesh, or levels of detail."
    if finding.kind is Kind.VERTEX and is_flood(finding):
        return FLOOD_ADVICE
    if finding.evidence.store_only:
        return 'Set its store operation to "discard".'
    if (limit := finding.evidence.limit) in kernel_limits.LIMITS:
        return f"It is limited by {kernel_limits.LIMITS[limit]}. {kernel_limits.ADVICE[limit]}"
    fix = finding.evidence.fix
    return waste.ADVICE_BY_FIX[fix] if fix else _ADVICE[finding.kind]


def explained(finding: Finding, saves: str) -> str:
    """Returns what a finding's experiment compared, with the saving in the words `saves`."""
    if finding.kind in waste.ADVICE:
        return waste.explained(finding, saves)
    facts, covered = finding.evidence, finding.evidence.coverage
    width, height = facts.size or (0, 0)
    over = f", over {counted(covered.pixels, 'pixel')}" if covered else ""
    over += f" ({covered.pixels / (width * height):.1%} of the target)" if covered and width else ""
    dispatches = counted(facts.count or 0, "dispatch", "es")
    match finding.kind:
        case Kind.FRAGMENT:
            return f"its fragment shader takes {saves} more than a constant colour would{over}."
        case Kind.VERTEX if facts.triangles and covered:
            text = f"drawing {counted(facts.triangles, 'triangle')} takes {saves}{over}."
            if facts.filling_ms is None or not 0 < facts.filling_ms < finding.saving_ms:
                return text
            vertices = duration(finding.saving_ms - facts.filling_ms)
            return f"{text} The vertices take {vertices} of that, and tiny triangles the rest."
        case Kind.VERTEX:
            return f"its vertices take {saves}."
        case Kind.OVERDRAW:
            layers = f"{covered.layers:,.1f} layers" if covered else "its layers"
            other = "they do in the opposite order" if facts.fix else "one would"
            return f"{layers} take {saves} more than {other}{over}."
        case Kind.UNUSED:
            names = " or ".join(
                quoted_resource(elided(name, _NAME_LIMIT)) for name in facts.unread[:3]
            )
            return f"writing {names} takes {saves}, and nothing read it in {facts.frames} frames."
        case Kind.RESOLUTION:
            return f"at {width // 2}x{height // 2} in place of {width}x{height}, it saves {saves}."
        case Kind.MSAA:
            return f"MSAA takes {saves} more than one sample for each pixel would."
        case Kind.KERNEL:
            return f"the kernel takes {saves} more than an empty one would, in {dispatches}."
    return f"launching {dispatches} takes {saves}."


def closer_look(finding: Finding) -> str:
    """Returns the measurement that looks closer: at a kernel, a shader's lines, or the pass."""
    if finding.kind in (Kind.KERNEL, Kind.WORKGROUP) or finding.evidence.fix is Fix.EMPTY:
        return "tune"
    if finding.kind in (Kind.FRAGMENT, Kind.MIPMAPS) or advice(finding) == _ADVICE[Kind.VERTEX]:
        return "lines"
    if finding.evidence.fix is Fix.FEWER:
        # A filter's passes share a shader, so a line that is saved there is saved in each.
        return "lines"
    return {Kind.DISPATCHES: "kernels", Kind.OVERDRAW: "tiles"}.get(finding.kind, "draws")


def _command(finding: Finding, target: Sequence[str]) -> str | None:
    name, draw = closer_look(finding), finding.identity.choice or finding.draw
    # `draws` sets several passes side by side only if none is chosen.
    is_frame_wide = name in ("tune", "kernels") or (name == "draws" and finding.evidence.passes)
    words = [] if is_frame_wide else [f"--pass={finding.pass_name}"]
    if draw and name in ("tune", "lines"):
        words.append(f"--{'kernel' if name == 'tune' else 'draw'}={draw}")
    if name == "lines" and finding.kind is Kind.VERTEX:
        words.append("--stage=vertex")
    return command_on(target, name, *words)
