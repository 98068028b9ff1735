"""Whether the GPU changed its speed between the baseline and the frames now in view.

Each side is one steady level, so neither shows such a change by itself.
"""

import numpy as np

from pyengine.analysis.costs import CostTable
from pyengine.analysis.levels.speed import moved_together, usable_rows
from pyengine.analysis.recorder import Recorder
from pyengine.analysis.stats import step_ms
from webapp.dashboard.state.dashboard import DashboardState

#: A smaller change of every pass is within the threshold of a verdict.
_SMALLEST_RATIO = 1.03


class SpeedWatch:
    """Watches for a change of the GPU's speed, from the moment that a baseline is chosen.

    `pinned` says that the baseline is the live frames up to now.
    """

    def __init__(self, state: DashboardState, *, pinned: bool) -> None:
        self._state = state
        self._stream = state.shown.history if pinned else None
        self._last_pinned = state.shown.frames[-1].raw.number if pinned else -1
        #: A change stays here after it has rolled out of the history.
        self._seen = False

    def has_changed(self, baseline: Recorder, current: Recorder) -> bool:
        """Returns whether the GPU seems to run at another speed now than for the baseline."""
        shown = self._state.shown
        if shown.opened:
            return False  # A whole capture is compared, with its own changes of speed.
        changes = shown.summary.speed_changes
        if self._stream not in shown.lineage:
            level = shown.summary.headline.rows
            return any({c.row, c.since_row} & {level.start, level.stop} for c in changes)
        self._seen |= any(change.frame > self._last_pinned for change in changes)
        return self._seen or self._all_passes_moved(baseline, current)

    def _all_passes_moved(self, baseline: Recorder, current: Recorder) -> bool:
        """Returns whether the same work's passes all changed alike, as in a very slow drift."""
        before, now = (side.main.frames for side in (baseline, current) if side.main)
        settings = self._state.source.settings
        if settings.get(before[-1].raw.work_revision) != settings.get(now[-1].raw.work_revision):
            return False
        table = CostTable([*before, *now])
        sides = (
            usable_rows(table, 0, len(before)),
            usable_rows(table, len(before), len(table.frames)),
        )
        if not all(rows.size for rows in sides):
            return False
        fast, slow = sorted(sides, key=lambda rows: np.mean(table.total_ms[rows]))
        step = step_ms(self._state.shown.clock_step_ns)
        return moved_together(table, fast, slow, step, _SMALLEST_RATIO)
