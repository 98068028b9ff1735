"""Reads the statistics of one stream from a capture file, and holds them against budgets."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gpulens._errors import InputError
from gpulens._tasks.captures import open_capture
from gpulens._tasks.counting_runs import why_no_runs
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.run_summary import RunSummary, summarize_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.compare.budgets import BudgetError, Checked, Subject, check_budgets


class StreamReport(NamedTuple):
    """The statistics of one of a capture's streams, with its checked budgets."""

    recorder: Recorder
    history: StreamHistory
    summary: Summary
    budgets: list[Checked]
    runs: RunSummary | None = None


def report_on(
    file: Path,
    stream: str | None,
    budgets: Sequence[tuple[str, str | float]],
    run: str | None = None,
) -> StreamReport:
    """Opens a capture, summarizes one of its streams, and checks the budgets."""
    recorder = open_capture(file)
    history = _choose_stream(recorder, stream, file)
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    runs = summarize_runs(recorder, run, stream=None if stream is None else history)
    if run and runs is None:
        raise InputError(f"{file} has no runs of '{run}'. {why_no_runs(recorder, run)}")
    try:
        results = check_budgets(Subject.of(recorder, history, summary, runs), budgets, str(file))
    except BudgetError as error:
        raise InputError(str(error)) from None
    return StreamReport(recorder, history, summary, results, runs)


def _choose_stream(recorder: Recorder, wanted: str | None, file: Path) -> StreamHistory:
    main = recorder.main
    if main is None:
        raise InputError(f"{file} is empty: no GPU device was opened while it was recorded.")
    if wanted is None:
        return main
    by_id = {history.info.id: history for history in recorder.streams}
    if wanted not in by_id:
        raise InputError(f"{file} has no stream '{wanted}'. It has: {', '.join(by_id)[:500]}.")
    return by_id[wanted]
