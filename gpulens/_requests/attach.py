"""Checks the arguments of `attach`, and shows the page beside the dashboard."""

from collections.abc import Mapping
from dataclasses import replace

from gpulens._errors import InputError
from gpulens._sources.target import SceneTarget, parse_target
from gpulens._tasks.attach import attach_page
from gpulens._tasks.captures import SaveRecording
from gpulens._tasks.setup import setup_for


class AttachRequest:
    """The checked arguments of one `attach`."""

    def __init__(
        self, target: str, options: Mapping[str, object], *, sample: bool | None, headless: bool
    ) -> None:
        parsed = parse_target(target)
        if isinstance(parsed, SceneTarget):
            raise InputError(
                f"{parsed.name} is a scene, and attach is for web pages. "
                "Run `gpulens serve` for it."
            )
        setup = setup_for([parsed], options)
        self.target, self._sample = parsed, sample
        self.setup = replace(setup, browser=replace(setup.browser, headless=headless))

    def run(self, save: SaveRecording | None, rescue: SaveRecording) -> None:
        """Returns once the dashboard is closed. `rescue` stands in for `save` on a failure."""
        attach_page(self.target, self.setup, save, rescue, self._sample)
