"""The cards and the lanes: what holds the frame or the run back, and each lane's time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pyengine.analysis.bottleneck import Bound, bottleneck, run_bottleneck
from pyengine.analysis.run_summary import Shape
from pyengine.analysis.stats import Stats, mean_ms
from pyengine.analysis.targets import target_sizes
from pyengine.present import answer, html, runs
from pyengine.present.units import MISSING, TIMES, counted, duration, interval, mean
from pyengine.protocol import Capability
from webapp.dashboard.state import age
from webapp.dashboard.state.dashboard import DashboardState

#: Its title, its figure, and a note.
Card = tuple[str, str, str]

_UNCLEAR = (MISSING, "not clear from these figures")
_LATEST_FRAMES = 60
_QUEUING_RATIO = 1.25


class _Figures(NamedTuple):
    cards: list[Card]
    bound: Bound
    #: By their field in an `Account`: the times that the cards take from the latest frames alone.
    times_ms: dict[str, float | None]


def figures_markup(state: DashboardState) -> str:
    """Returns the HTML of the cards and lanes: a run's if the work comes in runs, or a frame's."""
    timing = state.source.timing_on and not age.of_statistics(state)
    current = timing or _is_over(state)
    found = state.shown.runs if current else None
    browser_ms = mean_ms(state.shown.browser) if current else None
    cards, bound, times_ms = (
        _run_cards(found.main, browser_ms) if found else _frame_cards(state, current, browser_ms)
    )
    if not state.shown.summary.frames:
        return html.cards(cards)
    # Their room is there from the first chart on, so that it does not move when they come.
    lanes = _lanes(state, bound, times_ms) if current and state.past_first_chart else ""
    return f'{html.cards(cards)}<div class="live-lanes">{lanes}</div>'


def _lanes(state: DashboardState, bound: Bound, times_ms: dict[str, float | None]) -> str:
    # Here, so that the first chart need not wait for them.
    from pyengine.analysis.lanes.amounts import Amount
    from pyengine.present.views.lanes import lane_bars
    from webapp.dashboard.state.lanes import live_account

    account = live_account(state.shown)
    as_on_cards: dict[str, Any] = {lane: Amount(ms) for lane, ms in times_ms.items() if ms}
    return lane_bars(replace(account, bound=bound, **as_on_cards)) if account else ""


def _is_over(state: DashboardState) -> bool:
    """Returns whether no more frames will come, as for a capture or a closed page."""
    return bool(state.shown.opened or state.source.ended)


def _run_cards(shape: Shape, browser_ms: float | None) -> _Figures:
    bound = run_bottleneck(mean_ms(shape.cpu), mean_ms(shape.gpu), mean_ms(shape.wait), browser_ms)
    cards = [
        ("Limit", *runs.LIMITS.get(bound, _UNCLEAR)),
        ("Run", mean(shape.wall), f"wall time; {_interval(shape.wall)}"),
        ("GPU total", mean(shape.gpu), f"for a run of {counted(shape.submits, 'submit')}"),
        ("CPU encode", mean(shape.cpu), "up to the run's last submit"),
        ("Waiting", mean(shape.wait), "the rest of the run"),
    ]
    return _Figures(cards, bound, {})


def _frame_cards(state: DashboardState, current: bool, browser_ms: float | None) -> _Figures:
    level = state.shown.summary.headline
    total, marked = (level.total, level.frame_interval) if current else (None, None)
    encode_ms, period_ms = _cpu_figures(state, current)
    total_note = _interval(total) if total else "all passes, overlap once"
    if total and level.total_is_partial:
        total_note = "leaves out passes with no time"
    encode_note = "frame start to submit"
    after_ms = level.cpu.mean_ms - level.cpu_encode.mean_ms if level.cpu and level.cpu_encode else 0
    if not current:
        after_ms = 0
    elif after_ms > 0.1 * (encode_ms or 0):
        encode_note += f"; then {duration(after_ms)} more"
    wait = answer.notable_wait(level) if current else None
    cpu_ms = None if encode_ms is None else encode_ms + after_ms
    wait_ms = mean_ms(level.wait) if current else None
    bound = bottleneck(cpu_ms, period_ms, mean_ms(total), wait_ms, browser_ms)
    needs = "no timed frame yet" if state.source.timing_on else "needs GPU timing"
    has_rate = current or state.source.can(Capability.UNTIMED_FRAMES)
    rate: Card = ("Frame rate", MISSING, "no frames now" if has_rate else needs)
    if current and level.lone:
        bound, rate = level.bound, ("Frame rate", MISSING, "the page has no animation")
        total_note, encode_note = f"for one submit; {total_note}", "for one submit"
    elif period_ms:
        until = ", until the pause" if state.source.paused and not _is_over(state) else ""
        rate = (
            "Frame rate",
            f"{1000 / period_ms:.1f} fps",
            f"{duration(period_ms)} a frame{until}",
        )
    cards = [
        ("Limit", *answer.LIMITS.get(bound, _UNCLEAR if total else (MISSING, needs))),
        rate,
        ("GPU total", mean(total), total_note),
        ("CPU encode", duration(encode_ms), encode_note),
    ]
    if wait:
        cards.append(("Awaited", mean(wait), "in a frame, while other lanes may work"))
    if marked if state.shown.opened else state.source.can(Capability.FRAME_MARKERS):
        cards.append(("GPU frame interval", mean(marked), "includes markers; is not CPU time"))
    if current and (sizes := target_sizes(level)):
        first, largest = sizes[0], max(sizes, key=lambda size: size.width * size.height)
        note = "the canvas" if first.canvas else "of the last pass"
        if largest is not first:
            note += f"; the largest is {largest.width} {TIMES} {largest.height}"
        cards.append(("Target", f"{first.width} {TIMES} {first.height}", note))
    return _Figures(cards, bound, {"script": cpu_ms, "period": period_ms})


def _interval(stats: Stats) -> str:
    return f"95%: {interval(stats.ci95_ms, stats.margin_ms)}"


def _cpu_figures(state: DashboardState, current: bool) -> tuple[float | None, float | None]:
    """Returns the mean encode time, and the time from one frame to the next."""
    level, meter = state.shown.summary.headline, state.shown.meter
    if _is_over(state) or (current and state.source.paused):
        return mean_ms(level.cpu_encode), mean_ms(level.period)
    if meter is None:
        return None, None
    period_ms = meter.period_ms
    latest_ms = state.shown.summary.table.total_ms[level.rows][-_LATEST_FRAMES:]
    timed_ms = latest_ms[~np.isnan(latest_ms)]
    if current and period_ms and timed_ms.size and timed_ms.min() > _QUEUING_RATIO * period_ms:
        # Nothing holds the page back, so its frames start faster than the GPU finishes them.
        period_ms = mean_ms(level.period)
    return meter.encode_ms, period_ms
