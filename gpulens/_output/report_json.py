"""The objects that `report --json` and `compare --json` print. What was not measured is null."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from gpulens._output.usage_json import figure_json, usage_json
from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.run_summary import RunSummary, Shape
from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, Summary
from pyengine.analysis.targets import target_sizes
from pyengine.capture.codec import encode
from pyengine.capture.contents import Hitch
from pyengine.compare.budgets import Checked, Subject
from pyengine.compare.gate import OTHER_TIMES
from pyengine.compare.verdicts import Cause, Change, Outcome


def report_json(
    recorder: Recorder,
    history: StreamHistory,
    summary: Summary,
    budgets: Sequence[Checked],
    runs: RunSummary | None = None,
) -> dict[str, Any]:
    startup, numbers = summary.startup, summary.table.numbers
    return {
        "fps": None if runs else summary.headline.fps,
        "bound": (runs.main if runs else summary.headline).bound.name.lower(),
        "runs": runs and _runs(runs),
        "frame_is": "submit" if summary.headline.lone else "frame",
        "targets": [size._asdict() for size in target_sizes(summary.headline)],
        **_stream(history),
        **_level(summary.headline),
        **usage_json(Subject.of(recorder, history, summary, runs)),
        "note": summary.headline_note,
        "startup": startup and {"frames": startup.frames, **_level(startup)},
        "levels": [{"frames": level.frames, **_level(level)} for level in summary.levels],
        "speed_changes": [
            {
                "frame": change.frame,
                "ratio": change.ratio,
                "since_frame": None if change.since_row is None else numbers[change.since_row],
            }
            for change in summary.speed_changes
        ],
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
        "cpu": _stats(level.cpu),
        "wait": _stats(level.wait),
        "passes": _passes(level),
        "by_type": encode(level.by_type),
    }


def _passes(level: Level) -> list[dict[str, Any]]:
    return [
        {"name": item.name, "type": item.type.value}
        | _stats(item.stats)
        | {"per_frame_ms": item.per_frame_ms, "share": item.share}
        for item in level.passes
    ]


def _runs(runs: RunSummary) -> dict[str, Any]:
    return _shape(runs.main) | {
        "count": runs.count,
        "name": runs.name or None,
        "devices": len(runs.streams),
        "first": _shape(runs.first),
        "shapes": [_shape(shape) for shape in runs.shapes],
        "hitches": [_hitch(hitch) for hitch in runs.main.hitches],
    }


def _shape(shape: Shape) -> dict[str, Any]:
    times = zip(("wall", "gpu", "cpu", "wait"), (shape.wall, *shape.parts), strict=True)
    return {
        "count": len(shape.runs),
        **{key: _stats(stats) for key, stats in times},
        "bound": shape.bound.name.lower(),
        "submits": shape.submits,
        "workgroups": shape.workgroups,
        "passes": _passes(shape.summary.headline),
    }


def _stats(stats: Stats | None) -> dict[str, Any]:
    if stats is None:
        return {field.name: None for field in dataclasses.fields(Stats)} | {"samples": 0}
    return dataclasses.asdict(stats)


def _hitch(hitch: Hitch) -> dict[str, Any]:
    finding: dict[str, Any] = encode(dataclasses.replace(hitch, frames=[]))
    frames = [raw.number for raw in hitch.frames]
    return finding | {"quantity": hitch.quantity.value, "cause": hitch.cause, "frames": frames}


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
        "each": comparison.each,
        **{name: change_json(c) if (c := comparison.time(name)) else None for name in OTHER_TIMES},
        "passes": [change_json(change) for change in comparison.passes],
        "total": change_json(comparison.total),
        "kernels": [change_json(change) for change in comparison.kernels],
        "freezes": [encode(each) for each in comparison.freezes],
        "slower_ungated": [change.name for change in comparison.slower_ungated],
        "causes": [_cause(cause) for cause in comparison.causes],
        "figures": [figure_json(change) for change in comparison.figures],
        "notes": comparison.notes,
    }


def _cause(cause: Cause) -> dict[str, Any]:
    times = {"a_ms": cause.a_ms, "b_ms": cause.b_ms, "more_ms": cause.growth.mean_ms}
    return {"pass": cause.pass_name, "name": cause.name, **times, "ci95_ms": cause.growth.ci95_ms}


def change_json(change: Change) -> dict[str, Any]:
    row: dict[str, Any] = encode(change)
    for key in ("ci95_pct", "alarm_pct"):
        if row[key] and math.isinf(row[key][1]):
            row[key] = row[key][0], None
    return row
