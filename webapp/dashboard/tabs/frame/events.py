"""A frame's events as rows: regions, passes, and the draws that replay has timed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pyengine.capture.draws import PassDraws
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import PassInfo
from pyengine.frames.durations import PassTimes
from pyengine.frames.timeline import PassEvent, Region, event_tree, walk
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.shell import theme
from webapp.present import units
from webapp.present.html import ColorOf


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    depth: int
    type: str
    color: str = "transparent"
    times: PassTimes | None = None
    #: Set for a pass.
    info: PassInfo | None = None
    #: A pass alone, or a draw's part of it.
    replay: Estimate | None = None
    note: str = ""
    #: For a draw, the row of its pass.
    parent: int | None = None


def list_events(
    frame: CheckedFrame, replays: Mapping[str, PassDraws], colors: ColorOf
) -> list[Event]:
    events: list[Event] = []
    for depth, node in walk(event_tree(frame)):
        if isinstance(node, Region):
            note = "" if node.complete else "leaves out passes with no time"
            events.append(Event(node.name, depth, "region", theme.REGION, node.times, note=note))
            continue
        replay = replays.get(node.name)
        events.append(
            Event(
                node.name,
                depth,
                node.info.type.value,
                colors(node.name),
                node.times,
                node.info,
                replay.alone if replay else None,
                _pass_note(node),
            )
        )
        if replay:
            events += _draw_events(replay, depth + 1, parent=len(events) - 1)
    return events


def _draw_events(replay: PassDraws, depth: int, parent: int) -> Iterator[Event]:
    if replay.fixed:
        note = "the pass with no draws"
        yield Event("fixed cost", depth, "fixed", replay=replay.fixed, note=note, parent=parent)
    kind = "dispatch" if replay.kind == "compute" else "draw"
    for draw in replay.draws:
        if draw.time is None:
            note = "no time measured"
        elif (share := replay.share(draw)) is None:
            note = "within noise"
        else:
            note = f"{units.percent(share)} of the pass's work"
        yield Event(draw.name, depth, kind, replay=draw.time, note=note, parent=parent)


def _pass_note(event: PassEvent) -> str:
    if event.lost:
        return f"lost: {event.lost.explanation}"
    info = event.info
    notes = ["overlaps"] if event.times and event.times.overlaps else []
    if info.draws:
        notes.append(units.counted(info.draws, "draw"))
    if info.dispatches:
        notes.append(units.counted(info.dispatches, "dispatch", "es"))
    if info.attachments:
        first = info.attachments[0]
        size = f"{first.width}{units.TIMES}{first.height} " if first.width else ""
        samples = f" MSAA {first.samples}" if first.samples > 1 else ""
        notes.append(size + "+".join(target.format for target in info.attachments) + samples)
    return ", ".join(filter(None, notes))
