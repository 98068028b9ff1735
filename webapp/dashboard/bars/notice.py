"""The banners for problems and unsaved work, and the progress of a running measurement."""

import panel as pn

from pyengine.present.units import escaped
from webapp.dashboard.bars import words
from webapp.dashboard.shell import theme
from webapp.dashboard.shell.view import button, update
from webapp.dashboard.state.dashboard import DashboardState


class Notice:
    """The banners above the tabs, and a progress bar with a Cancel button."""

    def __init__(self, state: DashboardState) -> None:
        self._state = state
        self._banners = theme.html_pane("notice")
        # Apart from the banners, whose buttons would be made anew with each step of progress.
        self._progress = theme.html_pane("notice")
        cancel = button("Cancel", state.source.jobs.cancel, margin=(3, 0, 0, 8))
        self._job = pn.Row(self._progress, cancel, sizing_mode="stretch_width", visible=False)
        self.panel = pn.Column(self._banners, self._job, sizing_mode="stretch_width")

    def refresh(self) -> None:
        """Shows the current banners, and the progress of the running job if there is one."""
        markup = ""
        if job := self._state.source.jobs.running:
            bar = f'<progress aria-label="Progress" value="{job.fraction:.2f}"></progress>'
            activity = "Cancelling" if job.cancelled else escaped(job.activity)
            markup = f'<div class="job" role="status">{bar}{activity}</div>'
        update(self._banners, object=words.banners(self._state))
        update(self._progress, object=markup)
        update(self._job, visible=bool(job))
