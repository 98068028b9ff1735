"""The lanes of the frames or runs in view, as far as they are known with no samples."""

import numpy as np

from pyengine.analysis.lanes.account import Account, unsampled_account
from pyengine.analysis.lanes.units import Units
from webapp.dashboard.state.shown import Shown


def live_account(shown: Shown) -> Account | None:
    """Returns the account of what the Live tab's statistics cover. None with no timed frame."""
    history, runs, level = shown.history, shown.runs, shown.level
    if history is None or level.total is None:
        return None
    if runs:
        times = [(run.start_ms, run.end_ms) for run in runs.main.runs[level.rows]]
    else:
        times = [(f.raw.cpu_start_ms,) * 2 for f in shown.summary.table.frames[level.rows]]
    starts_ms, ends_ms = np.array(times).T
    units = Units("run" if runs else "frame", history, starts_ms, ends_ms, level)
    return unsampled_account(shown.recorder, units, shown.browser)
