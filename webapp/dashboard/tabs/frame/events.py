"""A frame's events as rows: regions, passes, and the draws that replay has timed."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pyengine.analysis.owners import count, overlap
from pyengine.capture.estimate import Estimate
from pyengine.capture.model import PassInfo
from pyengine.capture.pictures import Spans
from pyengine.frames.durations import PassTimes
from pyengine.frames.timeline import PassEvent, Region, event_tree, walk
from pyengine.frames.validity import CheckedFrame
from pyengine.measurements.draws.saved import DrawTime, PassDraws
from pyengine.measurements.draws.wording import listed, noun, share_text
from pyengine.present import units
from pyengine.present.html import ColorOf

REGION_COLOR = "#8791a5"

_AT_A_GLANCE = 5
_NOT_ALONE = "not timed alone"


class Place(NamedTuple):
    """Identifies an event's row, so that the selection survives a change of the list."""

    #: Of the region or the pass.
    name: str = ""
    #: Those of a row under the pass, and of a row inside that group.
    draws: Spans = ()
    member: Spans = ()
    kind: str = ""
    #: Regions, unlike passes, may share a name. This is how many such came before.
    earlier: int = 0


@dataclass(frozen=True, slots=True)
class Event:
    """One row of the Events table: a region, a pass, a draw or a group of draws."""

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
    place: Place = field(default_factory=Place)
    #: For a pass that was replayed and for its rows, the result.
    result: PassDraws | None = None
    draw: DrawTime | None = None
    #: For a group, whether its draws are listed.
    is_open: bool | None = None

    @property
    def share(self) -> float | None:
        """The draw's share of the time of its pass's draws, from 0 to 1."""
        return self.result.share(self.draw) if self.result and self.draw else None


def list_events(
    frame: CheckedFrame,
    replays: Mapping[str, PassDraws],
    colors: ColorOf,
    selected: Place | None = None,
) -> list[Event]:
    """Returns the frame's rows in order, with the group that holds the selection open."""
    events: list[Event] = []
    unlisted, regions = dict(replays), Counter[str]()

    def add_pass(event: Event) -> None:
        replay = unlisted.pop(event.name, None)
        alone = replay.alone if replay else None
        events.append(replace(event, place=Place(event.name), result=replay, replay=alone))
        if replay:
            events.extend(_draw_events(events[-1], replay, len(events) - 1, selected))

    for depth, node in walk(event_tree(frame)):
        name, times = node.name, node.times
        if isinstance(node, Region):
            note = "" if node.complete else "leaves out passes with no time"
            place = Place(name, kind="region", earlier=regions[name])
            regions[name] += 1
            events.append(Event(name, depth, "region", REGION_COLOR, times, note=note, place=place))
        else:
            info = node.info
            add_pass(
                Event(
                    name, depth, info.type.value, colors(name), times, info, note=_pass_note(node)
                )
            )
    for name, replay in list(unlisted.items()):
        add_pass(Event(name, 0, replay.kind.value, note="of the replayed frame, not of this one"))
    return events


def place_of(name: str, replay: PassDraws, draws: Spans) -> Place:
    """Returns the row for the draws that a pixel may belong to, or else the pass's own."""
    row = max(listed(replay), key=lambda row: overlap(draws, row.spans), default=None)
    if row is None or not overlap(draws, row.spans):
        return Place(name)
    return Place(name, row.spans, draws if row.draws and draws != row.spans else ())


def draws_of_object(replay: PassDraws, row_draws: Spans) -> Spans:
    """Returns the draws of every row that has the same object and pipeline as this row."""
    rows = {row.spans: (row.pipeline, row.identity.object) for row in listed(replay)}
    alike = (spans for spans, key in rows.items() if key == rows.get(row_draws))
    return tuple(sorted(span for spans in alike for span in spans))


def durations(event: Event) -> str:
    """Returns the event's EOP to EOP and TOP to EOP times as text, or "" if it has none."""
    if event.times is None:
        return ""
    return (
        f"EOP to EOP {units.duration_ns(event.times.eop_to_eop_ns)}, "
        f"TOP to EOP {units.duration_ns(event.times.duration_ns)}"
    )


def _draw_events(
    of_pass: Event, replay: PassDraws, parent: int, selected: Place | None
) -> Iterator[Event]:
    base = Event("", of_pass.depth + 1, noun(replay), parent=parent, result=replay)

    def event(draw: DrawTime, place: Place, untimed: str = "no time measured") -> Event:
        note = share_text(replay, draw) if replay.share(draw) is None else ""
        note = note if draw.time else untimed
        return replace(base, name=draw.name, replay=draw.time, note=note, place=place, draw=draw)

    if replay.fixed:
        place, note = Place(of_pass.name, kind="fixed"), "the pass with no draws"
        yield replace(
            base, name="fixed cost", type="fixed", replay=replay.fixed, note=note, place=place
        )
    for row in listed(replay):
        place = Place(of_pass.name, row.spans)
        if not row.draws:
            yield event(row, place)
            continue
        is_open = selected is not None and selected._replace(member=()) == place
        yield replace(event(row, place), type="group", is_open=is_open)
        if not (selected and is_open):
            continue
        members = [
            replace(
                event(draw, place._replace(member=draw.spans), _NOT_ALONE), depth=base.depth + 1
            )
            for draw in _members(replay, row, selected.member)
        ]
        # A glance at a group must not push the next ones out of sight.
        shown = (
            members
            if selected.member or not members[_AT_A_GLANCE + 1 :]
            else members[:_AT_A_GLANCE]
        )
        yield from shown
        if more := row.count - sum(count(each.place.member) == 1 for each in shown):
            following = members[len(shown) :]
            yield replace(
                base,
                name=f"{more:,} more",
                depth=base.depth + 1,
                note="click to list them" if following else "click their pixels to find them",
                place=following[0].place if following else place._replace(member=row.spans),
            )


def _members(replay: PassDraws, group: DrawTime, picked: Spans) -> list[DrawTime]:
    """Returns a group's draws, the costliest first, after a row for a picked one that is missing.

    A result lists only so many of a group's draws, and a pixel may belong to any.
    """
    members = sorted(group.draws, key=lambda d: -d.time.mean_ms if d.time else math.inf)
    if picked and picked != group.spans and all(draw.spans != picked for draw in members):
        first, many = picked[0][0], count(picked)
        name = f"{noun(replay)} {first}"
        name = name if many == 1 else f"one of {many:,}, from {name} to {picked[-1][1] - 1}"
        members.insert(0, DrawTime(name, first, many, None, group.pipeline, members=picked))
    return members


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
