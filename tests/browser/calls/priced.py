"""Prices the calls of the page beside this file, with none of the GPU's experiments."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpulens._sources.page import Arming, PageOptions, open_page
from pyengine.measurements.why.calls.pricing import price_calls
from pyengine.replay.executor import Wanted
from pyengine.replay.session import open_session
from tests.browser.probe.driver import PATIENCE_S, Watched

PAGE = Path(__file__).with_name("page")


@contextlib.contextmanager
def opened(browser, query):
    options = PageOptions(timeout_s=PATIENCE_S, arming=Arming())
    with open_page(browser, f"{PAGE / 'index.html'}?{query}", options, timing=True) as source:
        page = Watched(source)
        page.frames(3)
        yield page


def price(page, seconds):
    """Runs in a thread, as a planner does, since Playwright has this one's event loop."""

    async def run():
        async with page.source.replays.executor() as executor:
            executor.wanted = Wanted(calls=True)
            async with open_session(executor, None, lambda *_: None) as session:
                await session.begin(scale=1, weight=1)
                return await price_calls(session, 0, seconds)

    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, run()).result(10 * PATIENCE_S)
