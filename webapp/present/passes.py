"""The statistics of each pass, over frames of the same work."""

from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, PassSummary
from webapp.present.model import ESTIMATE, MAX_ROWS, Cell, Cover, Name, Row, Table, Times, time
from webapp.present.units import MISSING, percent

_SPREAD = ("p50", "p95", "p99", "max")
_FIGURES = ("n", *ESTIMATE, *_SPREAD, "share")
_UNTIMED = Cover(_FIGURES[2:], "no time measured")
_BELOW_STEP = Cover(
    _SPREAD,
    "below the clock step",
    "Single readings of this pass are 0 or one clock step, so only their mean tells its time.",
)


def table(level: Level) -> Table:
    """In GPU order. Of too many passes, the costliest."""
    costliest = sorted(level.passes, key=lambda item: -(item.per_frame_ms or 0))[:MAX_ROWS]
    names = {item.name for item in costliest}
    longest_ms = max((item.stats.mean_ms for item in costliest if item.stats), default=0) or 1
    rows = [_row(item, longest_ms) for item in level.passes if item.name in names]
    total = "total (partial)" if level.total_is_partial else "total"
    totals = [Row([total, "", *figures(level.total)])]
    for name, stats in (("frame interval", level.frame_interval), ("CPU encode", level.cpu_encode)):
        if stats:
            totals.append(Row([name, "", *figures(stats)]))
    return Table(("pass", "type"), _FIGURES, rows, totals, ESTIMATE[0], "type", picture="cost")


def left_out(level: Level) -> list[str]:
    count = len(level.passes)
    return [f"These are the {MAX_ROWS} costliest of {count:,} passes."] if count > MAX_ROWS else []


def figures(stats: Stats | None) -> list[Cell]:
    if stats is None:
        return ["0", *[MISSING] * 6]
    mark = "*" if stats.below_step else ""
    spread = (time(ms, mark) for ms in (stats.p50_ms, stats.p95_ms, stats.p99_ms, stats.max_ms))
    interval = Times(stats.ci95_ms, is_interval=True)
    return [f"{stats.samples:,}", time(stats.mean_ms), interval, *spread]


def _row(item: PassSummary, longest_ms: float) -> Row:
    stats = item.stats
    cells = [Name(item.name), item.type.value, *figures(stats), percent(item.share)]
    if stats is None:
        return Row(cells, cover=_UNTIMED)
    bar = ("bar", 0, stats.mean_ms / longest_ms)
    return Row(cells, marks=[bar], cover=_BELOW_STEP if stats.below_step else None)
