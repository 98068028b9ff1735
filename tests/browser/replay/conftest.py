import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gpulens._sources.page import Arming, PageOptions, open_page
from pyengine.capture import codec
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DRAWS, DrawsResult
from pyengine.measurements.tiles.saved import TILES, TilesResult
from pyengine.measurements.why import outliers
from pyengine.measurements.why import plan as job
from pyengine.protocol import JobDone, JobFailed, StartJob
from pyengine.replay import session
from tests.browser.probe.driver import PATIENCE_S, Watched

INDEX = Path(__file__).with_name("pages") / "index.html"
QUICK = 0.01


def printed(process):
    out, err = process.communicate(timeout=240)
    assert process.returncode == 0, err
    return out


def shorten_scene_jobs(lens):
    """As `short_jobs`, for the engine of a dashboard."""
    lens.in_engine(f"pyodide.pyimport('pyengine.replay.session')._SOFTWARE_SECONDS = {QUICK}")


class Armed(Watched):
    def start(self, name, options):
        self.reports.clear()
        self.source.send(StartJob(1, name, codec.encode(options)))

    def end(self):
        self.until(lambda: self.all_of(JobDone | JobFailed))
        return self.all_of(JobDone | JobFailed)[0]

    def result(self, kind, name, options):
        self.start(name, options)
        end = self.end()
        assert isinstance(end, JobDone), end
        return codec.decode(kind, end.result, name)

    def draws(self, pass_name=None, seconds=QUICK, picture_side=None):
        return self.result(DrawsResult, DRAWS, DrawsOptions(pass_name, seconds, picture_side))

    def tiles(self, options):
        return self.result(TilesResult, TILES, options)

    def refusal(self):
        self.start(DRAWS, DrawsOptions(None, QUICK))
        return self.end().problem

    def with_executor(self, use):
        """In a thread, as a planner is, since Playwright has this one's event loop."""

        async def run():
            async with self.source.replays.executor() as executor:
                return await use(executor)

        with ThreadPoolExecutor() as pool:
            return pool.submit(asyncio.run, run()).result(PATIENCE_S)

    def goes_on(self):
        before = self.recorder.frame_count
        self.until(lambda: self.recorder.frame_count > before + 2)

    def assert_unharmed(self, adds=1):
        """For a page of pages/ whose GPU counts its frames."""
        self.goes_on()
        scope = (self.page.workers or self.page.frames)[-1]
        state = scope.evaluate("kit.state()")
        assert (state["count"], state["errors"]) == (adds * state["frames"], [])


@pytest.fixture
def arm(browser):
    """Opens a scenario of pages/, or any page, ready for replay and once it has drawn."""
    with contextlib.ExitStack() as stack:

        def open_armed(target, *, frames=2, timing=True, **options):
            is_name = isinstance(target, str) and "://" not in target
            location = f"{INDEX}?{target}" if is_name else str(target)
            options = PageOptions(**{"timeout_s": PATIENCE_S, "arming": Arming(), **options})
            page = Armed(stack.enter_context(open_page(browser, location, options, timing=timing)))
            page.frames(frames)
            return page

        yield open_armed


@pytest.fixture
def short_jobs(monkeypatch):
    """A page's jobs take their fewest rounds even when given no time limit, as by a dashboard."""
    monkeypatch.setattr(session, "_SOFTWARE_SECONDS", QUICK)


@pytest.fixture
def choose_finding(monkeypatch):
    """Makes `why` run and list every experiment on a page, however little it saves.

    Gives the function that says which of them are to be findings, so that no time decides it.
    """

    def choose(kind, pass_name, first):
        def chosen(savings, *_):
            wanted = (kind, pass_name, first)
            return [s for s in savings if (s.kind, s.pass_name, s.evidence.first) == wanted]

        monkeypatch.setattr(outliers, "select_outliers", chosen)

    monkeypatch.setattr(outliers, "least_ms", lambda *_, **__: 0)
    monkeypatch.setattr(job._Inquiry, "matters", lambda *_: True)
    monkeypatch.setattr(job, "is_impossible", lambda *_: False)
    return choose
