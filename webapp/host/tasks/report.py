"""From a capture file to the statistics of one of its streams, held against budgets."""

import dataclasses
import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyengine.analysis.recorder import Recorder, StreamHistory
from pyengine.analysis.summary import Summary, summarize
from pyengine.compare.gate import TOTAL, BudgetResult, check_budget
from pyengine.compare.renumbered import new_names
from webapp.host.errors import InputError
from webapp.host.tasks.captures import open_capture


class StreamReport(NamedTuple):
    recorder: Recorder
    history: StreamHistory
    summary: Summary
    budgets: list[BudgetResult]


def report_on(file: Path, stream: str | None, budgets: Sequence[tuple[str, float]]) -> StreamReport:
    recorder = open_capture(file)
    history = _choose_stream(recorder, stream, file)
    summary = summarize(history.frames, history.clock_step_ns, longest=True)
    names = [TOTAL, *summary.table.names]
    renamed = new_names((name for name, _ in budgets), names)
    results = []
    for given, limit in budgets:
        if (name := renamed.get(given, given)) not in names:
            nearest = ", ".join(difflib.get_close_matches(name, names, n=5, cutoff=0))
            raise InputError(f"{file} has no pass '{name}'. The nearest names: {nearest[:300]}.")
        results.append(dataclasses.replace(check_budget(summary, name, limit), name=given))
    return StreamReport(recorder, history, summary, results)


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
