"""`gpulens.measure`, in a browser that Playwright has launched as it does for a user's tests."""

import asyncio
import gzip
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.async_api import async_playwright

import gpulens
from gpulens._browser import chromium
from gpulens._browser.driver import shared_playwright
from gpulens._browser.launch import find_browser
from gpulens._site.server import serve_folder
from tests.browser.cdp.users_browser import HOOKS
from tests.browser.probe.driver import RUN, run_scenario
from tests.conftest import ROOT
from tests.secret_addresses import SECRET, SECRET_PAGES

FLAGS = chromium.webgpu_flags(software=True, headless=True)
WORK = """async ([label, count]) => {
    for (let i = 0; i < count; i++) kit.submit(kit.work(label));
    await kit.device.queue.onSubmittedWorkDone();
}"""
START_WORKER = """() => void setTimeout(() => {
    const code = "postMessage(`${GPUAdapter.prototype.requestDevice}`.includes('[native code]'))";
    window.worker = new Worker(URL.createObjectURL(new Blob([code])));
    worker.onmessage = ({ data }) => (window.firstLine = { unhooked: data });
}, 50)"""


@pytest.fixture(scope="module")
def launched():
    with (
        shared_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser(), args=FLAGS) as browser,
    ):
        yield browser


@pytest.fixture
def page(launched):
    with launched.new_page(viewport={"width": 640, "height": 480}) as opened:
        yield opened


def load(page, url):
    page.goto(url)
    run_scenario(page, "loops.idle")


def passes(capture):
    """Of each frame of the main stream, all of which must have been timed."""
    assert not any(capture.main.lost.values()) and (capture.main.total_ms > 0).all()
    return [frame.raw.passes[0].name for frame in capture.main.summary.table.frames]


def test_a_block_that_samples_has_functions_and_the_browsers_lane(page, tmp_path):
    shares = ROOT / "tests" / "browser" / "lanes" / "shares"
    with serve_folder(shares) as address, gpulens.measure(page, sample=True) as measured:
        page.goto(address)
        page.wait_for_function("window.sum")
        for _ in range(20):
            page.evaluate("new Promise(requestAnimationFrame)")
    measured.save(tmp_path / "block.gpulens")
    result = gpulens.cpu(tmp_path / "block.gpulens")
    assert ("large", 3) in [(each.name, each.line) for each in result.functions]
    assert result.browser_ms > 0


def test_a_block_keeps_its_awaited_work_as_a_capture_and_leaves_no_hook(page, url, tmp_path):
    with gpulens.measure(page) as measured:
        load(page, url)
        page.evaluate(WORK, ["first", 3])
        assert "GPUQueue.submit" in page.evaluate(HOOKS)
        with pytest.raises(AttributeError, match="until its block"):
            measured.main  # noqa: B018
    assert page.evaluate(HOOKS) == []
    measured.save(tmp_path / "block.gpulens")
    saved = gpulens.load_capture(tmp_path / "block.gpulens")
    assert passes(measured) == passes(saved) == ["first"] * 3
    assert list(measured.to_dataframe().name) == ["first"] * 3
    assert "first" in measured._repr_html_()
    assert isinstance(measured, gpulens.Capture) and measured.memory.live_bytes == 256
    conditions = saved.conditions
    assert (conditions.target, conditions.width, conditions.height) == (url, 640, 480)
    assert conditions.browser.endswith(page.context.browser.version)
    load(page, url)
    assert page.evaluate(HOOKS) == []


def test_a_block_saves_no_query_of_its_page(page, tmp_path):
    with serve_folder(SECRET_PAGES, isolated=False) as url, gpulens.measure(page) as measured:
        page.goto(f"{url}?access_token={SECRET}#{SECRET}")
        page.wait_for_function("window.drawn > 3")
    measured.save(tmp_path / "block.gpulens")
    saved = gzip.decompress((tmp_path / "block.gpulens").read_bytes()).decode()
    assert measured.conditions.target == url
    assert SECRET not in saved + measured._repr_html_()


def test_later_and_inner_blocks_each_get_only_their_own_work(page, url):
    with gpulens.measure(page) as outer:
        load(page, url)
        page.evaluate(WORK, ["before", 1])
        with gpulens.measure(page) as inner:
            page.evaluate(WORK, ["inner", 2])
        page.evaluate(WORK, ["after", 1])
    assert passes(outer) == ["before", "inner", "inner", "after"]
    assert passes(inner) == ["inner"] * 2 and inner.memory.live_bytes == 256
    for label in ("second", "third"):
        page.evaluate(WORK, ["between", 1])
        with gpulens.measure(page) as later:
            page.evaluate(WORK, [label, 2])
        assert passes(later) == [label] * 2 and later.notes == []
        # The probe was away while the page may have made or freed things.
        assert later.memory is None
        assert page.evaluate(HOOKS) == []


def test_an_animation_is_timed_again_in_a_later_block(page, url):
    with gpulens.measure(page):
        page.goto(f"{url}?loops.animated")
        page.wait_for_function("window.drawn > 0", polling=20)
    with gpulens.measure(page) as later:
        page.wait_for_function("n => drawn > n + 8", arg=page.evaluate("drawn"), polling=20)
    assert later.main.names == ["animated"] and len(later.main.frame_numbers) >= 8
    assert later.total.mean_ms > 0


def test_workers_and_frames_are_timed_and_then_unhooked(page, url):
    with gpulens.measure(page) as measured:
        page.goto(url)
        run_scenario(page, "other-contexts.inWorkerAndFrame")
    assert sorted((each.info.context, *each.names) for each in measured.streams) == [
        ("iframe", "elsewhere"),
        ("worker", "elsewhere"),
    ]
    assert [each.evaluate(HOOKS) for each in (*page.workers, *page.frames)] == [[]] * 3


def test_a_worker_that_gets_ahead_of_the_probe_is_noted(page, url):
    with gpulens.measure(page) as measured:
        load(page, url)
        page.evaluate(START_WORKER)
        # Playwright's own process starts the worker meanwhile, unless the machine is very busy.
        time.sleep(0.5)
        page.wait_for_function("window.firstLine", polling=20)
    noted = any("started a worker before the probe" in note for note in measured.notes)
    assert noted or not page.evaluate("firstLine.unhooked")


def test_a_device_from_before_the_block_is_named_as_the_cause(page, url):
    load(page, url)
    with pytest.raises(gpulens.Error, match="Load the page inside"), gpulens.measure(page):
        page.evaluate(WORK, ["unseen", 1])
    assert page.evaluate(HOOKS) == []


@pytest.mark.parametrize("closes", [False, True])
def test_an_exception_in_the_block_comes_through_and_the_frames_are_kept(page, url, closes):
    with pytest.raises(ZeroDivisionError), gpulens.measure(page) as measured:
        load(page, url)
        page.evaluate(WORK, ["kept", 2])
        if closes:
            page.close()
        raise ZeroDivisionError
    assert passes(measured) == ["kept"] * 2
    assert closes or page.evaluate(HOOKS) == []


def test_what_is_no_open_page_is_refused(page):
    with pytest.raises(gpulens.InputError, match="Give a Playwright page"):
        gpulens.measure("http://localhost/")
    page.close()
    with pytest.raises(gpulens.InputError, match="an open page"), gpulens.measure(page):
        pass


def test_the_async_api_takes_async_with(url):
    executable = find_browser()

    async def scenario():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=executable, args=FLAGS)
            page = await browser.new_page()
            with pytest.raises(gpulens.InputError, match="async with"), gpulens.measure(page):
                pass
            async with gpulens.measure(page) as measured:
                await page.goto(url)
                await page.evaluate(RUN, ["other-contexts", "inWorkerAndFrame", None])
            return measured, await page.evaluate(HOOKS)

    # This thread's loop is the sync API's.
    with ThreadPoolExecutor() as thread:
        measured, hooks = thread.submit(asyncio.run, scenario()).result()
    assert [each.names for each in measured.streams] == [["elsewhere"]] * 2 and hooks == []


def test_the_pytest_example_passes(tmp_path):
    example = ROOT / "examples" / "test_frame_time.py"
    ended = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            example,
            "-p",
            "no:cacheprovider",
            f"--basetemp={tmp_path}",
        ],
        env={**os.environ, "CHROME_PATH": str(find_browser()), "BUDGET_MS": "60000"},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout
    saved = gpulens.load_capture(next(tmp_path.glob("*/glow.gpulens")))
    assert len(saved.main.frame_numbers) >= 9
