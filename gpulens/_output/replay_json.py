"""The objects that the replay commands print with `--json`. What was not measured is null."""

from dataclasses import replace
from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import encode
from pyengine.capture.estimate import Estimate, Replayed
from pyengine.measurements.draws.saved import DrawsResult, DrawTime
from pyengine.measurements.draws.wording import listed, live_ms
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.kernels.usual_run import live_times
from pyengine.measurements.lines.saved import OTHER_WORK, LinesResult, LineTime, TryResult
from pyengine.measurements.tiles.saved import Surface, TilesResult
from pyengine.measurements.tiles.wording import method
from pyengine.measurements.why import wording as why
from pyengine.measurements.why.saved import Finding, WhyResult
from pyengine.present.conditions import replayed_stream

_SHAPE_KEYS = ("pipeline", "workgroups", "bound_bytes", "calls")


def draws_json(recorder: Recorder, result: DrawsResult, by: str | None = None) -> dict[str, Any]:
    """The costliest pass is also at the top level."""
    live = live_ms(recorder, result)
    passes = [
        {
            "pass": item.name,
            **_totals(item.alone, item.fixed, item.total),
            "live_ms": live.get(item.name),
            "draws": [_row(row) for row in listed(item, by or "draw")],
            "groups": [_row(row) for row in item.groups],
        }
        for item in result.passes
    ]
    costliest = max(passes, key=lambda item: item["pass_ms"] or 0)
    return {**_conditions(recorder, result), **costliest, "passes": passes}


def tiles_json(recorder: Recorder, result: TilesResult) -> dict[str, Any]:
    """The costliest render pass is also at the top level."""
    return {
        **_conditions(recorder, result),
        **(_surface(result.costliest) if result.costliest else {}),
        "surfaces": [_surface(surface) for surface in result.surfaces],
    }


def kernels_json(recorder: Recorder, result: KernelsResult) -> dict[str, Any]:
    def figures(time: Estimate | None) -> dict[str, Any]:
        share = result.share(time)
        return {
            **_estimate(time),
            "share_pct": None if share is None else round(100 * share, 3),
            "above_noise": bool(time and time.above_noise),
        }

    live = live_times(recorder, result)
    kernels = [
        {
            "name": kernel.name,
            "calls": kernel.calls,
            **figures(kernel.time),
            "pipelines": kernel.pipelines,
            "shapes": [
                {key: getattr(shape, key) for key in _SHAPE_KEYS} | figures(shape.time)
                for shape in kernel.shapes
            ],
        }
        for kernel in result.kernels
    ]
    return {
        **_conditions(recorder, result),
        **_totals(result.whole, result.fixed, result.total, "gpu"),
        "wall_ms": live.wall_ms,
        "live_gpu_ms": live.gpu_ms,
        "first_run": live.first,
        "run": result.run,
        "dispatches": result.dispatches,
        "passes": result.passes,
        "timed_apart": result.timed_apart,
        "kernels": kernels,
    }


def lines_json(recorder: Recorder, result: LinesResult) -> dict[str, Any]:
    total = _estimate(result.total)
    return {
        **_conditions(recorder, result),
        "shader": result.shader,
        "pass": result.pass_name,
        "draw": result.draw,
        "total_ms": total["mean_ms"],
        "total_ci95_ms": total["ci95_ms"],
        "stages": encode(result.stages),
        "lines": [_line(result, line) for line in result.lines],
    }


def _line(result: LinesResult, line: LineTime) -> dict[str, Any]:
    if result.changed_other_work(line):
        line = replace(line, time=None, method=None, note=OTHER_WORK)
    facts = ("line", "column", "text", "function", "stage", "method", "note", "invalid")
    return {**{key: getattr(line, key) for key in facts}, **_estimate(line.time)}


def try_json(recorder: Recorder, result: TryResult) -> dict[str, Any]:
    """The output that changed most is also at the top level."""
    facts = ("shader", "passes", "change_pct", "ci95_pct", "verdict", "original", "edited")
    first = result.outputs[0] if result.outputs else None
    return {
        **_conditions(recorder, result),
        **{key: encode(getattr(result, key)) for key in facts},
        "changed_pixels_pct": first.changed_pct if first else None,
        "max_difference": first.max_difference if first else None,
        "not_finite": sum(output.not_finite for output in result.outputs),
        "outputs": encode(result.outputs),
    }


def _row(row: DrawTime) -> dict[str, Any]:
    facts = ("name", "first", "count", "pipeline", "triangles", "instances")
    data = {**{key: getattr(row, key) for key in facts}, **_estimate(row.time)}
    if row.members:
        data["members"] = [{"first": start, "count": stop - start} for start, stop in row.members]
        data["draws"] = [_row(draw) for draw in row.draws]
    return data


def _surface(surface: Surface) -> dict[str, Any]:
    grid = surface.grids[-1] if surface.grids else None
    return {
        "pass": surface.name,
        "kind": surface.kind,
        "id": surface.id,
        "layer": surface.layer,
        "attachments": encode(surface.attachments),
        **(_totals(grid.unsplit, grid.fixed, grid.total) if grid else _totals(surface.alone)),
        "stages": [
            {"type": s.type, **_estimate(s.time), "method": method(s.type, surface.kind)}
            for s in surface.stages
        ],
        "tiles": [
            {"x": b.x, "y": b.y, "width": b.width, "height": b.height, **_estimate(b.time)}
            for b in (grid.bins if grid else ())
        ],
    }


def _conditions(recorder: Recorder, result: Replayed) -> dict[str, Any]:
    return {
        "conditions": encode(recorder.conditions),
        "adapter": replayed_stream(recorder, result).info.adapter.name,
        "frame": result.frame,
        **encode(result.quality),
    }


def _estimate(time: Estimate | None) -> dict[str, Any]:
    return encode(time) or {"mean_ms": None, "ci95_ms": None, "samples": 0}


def _totals(
    whole: Estimate | None,
    fixed: Estimate | None = None,
    total: Estimate | None = None,
    of: str = "pass",
) -> dict[str, Any]:
    return {
        f"{name}_{suffix}": _estimate(time)[key]
        for name, time in ((of, whole), ("fixed", fixed), ("sum", total))
        for suffix, key in (("ms", "mean_ms"), ("ci95_ms", "ci95_ms"))
    }


def why_json(recorder: Recorder, result: WhyResult) -> dict[str, Any]:
    live = why.limit(recorder, result)
    return {
        **_conditions(recorder, result),
        "bound": live.bound.name.lower(),
        "gpu_ms": result.gpu_ms,
        "live_gpu_ms": live.gpu_ms,
        "findings": [_finding(result, each) for each in result.findings],
        "trade_offs": [_finding(result, each) for each in result.trade_offs],
        "untold": result.untold,
    }


def _finding(result: WhyResult, finding: Finding) -> dict[str, Any]:
    share = result.share(finding)
    return {
        "pass": finding.pass_name,
        "draw": finding.draw,
        "kind": finding.kind,
        "saving_ms": finding.saving_ms,
        "ci95_ms": finding.saving.ci95_ms,
        "share_pct": None if share is None else round(100 * share, 3),
        "advice": why.advice(finding),
        "evidence": encode(finding.evidence),
    }
