"""The Events table."""

import math
from collections.abc import Callable, Sequence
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

from webapp.dashboard.shell import theme
from webapp.dashboard.tabs.frame.events import Event
from webapp.present import units

_NAME_CELL = Path(__file__).with_name("name_cell.html")
#: Field, title, and whether it shows at first.
_TIME_COLUMNS = (
    ("eop_to_eop", "EOP to EOP", True),
    ("top_to_eop", "TOP to EOP", False),
    ("cost", "Cost", True),
    ("idle_before", "Idle before", True),
    ("start", "Start", False),
)
_REPLAY_COLUMNS = (("replay", "Replay"), ("margin", "\N{PLUS-MINUS SIGN} 95%"))


class EventsTable:
    def __init__(self, on_select: Callable[[int | None], None]) -> None:
        self._source = ColumnDataSource(_columns([], 0), name="events")
        self._source.selected.on_change(
            "indices", lambda attr, old, new: on_select(new[0] if new else None)
        )
        self._times = {title: _time_column(field, title) for field, title, _ in _TIME_COLUMNS}
        self._replay = [_time_column(field, title) for field, title in _REPLAY_COLUMNS]
        self.chooser = pn.widgets.CheckBoxGroup(
            options=list(self._times),
            value=[title for _, title, shown in _TIME_COLUMNS if shown],
            inline=True,
            margin=(2, 0),
        )
        self.chooser.param.watch(lambda _: self._show_chosen(), "value")
        self._show_chosen()
        name = HTMLTemplateFormatter(template=_NAME_CELL.read_text(encoding="utf-8").strip())
        title = f"Event (times in {units.MICROSECONDS})"
        self.model = DataTable(
            source=self._source,
            columns=[
                TableColumn(field="order", title="#", width=36),
                TableColumn(
                    field="name",
                    title=title,
                    formatter=name,
                    width=190,
                ),
                TableColumn(field="type", title="Type", width=90),
                *self._times.values(),
                *self._replay,
                TableColumn(field="note", title="Notes", width=220),
            ],
            index_position=None,
            row_height=22,
            reorderable=False,
            sizing_mode="stretch_both",
            margin=0,
            stylesheets=theme.stylesheets(),
        )

    def show(self, events: Sequence[Event], origin_ns: int) -> None:
        self._source.data = _columns(events, origin_ns)
        for column in self._replay:
            column.visible = any(event.replay for event in events)

    def select(self, row: int | None) -> None:
        self._source.selected.indices = [] if row is None else [row]

    def _show_chosen(self) -> None:
        for title, column in self._times.items():
            column.visible = title in self.chooser.value


def _time_column(field: str, title: str) -> TableColumn:
    formatter = NumberFormatter(format="0,0.000", nan_format="", text_align="right")
    return TableColumn(
        field=field, title=title, formatter=formatter, width=100, default_sort="descending"
    )


def _columns(events: Sequence[Event], origin_ns: int) -> dict[str, Any]:
    def micros(field: str, offset_ns: int = 0) -> list[float]:
        return [
            (getattr(event.times, field) - offset_ns) / 1000 if event.times else math.nan
            for event in events
        ]

    return {
        "order": list(range(1, len(events) + 1)),
        "name": [units.shortened(event.name, 200) for event in events],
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
        "note": [units.shortened(event.note, 200) for event in events],
    }
