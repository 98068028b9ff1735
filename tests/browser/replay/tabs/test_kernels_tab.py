"""The Kernels tab, in the dashboard of `attach`."""

import dataclasses

import pytest
from playwright.sync_api import expect

from gpulens._tasks.relay import Relay, open_dashboard
from pyengine.analysis.runs import find_runs
from pyengine.capture import codec
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.kernels.wording import headline
from pyengine.protocol import Hello
from tests.browser.dashboard.driver import dashboard


@pytest.mark.quick("Kernels")
def test_time_a_named_run_and_open_a_kernel(arm, short_jobs, browser, site_url, tmp_path):
    page = arm("kernels.known&loop=runs&rounds=2&steps=1&pause=100")
    with dashboard(browser) as lens:
        open_dashboard(lens.page, site_url, tmp_path)
        heading = lens.page.locator(".bk-tab", has_text="Kernels")
        relay = Relay(page.source, lens.page)
        expect(heading).to_be_visible()
        unarmed = dataclasses.replace(page.all_of(Hello)[0], capabilities=())
        # The fixture has taken the first reports.
        first, poll = [page.reports[:], [unarmed]], page.source.poll
        page.source.poll = lambda seconds: first.pop() if first else poll(seconds)

        def until(condition):
            return lens.until(lambda: relay.step() and condition())

        relay.step()
        expect(heading).to_be_hidden(timeout=15_000)
        until(lambda: heading.is_visible() and find_runs(relay.recorder.streams, "infer")[2:])
        heading.click()
        run = lens.page.get_by_label("Run", exact=True)
        until(run.is_visible)
        run.select_option(label="'infer'")
        lens.press("Time kernels")
        table, shapes = (lens.page.locator(".kernels").nth(at) for at in range(2))
        until(table.get_by_text("24 dispatches in 3 compute passes").count)
        (measurement,) = relay.recorder.measurements
        result = codec.decode(KernelsResult, measurement.data, "kernels")
        expect(table).to_contain_text(headline(result))
        expect(lens.page.get_by_text("Verified")).to_be_visible()
        expect(shapes).to_contain_text(f"{result.kernels[0].name}: ")
        opener = lens.page.get_by_label("Kernel", exact=True)
        for name, text in {"matmul": "6 calls of 2 pipelines", "add": "unknown (indirect)"}.items():
            opener.select_option(label=opener.locator("option", has_text=name).inner_text())
            expect(shapes).to_contain_text(f"{name}: ")
            expect(shapes).to_contain_text(text)
        assert lens.complaints == []
