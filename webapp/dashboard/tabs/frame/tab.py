"""Lays the Frame tab out, and keeps the timeline's and the table's selection the same."""

import bisect
import math
import time
from typing import Any

import panel as pn

from pyengine.capture.pictures import Spans
from pyengine.frames.durations import frame_totals
from pyengine.frames.timeline import Alignment, align, split_at_jumps
from pyengine.frames.validity import CheckedFrame
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS, PassDraws
from pyengine.measurements.draws.wording import mean_ms
from pyengine.present import units
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.tabs.frame.captions import (
    NO_FRAME,
    details_markup,
    late_markup,
    nearest_frame,
    totals_markup,
)
from webapp.dashboard.tabs.frame.events import Event, Place, draws_of_object, list_events, place_of
from webapp.dashboard.tabs.frame.lanes import lay_out
from webapp.dashboard.tabs.frame.picker import Picker
from webapp.dashboard.tabs.frame.replays import replays_for
from webapp.dashboard.tabs.frame.table import EventsTable
from webapp.dashboard.tabs.frame.timeline import Timeline
from webapp.dashboard.tabs.frame.tracks import Tracked, tracked

_FOLLOW_S = 1.0
_ALIGNMENT_FRAMES = 30
_ONE_QUEUE = (
    "WebGPU has one queue: the lanes sort its work by kind and show EOP to EOP. "
    "Where the other lanes lie against those is an estimate."
)


class FrameTab:
    """One frame's timeline, its Events table and a replayed pass's picture."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._frame: CheckedFrame | None = None
        self._shown_from: object = None
        self._replay_note = ""
        self._drawn: object = ()
        self._drawn_at = 0.0
        self._events: list[Event] = []
        self._row: int | None = None
        self._replays: dict[str, PassDraws] = {}
        self._origin_ns = 0
        self._tracked = Tracked({})
        self._tracked_from: object = None
        self._alignment: Alignment | None = None
        #: The name of the pass whose picture is on show.
        self._pictured = ""
        #: The object to select as soon as its pass has been replayed.
        self._wanted: Destination | None = None
        #: That object's row, and all its draws, since they may cover the row's own.
        self._object_draws: dict[Place, Spans] = {}
        self._picker = Picker(self._pick)
        self._timeline = Timeline(self._select)
        self._table = EventsTable(self._select)
        self._number = Bound(
            # One for whole numbers would drop the point from 30.7, and read 307.
            pn.widgets.FloatInput(label="Frame", step=1, width=120, css_classes=["inline"]),
            self._go_to,
        )
        self._latest = button("Latest", self._follow)
        self._expand = pn.widgets.Toggle(label="Execution Duration")
        self._expand.param.watch(lambda _: state.changed(), "value")
        self._collect = button("Collect timing data", lambda: self._replay(None), color="primary")
        self._collect_one = button("Selected pass only", lambda: self._replay(self._pass_name()))
        self._totals = theme.html_pane("caption", margin=(4, 0))
        self._late = theme.html_pane("caption", visible=False)
        self._details = theme.html_pane("caption", align="center")
        self._note = theme.html_pane("caption", margin=(4, 0, 0, 0))
        self.panel = theme.tab(
            theme.bar(
                button("Previous", lambda: self._step(-1), css_classes=["steps"]),
                self._number.widget,
                button("Next", lambda: self._step(1), css_classes=["steps"]),
                self._latest,
                pn.layout.HSpacer(),
                self._collect,
                self._collect_one,
            ),
            theme.bar(
                self._totals,
                self._expand,
                button("Fit GPU", lambda: self._timeline.fit(cpu=False)),
                button("Fit all", lambda: self._timeline.fit(cpu=True)),
                margin=(6, 0, 0, 0),
            ),
            self._late,
            pn.Row(
                pn.pane.Bokeh(self._timeline.plot, margin=0),
                self._picker.panel,
                sizing_mode="stretch_width",
                css_classes=["split"],
            ),
            theme.bar(self._details, self._table.chooser),
            self._table.panel,
            self._note,
        )

    def refresh(self) -> None:
        """Shows the selected frame, or else follows the latest one."""
        state = self._state
        frame = self._frame_to_show()
        self._read_tracks(frame)
        results = len(state.shown.recorder.measurements)
        wanted = (frame and id(frame), results, self._expand.value, self._tracked.size)
        if wanted != self._drawn:
            self._drawn, self._drawn_at = wanted, time.monotonic()
            self._draw(frame)
        older = age.of_frame(state, frame)
        update(self._totals, object=totals_markup(frame, state.shown.clock_step_ns, older))
        late = late_markup(self._tracked.hitch)
        update(self._late, object=late, visible=bool(late))
        theme.mark_older(self.panel, bool(older))
        refusal = state.replay_refusal
        if refusal is None and not (state.source.timing_on and frame):
            refusal = "Switch on GPU timing to collect timing data."
        update(self._latest, disabled=state.shown.selected_frame is None)
        update(self._collect, disabled=bool(refusal))
        update(self._collect_one, disabled=bool(refusal) or self._pass_name() is None)
        note = f"{self._replay_note or _ONE_QUEUE} {units.escaped(refusal or '')}"
        update(self._note, object=note)

    def open_at(self, destination: Destination) -> None:
        """Selects an object's row, and replays its pass first if that has not been done."""
        if (name := destination.pass_name) is None:
            return
        self._wanted = destination
        if self._frame is None:
            self._state.page.say(NO_FRAME)
        elif place := self._take_wanted():
            self._choose(place)
        else:
            is_listed = any(event.info and event.name == name for event in self._events)
            self._choose(Place(name))
            self._replay(name if is_listed else None)

    def _take_wanted(self) -> Place | None:
        wanted = self._wanted
        for name, item in self._replays.items():
            if wanted and item.name == wanted.pass_name:
                first, self._wanted = wanted.first_draw, None
                draws = () if first is None else ((first, first + 1),)
                place = place_of(name, item, draws)._replace(member=())
                self._object_draws = {place: draws_of_object(item, place.draws)}
                return place
        return None

    def _frame_to_show(self) -> CheckedFrame | None:
        state, shown = self._state, self._frame
        number = state.shown.selected_frame
        if number is not None:
            # The frame on show stays, even once the history has rolled past it.
            same = shown and shown.raw.number == number and self._shown_from in state.shown.lineage
            return shown if same else state.shown.frame(number)
        running = state.source.timing_on and not state.source.paused and not state.shown.opened
        fresh = running and self._shown_from is state.shown.history
        if fresh and shown and time.monotonic() - self._drawn_at < _FOLLOW_S:
            return shown
        return state.shown.frame(None)

    def _read_tracks(self, frame: CheckedFrame | None) -> None:
        """Reads what the tracks hold for the shown frame.

        A live frame's tracks come seconds after it. They stay here once they have rolled off.
        """
        shown, is_new = self._state.shown, frame is not self._frame
        lanes = shown.recorder.lanes
        if is_new or self._tracked_from is not lanes.key:
            self._tracked_from = lanes.key
            found = Tracked({})
            if frame and shown.history:
                found = tracked(lanes, shown.history, frame.raw)
            if is_new or found.size >= self._tracked.size:
                self._tracked = found

    def _draw(self, frame: CheckedFrame | None) -> None:
        state = self._state
        moved, self._frame, self._shown_from = frame is not self._frame, frame, state.shown.history
        had_replays = bool(self._replays)
        self._replays, self._replay_note = replays_for(state.shown, frame) if frame else ({}, "")
        totals = frame_totals(frame.spans, frame.earlier_end_ns) if frame else None
        self._origin_ns = totals.begin_ns if totals else 0
        self._alignment = align(self._neighbours(frame)) if frame and totals else None
        if frame:
            self._number.show(frame.raw.number, force=True)
        place = None if self._row is None else self._events[self._row].place
        place = self._take_wanted() or place
        if place is None and self._replays and not had_replays:
            # The table scrolls to it.
            place = Place(_costliest(self._replays))
        self._show(place, afresh=True)
        # What made a frame late is mostly outside its passes.
        if moved or self._tracked.hitch:
            self._timeline.fit(cpu=self._tracked.hitch is not None)

    def _show(self, place: Place | None, *, afresh: bool = False) -> None:
        """Lists the events, with this one selected. Selecting a group opens it."""
        frame, colors = self._frame, self._state.shown.colors
        before = [event.place for event in self._events]
        events = self._events = list_events(frame, self._replays, colors, place) if frame else []
        places = [event.place for event in events]
        row = self._row = places.index(place) if place in places else None
        if afresh or places != before:
            raw, origin_ns, expanded = (
                frame.raw if frame else None,
                self._origin_ns,
                self._expand.value,
            )
            bars = self._tracked.bars
            lanes = lay_out(events, raw, origin_ns, self._alignment, bars, expanded=expanded)
            pictured = any(item.picture for item in self._replays.values())
            self._timeline.show(lanes, beside_picture=pictured)
            self._table.show(events, origin_ns)
        self._table.select(row)
        event = None if row is None else events[row]
        self._timeline.select(row if event is None or event.parent is None else event.parent)
        update(self._details, object=details_markup(event))
        self._show_picture(event)

    def _show_picture(self, event: Event | None) -> None:
        """Shows the selected pass's picture, or else the last one shown, or the costliest's."""
        pictured = {name: item for name, item in self._replays.items() if item.picture}
        if event and event.result and event.result.picture:
            self._pictured = event.place.name
        elif self._pictured not in pictured:
            self._pictured = _costliest(pictured)
        item = pictured.get(self._pictured)
        if event and event.draw and event.result is item:
            self._picker.show(item, self._object_draws.get(event.place, event.draw.spans))
        else:
            self._picker.show(item, ())

    def _neighbours(self, frame: CheckedFrame) -> list[CheckedFrame]:
        """Returns the frames close to this one that are on the same GPU clock."""
        for stream in self._state.shown.lineage:
            at = bisect.bisect_left(stream.frames, frame.raw.number, key=lambda f: f.raw.number)
            if stream.frames[at : at + 1] == [frame]:
                near = stream.frames[max(0, at - _ALIGNMENT_FRAMES) : at + _ALIGNMENT_FRAMES]
                return next(part for part in split_at_jumps(near) if frame in part)
        return [frame]

    def _numbers(self) -> list[int]:
        state = self._state
        numbers = {frame.raw.number for frame in state.shown.frames}
        hitches = (hitch for stream in state.shown.lineage for hitch in stream.hitches)
        return sorted(numbers.union(raw.number for hitch in hitches for raw in hitch.frames))

    def _step(self, direction: int) -> None:
        if self._frame:
            current = self._state.shown.selected_frame
            current = self._frame.raw.number if current is None else current
            ahead = [n for n in self._numbers()[::direction] if (n - current) * direction > 0]
            if not ahead:
                self._state.page.say(f"No {'later' if direction > 0 else 'earlier'} frame is kept.")
            self._state.shown.inspect(ahead[0] if ahead else current)
        else:
            self._state.page.say(NO_FRAME)

    def _follow(self) -> None:
        self._state.shown.selected_frame, self._drawn_at = None, -math.inf
        self._state.changed()

    def _go_to(self, number: float | None) -> None:
        if number is None and self._frame:
            number = self._frame.raw.number
        nearest, words = nearest_frame(self._numbers(), number or 0)
        if words:
            self._state.page.say(words)
        if nearest is not None:
            self._number.show(nearest, force=True)
            self._state.shown.inspect(nearest)

    def _select(self, row: int | None) -> None:
        if row == self._row or self._frame is None or (row or 0) >= len(self._events):
            return
        self._object_draws = {}
        self._choose(None if row is None else self._events[row].place)

    def _pick(self, draws: Spans) -> None:
        if item := self._replays.get(self._pictured):
            self._choose(place_of(self._pictured, item, draws))

    def _choose(self, place: Place | None) -> None:
        if self._frame:
            self._show(place)
            self._state.shown.inspect(self._frame.raw.number)

    def _pass_name(self) -> str | None:
        if self._row is None:
            return None
        event = self._events[self._row]
        if event.result:
            return event.result.name
        return event.name if event.info else None

    def _replay(self, pass_name: str | None) -> None:
        state, shown = self._state, self._frame
        if shown is None:
            return

        def done(result: Any) -> None:
            revision = state.source.scene.work_revision if state.source.scene else None
            frozen = state.shown.frame(result["frame"])
            if revision is None:
                # Nothing says that it did the same work as the frame on show.
                moves = frozen is not None and frozen.has_time
            else:
                moves = revision != shown.raw.work_revision
            if moves:
                # The user may have gone on to another tab meanwhile.
                state.shown.go_to(Destination(state.shown.tab, frame=result["frame"]))

        state.shown.inspect(shown.raw.number)
        state.replay(DRAWS, DrawsOptions(pass_name), done)


def _costliest(replays: dict[str, PassDraws]) -> str:
    return max(replays, key=lambda name: mean_ms(replays[name].alone), default="")
