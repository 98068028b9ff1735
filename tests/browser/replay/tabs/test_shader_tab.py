"""The Shader tab, on a scene."""

import pytest
from playwright.sync_api import expect

from pyengine.capture import codec
from pyengine.capture.file import read_capture
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.edit.wording import verdict
from pyengine.measurements.lines.saved import LinesResult
from pyengine.measurements.lines.wording import headline, share_text
from tests.browser.dashboard.driver import dashboard
from tests.browser.replay.conftest import shorten_scene_jobs


@pytest.mark.quick("Shader")
def test_time_lines_then_try_a_broken_edit_and_a_good_one_and_save(browser, site_url, tmp_path):
    with dashboard(browser) as lens:
        page = lens.page
        lens.open(f"{site_url}?scene=calibration&timing=on")
        lens.charted(2)
        shorten_scene_jobs(lens)
        lens.tab("Shader")
        page.get_by_label("Pass").fill("hot-corner")
        lens.press("Time lines")
        costly = page.locator(".listing tbody tr").filter(has_text="churn(", visible=True)
        expect(costly.first).to_be_visible()

        editor = page.get_by_label("Edited shader")
        code = editor.input_value()
        editor.fill(f"\n<b>{code}")
        lens.press("Try")
        expect(lens.problem).to_contain_text("The edited shader, line 2, column 1")
        expect(lens.problem).to_contain_text("<b>")
        lens.press("Revert")
        expect(lens.problem).to_have_count(0)

        editor.fill(code.replace("round++", "round += 8u"))
        lens.press("Try")
        expect(page.get_by_text("It changes")).to_contain_text("largest difference")
        expect(page.locator(".trials")).to_contain_text("round += 8u")
        lens.until(lambda: lens.model("difference", "get_length()") == 1)
        lens.press("Revert")
        expect(editor).to_have_value(code)

        saved = lens.save(tmp_path)
        lines, tried = read_capture(saved).measurements
        assert (lines.kind, tried.kind) == ("lines", "try")
        timed = codec.decode(LinesResult, lines.data, "lines")
        expect(page.get_by_text(headline(timed))).to_be_visible()
        line = next(line for line in timed.lines if "churn(" in line.text)
        assert line.time
        expect(costly.filter(has_text=line.text).first).to_contain_text(share_text(timed, line))
        change = verdict(codec.decode(TryResult, tried.data, "try"))
        expect(page.get_by_text(change.text)).to_be_visible()
        lens.open_file(saved)
        expect(page.get_by_text("A capture cannot be replayed")).to_be_visible()
        expect(page.get_by_role("button", name="Try", exact=True)).to_be_disabled()
        expect(costly.first).to_be_visible()
        assert lens.complaints == []
