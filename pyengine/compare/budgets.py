"""Budgets by name: for a pass, for the total, or for another figure of the report."""

import dataclasses
import difflib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from pyengine.analysis.hitches.counting import own_hitches
from pyengine.analysis.hitches.smoothness import Smoothness, smoothness_of
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import RunSummary
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Summary
from pyengine.analysis.usage import page_usage
from pyengine.analysis.usage.counts import Counts, by_pass, typical
from pyengine.analysis.usage.devices import Stretch
from pyengine.analysis.usage.memory import Memory, memory_of
from pyengine.capture.model import RawFrame
from pyengine.capture.tracks import Track
from pyengine.capture.usage import Fault
from pyengine.compare.figures import (
    FIGURES,
    HITCHES,
    Figures,
    LimitResult,
    Unit,
    check_limit,
    read_figures,
)
from pyengine.compare.gate import (
    CPU,
    RUN,
    STARTUP,
    TOTAL,
    BudgetResult,
    check_budget,
    check_cpu_budget,
    check_run_budget,
)
from pyengine.compare.quantities import parse_amount
from pyengine.compare.renumbered import names_for_labels, new_names
from pyengine.compare.starts import check_startup_budget, start_times

Checked = BudgetResult | LimitResult


class BudgetError(ValueError):
    """A budget cannot be read, or names nothing. The message says which."""


@dataclasses.dataclass(frozen=True)
class Subject:
    """What budgets are held against: one stream's times, and the counts and memory of its page."""

    summary: Summary
    faults: list[Fault] | None = None
    runs: RunSummary | None = None
    #: The stream that `summary` is of, and all those of its recording.
    stream: StreamHistory | None = None
    streams: Sequence[StreamHistory] = ()
    tracks: Sequence[Track] = ()

    @classmethod
    def of(
        cls,
        recorder: Recorder,
        stream: StreamHistory | None,
        summary: Summary,
        runs: RunSummary | None,
    ) -> "Subject":
        """Returns the subject for one of a recorder's streams, from its summaries."""
        tracks = recorder.lanes.other_tracks
        return cls(summary, recorder.faults, runs, stream, recorder.streams, tracks)

    @property
    def leading(self) -> Summary:
        """The summary of the usual runs if there are runs, or else that of the frames."""
        return self.runs.main.summary if self.runs else self.summary

    @property
    def each(self) -> str:
        """What `leading` is a summary of."""
        return "run" if self.runs else "submit" if self.summary.headline.lone else "frame"

    @cached_property
    def counted(self) -> list[RawFrame]:
        """The frames that the leading headline covers."""
        return [checked.raw for checked in self.leading.table.frames[self.leading.headline.rows]]

    @cached_property
    def _units(self) -> list[list[RawFrame]]:
        """The frames of each counted run, or each counted frame alone."""
        if self.runs:
            return [run.frames for run in self.runs.main.counted]
        return [[frame] for frame in self.counted]

    @cached_property
    def other_devices(self) -> list[list[Stretch]]:
        """The page's other devices that worked during the counted frames or runs."""
        return page_usage.other_devices([f for unit in self._units for f in unit], self.streams)

    @cached_property
    def counts(self) -> Counts:
        """The counts of a usual frame or run, with those of the other devices added."""
        return page_usage.with_other_devices(typical(self._units), self.other_devices)

    @cached_property
    def pass_counts(self) -> dict[str, Counts]:
        """The usual counts of each pass, on any of the devices."""
        return by_pass(self.counted) | page_usage.passes_of_other_devices(self.other_devices)

    @cached_property
    def memory(self) -> Memory | None:
        """The GPU memory of the whole page. None if it was not recorded."""
        if self.stream is None:
            return memory_of(checked.raw for checked in self.summary.table.frames)
        runs = self.runs.all if self.runs else ()
        return page_usage.page_memory(self.stream, self.streams, runs, self.tracks)

    @cached_property
    def smoothness(self) -> Smoothness | None:
        """The dropped frames and the worst frame times. None if there is no animation."""
        return None if self.runs else smoothness_of(self.summary)

    @cached_property
    def figures(self) -> Figures:
        """The counts, memory, errors and hitches, by the names that budgets give them."""
        figures = read_figures(self.counts, self.memory, self.faults)
        if timed := self.runs.main if self.runs else self.stream:
            figures[HITCHES] = own_hitches(timed.hitches, len(self.leading.table.frames))
        return figures


class Named(NamedTuple):
    """A figure that a budget can name: its unit, and the function that checks it."""

    unit: Unit
    check: Callable[[Subject, float], Checked]


def _check_figure(name: str, subject: Subject, budget: float) -> Checked:
    return check_limit(name, subject.figures[name], budget)


#: What a budget can name besides a pass and the total. A pass that has such a name keeps it.
NAMED = {name: Named(each.unit, partial(_check_figure, name)) for name, each in FIGURES.items()}
NAMED[CPU] = Named(Unit.MS, lambda subject, ms: check_cpu_budget(subject.leading, ms))
NAMED[RUN] = Named(
    Unit.MS, lambda s, ms: check_run_budget(s.runs.main.wall if s.runs else None, ms)
)
NAMED[STARTUP] = Named(Unit.MS, lambda s, ms: check_startup_budget(start_times(s.tracks), ms))


def check_budgets(
    subject: Subject, budgets: Sequence[tuple[str, str | float]], called: str = "The capture"
) -> list[Checked]:
    """Judges each budget: a name, and an amount as the user typed it. Raises `BudgetError`."""
    names = [TOTAL, *subject.summary.table.names]
    unknown = [name for name, _ in budgets if name not in names]
    layouts = (checked.raw.passes for checked in subject.summary.table.frames)
    renamed = new_names((name for name, _ in budgets), names)
    renamed |= names_for_labels(unknown, layouts) if unknown else {}
    results: list[Checked] = []
    for given, amount in budgets:
        name, keyword = renamed.get(given, given), given.strip().lower().replace("_", "-")
        if name not in names:
            name = TOTAL if keyword == TOTAL else name.strip()
        if name in names:
            why = f" '{name}' is a pass here." if name in NAMED else ""
            result = check_budget(subject.summary, name, _amount(given, amount, Unit.MS, why))
            results.append(dataclasses.replace(result, name=given))
        elif named := NAMED.get(keyword):
            results.append(named.check(subject, _amount(given, amount, named.unit)))
        else:
            nearest = ", ".join(difflib.get_close_matches(name, names, n=5, cutoff=0))
            raise BudgetError(
                f"{called} has no pass '{name}'. The nearest names: {nearest[:300]}. "
                f"A budget may also name: {', '.join(NAMED)}."
            )
    return results


def _amount(name: str, amount: str | float, unit: Unit, why: str = "") -> float:
    try:
        return parse_amount(amount, unit)
    except ValueError as error:
        raise BudgetError(f"--budget '{name}={amount}' should be {error}.{why}") from None
