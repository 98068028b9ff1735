"""The objects that `draws --json` and `tiles --json` print. What was not measured is null."""

from typing import Any

from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import encode
from pyengine.capture.draws import DrawsResult, DrawTime
from pyengine.capture.estimate import Estimate
from pyengine.capture.tiles import Surface, TilesResult
from webapp.present.conditions import replayed_stream
from webapp.present.draws import listed, live_ms
from webapp.present.tiles import method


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


def _conditions(recorder: Recorder, result: DrawsResult | TilesResult) -> dict[str, Any]:
    return {
        "conditions": encode(recorder.conditions),
        "adapter": replayed_stream(recorder, result).info.adapter.name,
        "frame": result.frame,
        **encode(result.quality),
    }


def _estimate(time: Estimate | None) -> dict[str, Any]:
    return encode(time) or {"mean_ms": None, "ci95_ms": None, "samples": 0}


def _totals(
    whole: Estimate | None, fixed: Estimate | None = None, total: Estimate | None = None
) -> dict[str, Any]:
    return {
        f"{name}_{suffix}": _estimate(time)[key]
        for name, time in (("pass", whole), ("fixed", fixed), ("sum", total))
        for suffix, key in (("ms", "mean_ms"), ("ci95_ms", "ci95_ms"))
    }
