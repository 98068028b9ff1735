"""Which measured savings stand out. Any frame would be faster with less in it."""

import math
from collections.abc import Sequence

from pyengine.measurements.why.saved import Evidence, Finding, Fix, Kind

# By whether the adapter is software, whose times follow whatever else the processor does.
_LEAST_SHARE = {False: 0.03, True: 0.05}
_LEAST_MS = {False: 0.1, True: 1.0}
# Of the frame. A smaller saving has to be far above noise, and a plainer fault.
_MAJOR_SHARE = 0.1
#: So many savings of one kind and about one size are an even load, and so many draws a crowd.
_MANY = 4
# How many times the rest of their cost a fragment shader must take: in a few draws, in a crowd.
_HEAVY, _HEAVY_IN_A_CROWD = 3, 8
# A lighter one must also take more of the frame than it covers of its target, or this share.
_VERY_HEAVY, _LARGE_SHARE = 20, 0.4
# Triangles for each covered pixel, and in each draw.
_DENSE, _DENSE_MESH = 0.5, 1000
FLOOD_OF_DRAWS = 1000
# Times the canvas's pixels.
_OVERSIZED = 3
_LEAST_SHARES = {Kind.MSAA: 0.5, Kind.KERNEL: 0.5, Kind.MIPMAPS: 0.1, Kind.PASSES: 0.2}


def least_ms(frame_ms: float, *, software: bool) -> float:
    """Returns the smallest saving that matters in a frame of this length."""
    return max(_LEAST_SHARE[software] * frame_ms, _LEAST_MS[software])


def is_dense(facts: Evidence) -> bool:
    """Returns whether the draws have too many triangles for the pixels that they cover."""
    if not (facts.triangles and facts.count and facts.coverage):
        return False
    return facts.triangles >= max(_DENSE * facts.coverage.pixels, _DENSE_MESH * facts.count)


def is_flood(finding: Finding) -> bool:
    """Returns whether a finding is of so many draws that their number is the cost."""
    return (finding.evidence.count or 0) >= FLOOD_OF_DRAWS


def select_outliers(
    savings: Sequence[Finding], measured: Sequence[Finding], frame_ms: float, canvas_pixels: int
) -> list[Finding]:
    """Returns the savings that stand out. `measured` also has the small and the noisy ones."""
    odd: list[Finding] = []
    for each in savings:
        major = each.saving_ms >= _MAJOR_SHARE * frame_ms
        clear = major or each.saving.margin_ms <= each.saving_ms / 3
        if clear and _is_out_of_proportion(each, frame_ms, odd, canvas_pixels):
            odd.append(each)
    return [
        each
        for each in odd
        if not any(_explains(other, each) for other in odd) and not _is_even(each, measured)
    ]


def _is_out_of_proportion(
    finding: Finding, frame_ms: float, larger: Sequence[Finding], canvas_pixels: int
) -> bool:
    facts, saving_ms = finding.evidence, finding.saving_ms
    few, rest_ms = (facts.count or 0) < _MANY, facts.rest_ms or 0
    major = saving_ms >= _MAJOR_SHARE * frame_ms
    target_pixels = math.prod(facts.size or [0])
    match finding.kind:
        case Kind.FRAGMENT:
            covered = facts.coverage.pixels / target_pixels if facts.coverage else 1
            # A large fault elsewhere makes every other draw's share look modest.
            where = (finding.pass_name, finding.draw)
            others = [f.saving_ms for f in larger if f.draw and (f.pass_name, f.draw) != where]
            mended_ms = frame_ms - max(others, default=0)
            if saving_ms < min(covered, _LARGE_SHARE) * mended_ms:
                return saving_ms >= _VERY_HEAVY * rest_ms
            large = saving_ms >= _MAJOR_SHARE * mended_ms
            return saving_ms >= (_HEAVY if few and large else _HEAVY_IN_A_CROWD) * rest_ms
        case Kind.VERTEX:
            lopsided = saving_ms >= rest_ms and ((few and major) or is_flood(finding))
            return lopsided or is_dense(facts)
        case Kind.DISPATCHES:
            return saving_ms >= rest_ms
        case Kind.PASSES if facts.fix is Fix.EMPTY:
            return saving_ms >= _LEAST_SHARES[Kind.KERNEL] * frame_ms
        case Kind.RESOLUTION:
            return 0 < _OVERSIZED * canvas_pixels <= target_pixels
    return saving_ms >= _LEAST_SHARES.get(finding.kind, 0) * frame_ms


def _explains(cause: Finding, effect: Finding) -> bool:
    """Whether removing `cause` would take most of `effect` with it."""
    most = cause.saving_ms > effect.saving_ms / 2
    if cause.kind is Kind.CANVAS:
        halved = (
            effect.evidence.fix in (Fix.HALVED, Fix.FEWER) and cause.saving_ms > effect.saving_ms
        )
        return halved or (most and effect.kind in (Kind.RESOLUTION, Kind.MSAA))
    if cause.kind is effect.kind is Kind.UNCHANGED:
        within = set(effect.evidence.resources) <= set(cause.evidence.resources)
        part = (cause.evidence.passes and not effect.evidence.passes) or (
            effect.draw and not cause.draw
        )
        return within and bool(part)
    if cause.pass_name != effect.pass_name or cause is effect:
        return False
    same_work = cause.evidence.first == effect.evidence.first
    if cause.kind is effect.kind:
        return same_work and _worth(cause) > _worth(effect)
    if cause.kind is Kind.UNCHANGED:
        return most and effect.kind is not Kind.UNUSED and (same_work or not cause.draw)
    if cause.kind is Kind.WORKGROUP:
        return most and same_work and effect.kind in (Kind.KERNEL, Kind.PASSES)
    if cause.kind is Kind.UNUSED:
        # A page that only measures a kernel has no use for its output.
        return not cause.evidence.store_only and effect.kind not in (Kind.KERNEL, Kind.DISPATCHES)
    if effect.kind in (Kind.RESOLUTION, Kind.MSAA):
        smaller_target = cause.kind is Kind.RESOLUTION
        return (smaller_target or cause.draw is not None) and most
    if cause.kind is Kind.MIPMAPS:
        return most and same_work and effect.kind is Kind.FRAGMENT
    if cause.kind is Kind.OVERDRAW:
        return effect.kind is Kind.FRAGMENT and cause.draw == effect.draw
    return (cause.kind, effect.kind) == (Kind.DISPATCHES, Kind.KERNEL)


def _worth(finding: Finding) -> float:
    """Returns a finding's weight against another for the same thing.

    Of two ways to mend one thing, one that keeps the picture wins with half the saving.
    """
    return finding.saving_ms * (2 if finding.evidence.fix in (Fix.MERGED, Fix.REVERSED) else 1)


def _is_even(finding: Finding, savings: Sequence[Finding]) -> bool:
    if finding.kind not in (Kind.FRAGMENT, Kind.VERTEX) or is_dense(finding.evidence):
        return False
    sizes = [each.saving_ms for each in savings if each.kind is finding.kind]
    return sum(0.5 <= ms / finding.saving_ms <= 2 for ms in sizes) >= _MANY
