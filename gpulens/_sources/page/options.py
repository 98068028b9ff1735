"""How a page is opened, and when it counts as ready."""

from dataclasses import dataclass
from pathlib import Path

from gpulens._errors import InputError
from gpulens._sources.page.probe_code import Arming
from pyengine.capture.tracks import Collector

_LONGEST_TIMEOUT_S = 86_400


@dataclass(frozen=True, slots=True)
class PageOptions:
    """The options that apply to a web page and not to a scene."""

    #: The folder to serve for a local page. Without it, the page's own.
    root: Path | None = None
    #: Without it, the browser's: 1280x720 when headless, else the window's size.
    viewport: tuple[int, int] | None = None
    #: The browser's profile folder. Whoever starts the browser passes it on.
    profile: Path | None = None
    wait_for_selector: str | None = None
    wait_for_expression: str | None = None
    #: A Python file that defines `steps(page)`.
    steps: Path | None = None
    #: Time the page from its first call, and not only from the end of the steps and waits.
    time_steps: bool = False
    #: The longest wait for the page to load, for each step and condition, and for a frame.
    timeout_s: float = 30
    #: In a running browser, reload the user's own tab, and open no new one at its address.
    reload: bool = False
    #: Set by the tasks that replay. Without it, the page gets no replay code.
    arming: Arming | None = None
    #: What runs from when timing does: from before the page loads, or after its steps and waits.
    collect: tuple[Collector, ...] = ()
    #: Timed steps begin once the page has drawn a few frames, which a hitch is judged against.
    for_hitches: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.timeout_s <= _LONGEST_TIMEOUT_S:
            raise InputError.about(
                "timeout",
                f"is {self.timeout_s:g}. Give more than 0 and at most "
                f"{_LONGEST_TIMEOUT_S} seconds.",
            )
