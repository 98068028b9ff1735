"""The figures that decide a comparison's gate, in one form for times and for counts."""

from typing import NamedTuple

from gpulens._compare import change_of
from gpulens._results import OpenInterval
from pyengine.compare.gate import Gate
from pyengine.compare.verdicts import Comparison
from pyengine.present.units import duration
from pyengine.present.usage import count_text


class Level(NamedTuple):
    """One figure of B, and how it stands to A's."""

    gate: Gate | None
    #: "ms", "count" or "bytes".
    unit: str
    a: float | None
    b: float | None
    #: A's and B's figures in words.
    texts: tuple[str, str]
    ci95_pct: OpenInterval | None = None

    @property
    def change_pct(self) -> float | None:
        """The change from A to B. None if a side is unknown, or A's figure is 0."""
        return 100 * (self.b / self.a - 1) if self.a and self.b is not None else None

    @property
    def height(self) -> float | None:
        """What a trend plots. A GPU changes its speed between comparisons, so a time is a ratio."""
        if self.unit != "ms" or self.b is None:
            return self.b
        return self.b / self.a if self.a else None


def levels_of(comparison: Comparison) -> dict[str, Level]:
    """Returns each figure that may gate, by name. A pass's name comes after "pass "."""
    passes = {id(change) for change in comparison.passes}
    times = (*comparison.passes, comparison.total, *comparison.times)
    gating = {id(change) for change in comparison.gating}
    frozen = {each.name: each.gate for each in comparison.freezes}
    levels = {
        f"pass {c.name}" if id(c) in passes else c.name: Level(
            (id(c) not in passes and frozen.get(c.name)) or (c.gate if id(c) in gating else None),
            "ms",
            c.a_ms,
            c.b_ms,
            (duration(c.a_ms), duration(c.b_ms)),
            change_of(c).ci95_pct,
        )
        for c in times
    }
    for figure in comparison.figures:
        a, b, unit = figure.a, figure.b, figure.unit
        values = (a.direct, b.direct) if figure.by_direct_calls else (a.value, b.value)
        texts = count_text(a, unit), count_text(b, unit)
        levels[figure.name] = Level(figure.gate, unit.value, *values, texts)
    return levels


def leading_figure(comparison: Comparison) -> str:
    """Returns the name of the figure to chart: of those that fail, the one that grew most."""

    def urgency(named: tuple[str, Level]) -> tuple[bool, bool, bool, float]:
        name, level = named
        fails = level.gate is Gate.FAIL
        growth = (level.b or 0) - (level.a or 0) if fails else 0
        return fails, level.gate is not None, not name.startswith("pass "), growth

    return max(levels_of(comparison).items(), key=urgency)[0]


def may_have_grown(before: Comparison, after: Comparison) -> bool:
    """Says whether the B of `after` may be slower than that of `before`. They share their A."""
    earlier = levels_of(before)

    def grew(name: str, level: Level) -> bool:
        old = earlier.get(name)
        if old is None or old.height is None or level.height is None:
            return True
        allowed = after.threshold_pct / 200 if level.unit == "ms" else 0
        newly_fails = level.gate is Gate.FAIL and old.gate is not Gate.FAIL
        return newly_fails or level.height > old.height * (1 + allowed)

    return any(grew(name, level) for name, level in levels_of(after).items() if level.gate)
