"""The statistics of each pass, over frames of the same work."""

from pyengine.analysis.families import Family, folded
from pyengine.analysis.stats import Stats
from pyengine.analysis.summary import Level, PassSummary
from pyengine.present.answer import notable_wait
from pyengine.present.model import (
    ESTIMATE,
    MAX_ROWS,
    Cell,
    Cover,
    Name,
    Row,
    Table,
    estimate_of,
    time,
)
from pyengine.present.units import MISSING, percent

#: With fewer samples than these, a percentile is chance, or merely the maximum again.
_SPREAD = {"p50": 10, "p95": 20, "p99": 100, "max": 1}
_FIGURES = ("n", *ESTIMATE, *_SPREAD, "share")
_LEAST_AFTER_SUBMIT_MS = 1.0
_UNTIMED = Cover(_FIGURES[2:], "no time measured")
_BELOW_STEP = Cover(
    tuple(_SPREAD),
    "below the clock step",
    "Single readings of this pass are 0 or one clock step, so only their mean tells its time.",
)


def table(level: Level, *, by_cost: bool = False, unfold: bool = False) -> Table:
    """Returns the passes in GPU order, unless `by_cost`. Of too many, it keeps the costliest."""
    items = level.passes if unfold else folded(level)
    costliest = sorted(items, key=lambda item: -(item.per_frame_ms or 0))[:MAX_ROWS]
    kept = {id(item) for item in costliest}
    longest_ms = max((item.stats.mean_ms for item in costliest if item.stats), default=0) or 1
    shown = costliest if by_cost else [item for item in items if id(item) in kept]
    total = "total (partial)" if level.total_is_partial else "total"
    totals = [Row([total, "", *figures(level.total)])]
    others = {
        "frame interval": level.frame_interval,
        "CPU encode": level.cpu_encode,
        "CPU time": level.cpu if _works_after_submit(level) else None,
        "browser": level.browser,
        "awaiting": notable_wait(level),
    }
    totals += [Row([name, "", *figures(stats)]) for name, stats in others.items() if stats]
    rows = [_row(item, longest_ms) for item in shown]
    return Table(("pass", "type"), _FIGURES, rows, totals, ESTIMATE[0], "type", picture="cost")


def _works_after_submit(level: Level) -> bool:
    """Whether the CPU time is far enough from the encode time to need a row of its own."""
    cpu, encode = level.cpu, level.cpu_encode
    if not (cpu and encode):
        return False
    return max(cpu.mean_ms - encode.mean_ms, cpu.max_ms - encode.max_ms) >= _LEAST_AFTER_SUBMIT_MS


def has_families(level: Level) -> bool:
    """Returns whether any passes are folded into one row."""
    return len(folded(level)) < len(level.passes)


def left_out(level: Level, *, unfold: bool = False) -> list[str]:
    """Returns a note if the table has no room for all the passes."""
    count = len(level.passes if unfold else folded(level))
    return [f"These are the {MAX_ROWS} costliest of {count:,} passes."] if count > MAX_ROWS else []


def figures(stats: Stats | None) -> list[Cell]:
    """Returns the cells of a pass's statistics: count, mean, interval and percentiles."""
    if stats is None:
        return ["0", *[MISSING] * 6]
    mark = "*" if stats.below_step else ""
    ranks = zip(
        (stats.p50_ms, stats.p95_ms, stats.p99_ms, stats.max_ms), _SPREAD.values(), strict=True
    )
    spread = (time(ms if stats.samples >= needed else None, mark) for ms, needed in ranks)
    return [f"{stats.samples:,}", *estimate_of(stats), *spread]


def row_names(level: Level) -> dict[str, str]:
    """Returns, for each pass, the name of the row that it is in."""
    return {
        member.name: _row_name(item)
        for item in folded(level)
        for member in (item.members if isinstance(item, Family) else [item])
    }


def _row_name(item: PassSummary | Family) -> str:
    if isinstance(item, Family):
        return family_name(item.name, len(item.members))
    return item.name


def family_name(shared: str, count: int) -> str:
    """Returns the name of a row of several passes, from the words that they begin with."""
    return f"{shared}\N{HORIZONTAL ELLIPSIS} ({count:,} passes)"


def _row(item: PassSummary | Family, longest_ms: float) -> Row:
    stats, name = item.stats, _row_name(item)
    types = {each.type.value for each in (item.members if isinstance(item, Family) else [item])}
    kind = types.pop() if len(types) == 1 else "mixed"
    cells = [Name(name), kind, *figures(stats), percent(item.share)]
    if stats is None:
        return Row(cells, cover=_UNTIMED)
    bar = ("bar", 0, stats.mean_ms / longest_ms)
    return Row(cells, marks=[bar], cover=_BELOW_STEP if stats.below_step else None)
