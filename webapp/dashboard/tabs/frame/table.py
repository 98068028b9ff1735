"""The Events table."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.models import ColumnDataSource
from bokeh.models.widgets.tables import (
    DataTable,
    HTMLTemplateFormatter,
    NumberFormatter,
    TableColumn,
)

from pyengine.measurements.draws.wording import short_name
from pyengine.present import units
from webapp.dashboard.tabs.frame.events import Event

_LONG_NAME = 28
#: Columns of figures keep their widths, and those of words share the rest. They need this part of
#: theirs, below which the table scrolls sideways.
_LEAST_OF_WORDS = 0.7
_SCROLLBAR_PX = 16
#: Field, title, and whether it shows at first.
_TIME_COLUMNS = (
    ("eop_to_eop", "EOP to EOP", True),
    ("top_to_eop", "TOP to EOP", False),
    ("cost", "Cost", True),
    ("idle_before", "Idle before", True),
    ("start", "Start", False),
)
#: Field, title, format and width. With no format it is a time.
_REPLAY_COLUMNS = (
    ("replay", "Replay", "", 76),
    ("margin", "\N{PLUS-MINUS SIGN} 95%", "", 70),
    ("share", "Share", "0.0%", 56),
    ("triangles", "Triangles", "0,0", 74),
    ("instances", "Instances", "0,0", 70),
)
_AT_FIRST = [title for _, title, shown in _TIME_COLUMNS if shown]
_BESIDE_REPLAY = ["Cost"]
_ARROWS = {
    None: "",
    False: "\N{BLACK RIGHT-POINTING SMALL TRIANGLE}",
    True: "\N{BLACK DOWN-POINTING SMALL TRIANGLE}",
}


class EventsTable:
    """A sortable table of a frame's events, with check boxes for its time columns."""

    def __init__(self, on_select: Callable[[int | None], None]) -> None:
        self._source = ColumnDataSource(_columns([], 0), name="events")
        self._source.selected.on_change(
            "indices", lambda attr, old, new: on_select(new[0] if new else None)
        )
        self._times = {title: _figures(field, title) for field, title, _ in _TIME_COLUMNS}
        self._replay = [
            *(_figures(*column) for column in _REPLAY_COLUMNS),
            TableColumn(
                field="pipeline", title="Pipeline", formatter=_template("pipeline"), width=110
            ),
        ]
        self._type = TableColumn(field="type", title="Type", width=90)
        self._notes = TableColumn(field="note", title="Notes", formatter=_template("text"))
        self._has_replay = False
        self.chooser = pn.widgets.CheckBoxGroup(
            options=list(self._times),
            value=_AT_FIRST,
            inline=True,
            margin=(2, 0),
        )
        self.chooser.param.watch(lambda _: self._show_chosen(), "value")
        self.model = DataTable(
            source=self._source,
            columns=[
                TableColumn(field="order", title="#", width=44),
                TableColumn(field="name", title="Event", formatter=_template("name"), width=210),
                self._type,
                *self._times.values(),
                *self._replay,
                self._notes,
            ],
            index_position=None,
            row_height=22,
            reorderable=False,
            sizing_mode="stretch_both",
            margin=0,
            css_classes=["grid"],
        )
        self._show_chosen()
        # In a narrow window, the table scrolls sideways in this.
        self.panel = pn.Column(
            pn.pane.Bokeh(self.model, margin=0),
            sizing_mode="stretch_both",
            css_classes=["chart", "events"],
        )

    def show(self, events: Sequence[Event], origin_ns: int) -> None:
        """Fills the table, and shows replay's columns if any event has a result."""
        self._source.data = _columns(events, origin_ns)
        has_replay = any(event.result for event in events)
        for column in self._replay:
            column.visible = has_replay
        self._type.visible, self._notes.width = not has_replay, 96 if has_replay else 220
        if has_replay != self._has_replay:
            # Replay's columns and the picture need the room. A choice of the user's own stays.
            old, new = (_AT_FIRST, _BESIDE_REPLAY) if has_replay else (_BESIDE_REPLAY, _AT_FIRST)
            if self.chooser.value == old:
                self.chooser.value = new
            self._has_replay = has_replay
        self._show_chosen()

    def select(self, row: int | None) -> None:
        """Selects a row, or none, and scrolls to it."""
        self._source.selected.indices = [] if row is None else [row]

    def _show_chosen(self) -> None:
        for title, column in self._times.items():
            column.visible = title in self.chooser.value
        shown: Any = self.model.columns
        widths = (
            column.width * (1 if column.default_sort == "descending" else _LEAST_OF_WORDS)
            for column in shown
            if column.visible
        )
        self.model.min_width = round(sum(widths)) + _SCROLLBAR_PX


def _template(name: str) -> HTMLTemplateFormatter:
    text = Path(__file__).with_name(f"{name}_cell.html").read_text(encoding="utf-8")
    return HTMLTemplateFormatter(template=text.strip())


def _figures(field: str, title: str, form: str = "", width: int = 82) -> TableColumn:
    number = NumberFormatter(format=form, nan_format="", text_align="right") if form else None
    formatter = number or _template("time")
    return TableColumn(
        field=field, title=title, formatter=formatter, width=width, default_sort="descending"
    )


def _name(event: Event) -> str:
    if event.result and event.draw and len(event.name) > _LONG_NAME:
        return short_name(event.result, event.draw)
    return event.name


def _columns(events: Sequence[Event], origin_ns: int) -> dict[str, Any]:
    """Returns the table's data. Times are in microseconds, to sort by; cells choose a unit."""

    def micros(field: str, offset_ns: int = 0) -> list[float]:
        return [
            (getattr(event.times, field) - offset_ns) / 1000 if event.times else math.nan
            for event in events
        ]

    def known(values: Iterable[float | None]) -> list[float]:
        return [math.nan if value is None else value for value in values]

    draws = [event.draw for event in events]
    return {
        "order": list(range(1, len(events) + 1)),
        "name": [units.elided(_name(event), 200) for event in events],
        "depth": [event.depth for event in events],
        "color": [event.color for event in events],
        "type": [event.type for event in events],
        "eop_to_eop": micros("eop_to_eop_ns"),
        "top_to_eop": micros("duration_ns"),
        "cost": micros("cost_ns"),
        "idle_before": micros("idle_before_ns"),
        "start": micros("begin_ns", origin_ns),
        "replay": [e.replay.mean_ms * 1000 if e.replay else math.nan for e in events],
        "margin": [e.replay.margin_ms * 1000 if e.replay else math.nan for e in events],
        "share": known(event.share for event in events),
        "triangles": known(draw.triangles if draw else None for draw in draws),
        "instances": known(draw.instances if draw else None for draw in draws),
        "pipeline": [units.shortened(draw.pipeline, 200) if draw else "" for draw in draws],
        "arrow": [_ARROWS[event.is_open] for event in events],
        "note": [units.shortened(event.note, 200) for event in events],
    }
