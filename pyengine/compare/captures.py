"""Compares two captures that were recorded apart. `rounds` compares targets that take turns."""

from dataclasses import replace

import numpy as np

from pyengine.analysis.costs import Floats, merged_order
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.stats import CPU_STEP_NS, Stats, describe
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import PassSummary, summarize
from pyengine.compare.budgets import Subject
from pyengine.compare.freezes import find_freezes, in_stretches
from pyengine.compare.gate import CPU, FRAME, RUN, TOTAL, WAIT
from pyengine.compare.kernels import compare_kernels
from pyengine.compare.long_rounds import frame_gaps
from pyengine.compare.ratios import unpaired_ratio
from pyengine.compare.renumbered import names_for_labels, new_names
from pyengine.compare.starts import start_times, with_starts
from pyengine.compare.verdicts import (
    DEFAULT_RULES,
    DEFAULT_THRESHOLD_PCT,
    Comparison,
    Evidence,
    Rules,
    Seen,
    judge,
)

_DRIFT = (
    "The two sides were recorded apart: drift between them is unknown, and not in the intervals."
)
ONE_SIDE_HAS_RUNS = "Only one side has runs, so single submits or frames are compared."
# Exact clocks differ in their last digits between recordings, which changes no result.
_FINE_STEP_NS = 100
# Besides what differs from load to load, the processor's speed drifts between two recordings.
_CPU_SPREAD = 0.2


class Incomparable(Exception):
    """Two captures or targets cannot be compared. The message says why."""

    def __init__(self, reason: str, *, can_force: bool = False) -> None:
        super().__init__(reason)
        self.can_force = can_force


def compare_recordings(
    a: Recorder,
    b: Recorder,
    *,
    threshold_pct: float = DEFAULT_THRESHOLD_PCT,
    force: bool = False,
    run: str | None = None,
    rules: Rules = DEFAULT_RULES,
    speed_changed: bool = False,
) -> Comparison:
    """Compares the usual runs of each, or else the longest level of its main stream.

    `force` turns a refusal into a note. `speed_changed` says that the GPU was seen to change its
    speed between the two.
    """
    streams = _main_stream(a, "A"), _main_stream(b, "B")
    differences = _differences(a, b, *streams)
    if differences and not force:
        raise Incomparable(f"The captures differ in {'; '.join(differences)}.", can_force=True)
    notes = [f"Compared although they differ in {difference}." for difference in differences]
    runs = [summarize_runs(side, run) for side in (a, b)]
    if run and not all(runs):
        raise Incomparable(f"Capture {'B' if runs[0] else 'A'} has no runs of '{run}'.")
    if any(runs) and not all(runs):
        notes.append(ONE_SIDE_HAS_RUNS)
        runs = [None, None]
    for label, recorder, found in zip("AB", (a, b), runs, strict=True):
        if found and len(found.shapes) > 1:
            notes.append(f"{label} has runs of several shapes; the commonest is used.")
        elif not found and sum(bool(history.frames) for history in recorder.streams) > 1:
            notes.append(f"{label} has several streams; times are of the one with most frames.")
    first, second = (
        Subject.of(
            side, stream, summarize(stream.frames, stream.clock_step_ns, longest=True), found
        )
        for stream, side, found in zip(streams, (a, b), runs, strict=True)
    )
    comparison = _compare(first, second, threshold_pct, notes, speed_changed)
    comparison = replace(comparison, kernels=compare_kernels(a, b, threshold_pct))
    comparison = with_starts(comparison, start_times(first.tracks), start_times(second.tracks))
    return rules.applied(comparison, first.figures, second.figures)


def _main_stream(recorder: Recorder, label: str) -> StreamHistory:
    main = recorder.main
    if main is None or not any(frame.has_time for frame in main.frames):
        raise Incomparable(f"Capture {label} has no GPU times.")
    return main


def _differences(a: Recorder, b: Recorder, one: StreamHistory, two: StreamHistory) -> list[str]:
    found = []
    adapters = one.info.adapter, two.info.adapter
    if adapters[0] != adapters[1]:
        names = [f"{each.name} {each.device}".strip() for each in adapters]
        found.append(f"adapter: {names[0]} and {names[1]}")
    sizes = [f"{side.conditions.width}x{side.conditions.height}" for side in (a, b)]
    if sizes[0] != sizes[1] and a.conditions.width and b.conditions.width:
        found.append(f"size: {sizes[0]} and {sizes[1]}")
    step_a, step_b = one.clock_step_ns, two.clock_step_ns
    if step_a and step_b and step_a != step_b and max(step_a, step_b) > _FINE_STEP_NS:
        found.append(f"clock step: {step_a:,} ns and {step_b:,} ns")
    return found


def _other_times(subject: Subject) -> dict[str, Stats | None]:
    if runs := subject.runs:
        return {RUN: runs.main.wall, CPU: runs.main.cpu, WAIT: runs.main.wait}
    level = subject.summary.headline
    return {CPU: level.cpu, FRAME: level.period}


def _page_times(subject: Subject) -> dict[str, list[Floats]]:
    """Returns each of the page's own times, in the stretches that `find_freezes` takes."""
    table, rows = subject.leading.table, subject.leading.headline.rows
    start_ms = table.cpu_start_ms[rows]
    cpu = in_stretches(start_ms, table.cpu_ms[rows])
    if runs := subject.runs:
        walls = np.array([run.wall_ms for run in runs.main.counted])
        return {RUN: in_stretches(start_ms, walls), CPU: cpu}
    return {CPU: cpu, FRAME: in_stretches(*frame_gaps(table, rows))}


def _compare(
    first: Subject,
    second: Subject,
    threshold_pct: float,
    notes: list[str],
    speed_changed: bool = False,
) -> Comparison:
    a, b = first.leading, second.leading
    notes = [_DRIFT, *notes]
    notes += [f"{label}: {s.headline_note}" for label, s in (("A", a), ("B", b)) if s.headline_note]
    steady = not speed_changed and not any(
        {change.row, change.since_row} & {side.headline.rows.start, side.headline.rows.stop}
        for side in (a, b)
        for change in side.speed_changes
    )
    if not steady:
        notes.append(
            "With the GPU's speed changing, no pass can be blamed. "
            "Let `gpulens compare` run the two targets itself."
        )
    whole = not (a.headline.total_is_partial or b.headline.total_is_partial)
    if not whole:
        notes.append("Some passes never got a time, so the total leaves them out.")

    in_a, in_b = ({item.name: item for item in side.headline.passes} for side in (a, b))
    # One side may be of a release that had no plain names.
    layouts_a, layouts_b = ([each.raw.passes for each in side.table.frames] for side in (a, b))
    renamed = new_names(in_a, in_b) | names_for_labels(in_a.keys() - in_b, layouts_b)
    renamed |= {was: now for now, was in names_for_labels(in_b.keys() - in_a, layouts_a).items()}
    in_a = {renamed.get(name, name): item for name, item in in_a.items()}
    passes = [
        _pass_evidence(name, in_a.get(name), in_b.get(name), steady)
        for name in merged_order([list(in_b), list(in_a)])
    ]
    totals = a.headline.total, b.headline.total
    seen_a, seen_b = (Seen(stats.mean_ms if stats else None, 1) for stats in totals)
    total = Evidence(TOTAL, seen_a, seen_b, unpaired_ratio(*totals), steady and whole)
    before, after = _other_times(first), _other_times(second)
    each_a, each_b = _page_times(first), _page_times(second)
    freezes = [
        found for name in each_a if (found := find_freezes(name, each_a[name], each_b[name]))
    ]
    if any(found.name == FRAME for found in freezes):
        # A report's frame period takes a long gap for a pause, but these gaps keep coming.
        before[FRAME], after[FRAME] = (
            describe(np.concatenate(side[FRAME]), CPU_STEP_NS) for side in (each_a, each_b)
        )
    times = [
        Evidence(
            name,
            Seen(was.mean_ms, 1),
            Seen(now.mean_ms, 1),
            unpaired_ratio(was, now),
            steady or name == CPU,
        )
        for name, was in before.items()
        if was and (now := after.get(name))
    ]
    comparison = judge(passes, total, threshold_pct, notes, times=times)
    return replace(comparison, each=first.each, freezes=freezes, cpu_spread=_CPU_SPREAD)


def _pass_evidence(
    name: str, a: PassSummary | None, b: PassSummary | None, trusted: bool
) -> Evidence:
    seen_a, seen_b = (
        Seen(side.stats.mean_ms if side.stats else None, side.share, side.empty) if side else None
        for side in (a, b)
    )
    ratio = unpaired_ratio(a.stats, b.stats) if a and b else None
    return Evidence(name, seen_a, seen_b, ratio, trusted)
