"""The cards: GPU time beside CPU time, and which of them holds the frame back."""

import numpy as np

from pyengine.analysis.bottleneck import Bound, bottleneck
from pyengine.analysis.stats import Stats
from pyengine.protocol import Capability
from webapp.dashboard.state.dashboard import DashboardState
from webapp.present.units import MISSING, duration, interval

_BOUNDS = {
    Bound.CPU: ("CPU-bound", "encoding fills the frame"),
    Bound.GPU: ("GPU-bound", "GPU work fills the frame"),
    Bound.DISPLAY: ("Display-bound", "CPU and GPU have time to spare"),
    Bound.UNKNOWN: (MISSING, "not clear from these figures"),
}


def figures_markup(state: DashboardState) -> str:
    level = state.shown.summary.headline
    current = bool(state.shown.opened or state.source.timing_on)
    total, marked = (level.total, level.frame_interval) if current else (None, None)
    encode_ms, period_ms = _cpu_figures(state)
    total_note = f"95%: {interval(total.ci95_ms)}" if total else "all passes, overlap once"
    if total and level.total_is_partial:
        total_note = "leaves out passes with no time"
    rate = f"{1000 / period_ms:.1f} fps" if period_ms else MISSING
    bound, reason = _BOUNDS[bottleneck(encode_ms, period_ms, total.mean_ms if total else None)]
    counted = current or state.source.can(Capability.UNTIMED_FRAMES)
    no_rate = "no frames now" if counted else "needs GPU timing"
    cards = [
        ("GPU total", _mean(total), total_note),
        ("GPU frame interval", _mean(marked), "includes markers; is not CPU time"),
        ("CPU encode", duration(encode_ms), "frame start to submit"),
        ("Frame rate", rate, f"{duration(period_ms)} a frame" if period_ms else no_rate),
        ("Limit", bound, reason if total or bound != MISSING else "needs GPU timing"),
    ]
    if not state.source.can(Capability.FRAME_MARKERS):
        del cards[1]
    markup = "".join(
        f"<div><span>{name}</span><b>{value}</b><small>{note}</small></div>"
        for name, value, note in cards
    )
    return f'<div class="cards">{markup}</div>'


def _mean(stats: Stats | None) -> str:
    return duration(stats.mean_ms if stats else None)


def _cpu_figures(state: DashboardState) -> tuple[float | None, float | None]:
    """Mean encode time, and the time from one frame to the next."""
    if not state.shown.opened:
        meter = state.shown.meter
        return (meter.encode_ms, meter.period_ms) if meter else (None, None)
    table, level = state.shown.summary.table, state.shown.summary.headline
    consecutive = np.diff(table.numbers[level.rows]) == 1
    gaps = np.diff(table.cpu_start_ms[level.rows])[consecutive]
    # The median, because a recording may hold pauses.
    period_ms = float(np.median(gaps)) if gaps.size else 0
    return level.cpu_encode.mean_ms if level.cpu_encode else None, period_ms or None
