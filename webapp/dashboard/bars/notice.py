"""The banner for problems, and the progress of a running measurement."""

import panel as pn

from pyengine.protocol import ProblemCause, StopScene
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.source import LiveSource
from webapp.present.units import escaped

_WITHOUT_GPU = (ProblemCause.NO_WEBGPU, ProblemCause.NO_ADAPTER)


class Notice:
    def __init__(self, source: LiveSource) -> None:
        self._source = source
        self._text = theme.html_pane("notice")
        self._button = button("Dismiss", self._clicked, margin=(3, 0, 0, 8))
        self.panel = pn.Row(self._text, self._button, sizing_mode="stretch_width", visible=False)

    def _clicked(self) -> None:
        if self._source.hung:
            self._source.send(StopScene())
        elif self._source.jobs.running:
            self._source.jobs.cancel()
        else:
            self._source.complain(None)

    def refresh(self) -> None:
        job, problem, status = self._source.jobs.running, self._source.problem, self._source.status
        markup = ""
        if job and not self._source.hung:
            markup = (
                f'<div class="job" role="status"><progress value="{job.fraction:.2f}"></progress>'
                f"{escaped(job.activity)}</div>"
            )
        elif problem:
            markup = escaped(problem.message, 1000)
            if problem.cause in _WITHOUT_GPU:
                markup += " Saved captures still open."
            if problem.detail:
                detail = escaped(problem.detail[-4000:], 4000)
                markup += f"<details><summary>Details</summary><pre>{detail}</pre></details>"
            markup = f'<div class="problem" role="alert">{markup}</div>'
        elif status and status.timing_note:
            markup = f'<div class="problem" role="alert">{escaped(status.timing_note, 1000)}</div>'
        update(self._text, object=markup)
        label = "Stop scene" if self._source.hung else "Cancel" if job else "Dismiss"
        update(self._button, label=label, visible=bool(job or problem))
        update(self.panel, visible=bool(markup))
