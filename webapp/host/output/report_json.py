"""The objects that `report --json` and `compare --json` print. What was not measured is null."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, Summary
from pyengine.capture.codec import encode
from pyengine.capture.contents import Hitch
from pyengine.compare.budgets import Checked, Subject
from pyengine.compare.verdicts import Change, Outcome
from webapp.host.output.usage_json import figure_json, usage_json


def report_json(
    recorder: Recorder, history: StreamHistory, summary: Summary, budgets: Sequence[Checked]
) -> dict[str, Any]:
    return {
        **_stream(history),
        **_level(summary.headline),
        **usage_json(Subject(summary, recorder.faults)),
        "note": summary.headline_note,
        "levels": [{"frames": level.frames, **_level(level)} for level in summary.levels],
        "speed_changes": [{"frame": c.frame, "ratio": c.ratio} for c in summary.speed_changes],
        "hitches": [_hitch(hitch) for hitch in history.hitches],
        "budgets": encode(list(budgets)),
        "measurements": encode(recorder.measurements),
        "conditions": encode(recorder.conditions),
        "streams": [_stream(stream) for stream in recorder.streams],
    }


def _stream(history: StreamHistory) -> dict[str, Any]:
    info = history.info
    return {
        "stream": info.id,
        "target": info.target,
        "context": info.context,
        "cause": info.cause.value,
        "adapter": info.adapter.name,
        "software": info.adapter.software,
        "clock_step_ns": history.clock_step_ns,
        "frames": len(history.frames),
        "lost": encode(dict(history.lost)),
    }


def _level(level: Level) -> dict[str, Any]:
    return {
        "first_frame": level.first_frame,
        "last_frame": level.last_frame,
        "total": _stats(level.total) | {"partial": level.total_is_partial},
        "frame_interval": _stats(level.frame_interval),
        "cpu_encode": _stats(level.cpu_encode),
        "passes": [
            {"name": item.name, "type": item.type.value}
            | _stats(item.stats)
            | {"per_frame_ms": item.per_frame_ms, "share": item.share}
            for item in level.passes
        ],
        "by_type": encode(level.by_type),
    }


def _stats(stats: Stats | None) -> dict[str, Any]:
    if stats is None:
        return {field.name: None for field in dataclasses.fields(Stats)} | {"samples": 0}
    return dataclasses.asdict(stats)


def _hitch(hitch: Hitch) -> dict[str, Any]:
    finding: dict[str, Any] = encode(dataclasses.replace(hitch, frames=[]))
    return finding | {"cause": hitch.cause, "frames": [raw.number for raw in hitch.frames]}


def comparison_json(outcome: Outcome, *, gating: bool) -> dict[str, Any]:
    comparison = outcome.comparison
    return {
        "a": outcome.a,
        "b": outcome.b,
        "adapter": outcome.adapter.name,
        "software": outcome.adapter.software,
        "clock_step_ns": outcome.clock_step_ns,
        "rounds": outcome.rounds,
        "seconds": outcome.seconds,
        "threshold_pct": comparison.threshold_pct,
        "gate": comparison.gate.value if gating else None,
        "passes": [_change(change) for change in comparison.passes],
        "total": _change(comparison.total),
        "figures": [figure_json(change) for change in comparison.figures],
        "notes": comparison.notes,
    }


def _change(change: Change) -> dict[str, Any]:
    row: dict[str, Any] = encode(change)
    for key in ("ci95_pct", "alarm_pct"):
        if row[key] and math.isinf(row[key][1]):
            row[key][1] = None
    return row
