"""What every number on the page depends on: the adapter, the clock step and what was lost."""

from collections import Counter

from pyengine.capture.model import LostReason
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.dashboard.state.dashboard import DashboardState
from webapp.present import units, usage


class StatusBar:
    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self.panel = theme.html_pane("status")

    def refresh(self) -> None:
        state = self._state
        adapter = "none"
        if history := state.shown.history:
            adapter = units.escaped(history.info.adapter.name, 60)
            if history.info.adapter.software:
                adapter += ' <em title="Times come from the CPU that emulates a GPU.">software</em>'
        lost = sum((Counter(s.lost) for s in state.shown.recorder.streams), Counter[LostReason]())
        reasons = ", ".join(
            f'<span title="{units.escaped(reason.explanation)}">'
            f"{count:,} {reason.replace('_', ' ')}</span>"
            for reason, count in lost.most_common()
        )
        items = {
            "Adapter": adapter,
            "Clock step": units.clock_step(state.shown.clock_step_ns),
            "Lost samples": f"<em>{lost.total():,}</em> ({reasons})" if lost else "0",
        }
        if faults := state.shown.recorder.faults:
            items["WebGPU"] = f"<em>{usage.faults_summary(faults)}</em>"
        if (status := state.source.status) and not state.shown.opened:
            items["Timing"] = status.timing + (", paused" if status.paused else "")
            if status.width:
                items["Canvas"] = f"{status.width} {units.TIMES} {status.height}"
        if state.recording.recorder:
            items["Recording"] = f"<em>{state.recording.recorder.frame_count:,} frames</em>"
        markup = "".join(f"<span>{name} <b>{value}</b></span> " for name, value in items.items())
        update(self.panel, object=f'<div class="items">{markup}</div>')
