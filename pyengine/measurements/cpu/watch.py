"""Watches a target, and then counts its calls."""

from collections.abc import Iterator
from dataclasses import replace

from pyengine.analysis.lanes.account import Account, account_of
from pyengine.analysis.lanes.calls import call_costs, counted_calls
from pyengine.analysis.recorder import Recorder
from pyengine.measurements.cpu.options import CpuOptions
from pyengine.measurements.cpu.saved import CpuResult
from pyengine.measurements.live import LiveTarget
from pyengine.present.problems import script
from pyengine.protocol.reports import RemediableError

_SECONDS = 3


def run(target: LiveTarget, options: CpuOptions) -> tuple[Recorder, CpuResult]:
    """Returns the frames that were watched, and the result."""
    seconds = options.seconds or (None if options.frames else _SECONDS)
    recorder = target.watch(options.frames, seconds, options.run)
    account = account_of(recorder)
    if account is None or recorder.main is None:
        raise RemediableError(
            "There is only one frame, and so no time from one to the next. "
            "Make the page draw more of them."
        )
    counting = target.count_calls()
    counted = counted_calls(counting) if counting else None
    untold = list(unknown_lanes(recorder, account))
    if account.submitting and not counted:
        untold.append(
            "The calls have no counts: no whole frame or run came while they were counted."
        )
    calls = call_costs(account, counted)
    found = tuple(replace(each, command=None) for each in script.problems(recorder))
    return recorder, CpuResult(recorder.main.info.id, account, calls, tuple(untold), found)


def unknown_lanes(recorder: Recorder, account: Account) -> Iterator[str]:
    """Yields a sentence or two on each part of the account that is unknown, with the reason."""
    if recorder.main and recorder.main.info.context == "engine":
        yield (
            "On a Python scene, functions, calls, garbage and the browser's lane are unknown. "
            "The CPU's time is that of encoding the frame."
        )
        return
    if not account.submitting:
        yield (
            "Functions, calls and garbage are unknown: the thread that submits has no samples. "
            "A file has them from `gpulens cpu` or `gpulens record --sample`."
        )
    if account.browser is None:
        yield "The browser's lane is unknown: no trace with its WebGPU work covers these frames."
