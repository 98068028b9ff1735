"""What every number on the page depends on: the adapter, the clock step and what was lost."""

from webapp.dashboard import text
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import update
from webapp.dashboard.state.session import Session


class StatusBar:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.panel = theme.html_pane("status")

    def refresh(self) -> None:
        session = self._session
        adapter = "none"
        if history := session.history:
            adapter = text.escaped(history.info.adapter.name, 60)
            if history.info.adapter.software:
                adapter += ' <em title="Times come from the CPU that emulates a GPU.">software</em>'
        lost = session.lost
        reasons = ", ".join(
            f'<span title="{text.escaped(reason.explanation)}">'
            f"{count:,} {reason.replace('_', ' ')}</span>"
            for reason, count in lost.most_common()
        )
        items = {
            "Adapter": adapter,
            "Clock step": text.clock_step(session.clock_step_ns),
            "Lost samples": f"<em>{lost.total():,}</em> ({reasons})" if lost else "0",
        }
        if (status := session.status) and not session.opened:
            items["Timing"] = status.timing + (", paused" if status.paused else "")
            if status.width:
                items["Canvas"] = f"{status.width} {text.TIMES} {status.height}"
        if session.recording:
            items["Recording"] = f"<em>{session.recording.frame_count:,} frames</em>"
        markup = "".join(f"<span>{name} <b>{value}</b></span> " for name, value in items.items())
        update(self.panel, object=f'<div class="items">{markup}</div>')
