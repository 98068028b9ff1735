"""The words for hitches and their causes."""

from collections.abc import Sequence

from pyengine.analysis.hitches.detector import MAX_HITCHES
from pyengine.analysis.hitches.smoothness import Smoothness
from pyengine.capture.contents import Hitch, HitchCause, HitchQuantity
from pyengine.present.model import Block, Section
from pyengine.present.units import counted, duration, elided, milliseconds

_MOST_LISTED, _MOST_CAUSES = 10, 3
_LONGEST_CAUSE = 120
#: What the causes leave is worth a word from this share of the delay.
_NOTABLE_REST = 0.25
_IDLE = "The page did no more work than usual then, so the machine may have been busy."


def what_took(hitch: Hitch, time: str, each: str = "frame") -> str:
    """Returns `time` with the name of what it is the time of, as in "GPU 12 ms"."""
    if hitch.quantity in (HitchQuantity.FRAME_GAP, HitchQuantity.GPU_GAP):
        return f"{time} since the {each} before"
    return f"{hitch.side.upper()} {time}"


def causes_text(hitch: Hitch) -> str:
    """Returns its largest causes with their times and lines, and what they leave."""
    if not hitch.causes:
        return elided(hitch.cause, _LONGEST_CAUSE)
    parts = [_cause_text(cause) for cause in hitch.causes[:_MOST_CAUSES]]
    if hitch.unexplained_ms > _NOTABLE_REST * hitch.late_ms:
        parts.append(f"{duration(hitch.unexplained_ms)} unexplained")
    return "; ".join(parts)


def _cause_text(cause: HitchCause) -> str:
    detail = cause.detail and f", mostly {elided(cause.detail, _LONGEST_CAUSE)}"
    place = f" at {elided(str(cause.source), _LONGEST_CAUSE)}" if cause.source else ""
    return f"{elided(cause.words, _LONGEST_CAUSE)}{place} ({duration(cause.ms)}{detail})"


def smoothness_text(found: Smoothness) -> str:
    """Returns the dropped frames and the worst 1% of frame times, as sentences."""
    return (
        f"{counted(found.dropped, 'dropped frame')}. The worst 1% of frames took "
        f"{duration(found.worst_ms)}, and a usual one {duration(found.usual_ms)}."
    )


def section(hitches: Sequence[Hitch], each: str, smoothness: Smoothness | None) -> Section:
    """Returns the worst hitches in the order of their frames, those with a cause before others."""
    machine = [hitch for hitch in hitches if hitch.watched and not hitch.causes]
    own = [hitch for hitch in hitches if hitch.causes or not hitch.watched]
    worst = sorted(own, key=lambda hitch: (not hitch.causes, -hitch.late_ms))[:_MOST_LISTED]
    blocks: list[Block] = [smoothness_text(smoothness)] if smoothness else []
    if machine:
        longest = duration(max(hitch.time_ms for hitch in machine))
        blocks.append(f"{counted(len(machine), each)} took up to {longest} with no cause. {_IDLE}")
    blocks += [
        f"{each.capitalize()} {hitch.frame}: "
        f"{what_took(hitch, f'{milliseconds(hitch.time_ms)} ms', each)}, "
        f"usually {milliseconds(hitch.norm_ms)}; {causes_text(hitch)}."
        for hitch in sorted(worst, key=lambda hitch: hitch.frame)
    ]
    is_all = len(worst) == len(own) and len(hitches) < MAX_HITCHES
    return Section("Hitches" + ("" if is_all else f" (the worst {len(worst)})"), blocks)
