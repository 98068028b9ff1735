"""The Shader tab's part for `tune`, on a scene."""

from playwright.sync_api import expect

from tests.browser.dashboard.driver import dashboard
from tests.browser.replay.conftest import shorten_scene_jobs


def test_unknown_constant_is_refused_and_then_the_kernel_is_tuned(browser, site_url):
    with dashboard(browser) as lens:
        page = lens.page
        lens.open(f"{site_url}?scene=particles&timing=on")
        lens.charted(2)
        shorten_scene_jobs(lens)
        lens.tab("Shader")
        page.get_by_label("Constants").fill("TILE=1, 2 WIDE=4")
        lens.press("Tune kernel")
        expect(lens.problem).to_contain_text("has no override constant")

        page.get_by_label("Constants").fill("")
        lens.press("Tune kernel")
        expect(page.get_by_text("The search's own times")).to_be_visible()
        expect(page.get_by_text("as an empty kernel")).to_be_visible()
        assert lens.complaints == []
