"""Lays the Frame tab out, and keeps the timeline's and the table's selection the same."""

import bisect
import time
from typing import Any

import panel as pn

from pyengine.capture.contents import Measurement
from pyengine.capture.draws import DRAWS, DrawsOptions
from pyengine.frames.durations import frame_totals
from pyengine.frames.timeline import align, split_at_jumps
from pyengine.frames.validity import CheckedFrame
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import Bound, button, update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.frame.events import Event, list_events
from webapp.dashboard.tabs.frame.lanes import durations, lay_out
from webapp.dashboard.tabs.frame.replays import replays_for
from webapp.dashboard.tabs.frame.table import EventsTable
from webapp.dashboard.tabs.frame.timeline import Timeline
from webapp.present import units

_FOLLOW_S = 1.0
_ALIGNMENT_FRAMES = 30
_ONE_QUEUE = (
    "WebGPU has one queue: the lanes sort its work by kind and show EOP to EOP. "
    "The CPU lane's alignment is an estimate."
)


class FrameTab:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._frame: CheckedFrame | None = None
        self._shown_from: object = None
        self._replay_note = ""
        self._drawn: object = ()
        self._drawn_at = 0.0
        self._events: list[Event] = []
        self._row: int | None = None
        self._timeline = Timeline(self._select)
        self._table = EventsTable(self._select)
        self._number = Bound(
            pn.widgets.IntInput(label="Frame", width=132, css_classes=["inline"]), self._go_to
        )
        self._expand = pn.widgets.Toggle(label="Execution Duration")
        self._expand.param.watch(lambda _: state.changed(), "value")
        self._collect = button("Collect timing data", lambda: self._replay(None), color="primary")
        self._collect_one = button("Selected pass only", lambda: self._replay(self._pass_name()))
        self._totals = theme.html_pane("caption", margin=(4, 0))
        self._details = theme.html_pane("caption", align="center")
        self._note = theme.html_pane("caption", margin=(4, 0, 0, 0))
        self.panel = theme.tab(
            theme.bar(
                button("Previous", lambda: self._step(-1)),
                self._number.widget,
                button("Next", lambda: self._step(1)),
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
            pn.pane.Bokeh(self._timeline.plot, margin=0),
            pn.Row(self._details, self._table.chooser, sizing_mode="stretch_width"),
            pn.pane.Bokeh(self._table.model, sizing_mode="stretch_both", css_classes=["chart"]),
            self._note,
        )

    def refresh(self) -> None:
        state = self._state
        frame = self._frame_to_show()
        wanted = (frame and id(frame), len(state.shown.recorder.measurements), self._expand.value)
        if wanted != self._drawn:
            self._drawn, self._drawn_at = wanted, time.monotonic()
            self._draw(frame)
        refusal = state.replay_refusal
        if refusal is None and not (state.source.timing_on and frame):
            refusal = "Switch on GPU timing to collect timing data."
        update(self._collect, disabled=bool(refusal))
        update(self._collect_one, disabled=bool(refusal) or self._pass_name() is None)
        note = f"{self._replay_note or _ONE_QUEUE} {refusal or ''}"
        update(self._note, object=units.escaped(note, 1000))

    def _frame_to_show(self) -> CheckedFrame | None:
        state, shown = self._state, self._frame
        number = state.shown.selected_frame
        if number is not None:
            # The frame on show stays, even once the history has rolled past it.
            same = shown and shown.raw.number == number and self._shown_from is state.shown.history
            return shown if same else state.shown.frame(number)
        running = state.source.timing_on and not state.source.paused and not state.shown.opened
        if running and shown and time.monotonic() - self._drawn_at < _FOLLOW_S:
            return shown
        return state.shown.frame(None)

    def _draw(self, frame: CheckedFrame | None) -> None:
        state = self._state
        moved, self._frame, self._shown_from = frame is not self._frame, frame, state.shown.history
        selected = self._events[self._row].name if self._row is not None else None
        self._row, self._events, self._replay_note = None, [], ""
        totals = frame_totals(frame.spans, frame.earlier_end_ns) if frame else None
        origin_ns = totals.begin_ns if totals else 0
        if frame:
            replays, self._replay_note = replays_for(state.shown, frame)
            self._events = list_events(frame, replays, state.shown.colors)
            self._number.show(frame.raw.number, force=True)
        raw = frame.raw if frame else None
        alignment = align(self._neighbours(frame)) if frame and totals else None
        lanes = lay_out(self._events, raw, origin_ns, alignment, expanded=self._expand.value)
        self._timeline.show(lanes)
        if moved:
            self._timeline.fit(cpu=False)
        self._table.show(self._events, origin_ns)
        update(self._totals, object=_totals_markup(frame, state.shown.clock_step_ns))
        rows = (row for row, event in enumerate(self._events) if event.name == selected)
        self._show_selection(next(rows, None))

    def _neighbours(self, frame: CheckedFrame) -> list[CheckedFrame]:
        """Frames close by on the same GPU clock."""
        for stream in self._state.shown.lineage:
            at = bisect.bisect_left(stream.frames, frame.raw.number, key=lambda f: f.raw.number)
            if stream.frames[at : at + 1] == [frame]:
                near = stream.frames[max(0, at - _ALIGNMENT_FRAMES) : at + _ALIGNMENT_FRAMES]
                return next(run for run in split_at_jumps(near) if frame in run)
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
            self._state.shown.inspect(ahead[0] if ahead else current)

    def _go_to(self, number: int | None) -> None:
        if numbers := self._numbers():
            nearest = min(numbers, key=lambda kept: abs(kept - (number or 0)))
            self._number.show(nearest, force=True)
            self._state.shown.inspect(nearest)

    def _select(self, row: int | None) -> None:
        if row == self._row or self._frame is None or (row or 0) >= len(self._events):
            return
        self._show_selection(row)
        self._state.shown.inspect(self._frame.raw.number)

    def _show_selection(self, row: int | None) -> None:
        self._row = row
        self._table.select(row)
        event = None if row is None else self._events[row]
        self._timeline.select(row if event is None or event.parent is None else event.parent)
        update(self._details, object=_details_markup(event))

    def _pass_name(self) -> str | None:
        if self._row is None:
            return None
        event = self._events[self._row]
        event = event if event.parent is None else self._events[event.parent]
        return event.name if event.info else None

    def _replay(self, pass_name: str | None) -> None:
        state, shown = self._state, self._frame
        if shown is None:
            return

        def done(result: Any) -> None:
            # The replayed frame, which also knows this, will leave the history.
            revision = state.source.scene.work_revision if state.source.scene else None
            data = {**result, "work_revision": revision}
            state.add_measurement(Measurement(DRAWS, result["frame"], data))
            if revision != shown.raw.work_revision:
                state.shown.inspect(result["frame"])

        state.shown.inspect(shown.raw.number)
        state.source.jobs.start(DRAWS, DrawsOptions(pass_name), done)


def _totals_markup(frame: CheckedFrame | None, clock_step_ns: int | None) -> str:
    if frame is None:
        return "No timed frame yet. Switch on GPU timing, or open a capture."
    totals = frame_totals(frame.spans, frame.earlier_end_ns)
    if totals is None:
        reason = f": {frame.raw.lost.explanation}" if frame.raw.lost else ""
        return f"<em>This frame has no time{reason}.</em>"
    figures = {
        "Total": totals.total_ns,
        "Sum": totals.sum_ns,
        "Span": totals.span_ns,
        "Idle": totals.idle_ns,
    }
    parts = [f"{name} <b>{units.duration_ns(ns)}</b>" for name, ns in figures.items()]
    if totals.sum_ns > totals.total_ns:
        parts.append("<em>Passes overlap.</em>")
    if not frame.complete:
        parts.append("<em>Incomplete.</em>")
    if clock_step_ns and clock_step_ns >= 1000:
        parts.append(f"<em>Each time is \N{PLUS-MINUS SIGN}{units.clock_step(clock_step_ns)}.</em>")
    return " &ensp;".join(parts)


def _details_markup(event: Event | None) -> str:
    if event is None:
        return "Wheel to zoom, drag to pan, click to select."
    parts = [durations(event)] if event.times else []
    if replay := event.replay:
        mean, interval = units.duration(replay.mean_ms), units.interval(replay.ci95_ms)
        parts.append(f"{'alone' if event.info else 'by replay'} {mean} ({interval})")
    return (
        f"<b>{units.escaped(event.name, 40)}</b>: {units.escaped(', '.join(parts) or event.note)}"
    )
