"""Tables and notices where there is little room: no unit is cut, and names and answers stay."""

import pytest
from playwright.sync_api import expect

from pyengine.capture.model import PassInfo, RawFrame
from tests.browser.dashboard.driver import capture_of, dashboard
from tests.browser.dashboard.looks import cut_off

_OVERFULL = "cells => cells.filter((c) => c.scrollWidth > c.clientWidth).map((c) => c.textContent)"
_TO_THE_RIGHT = "element => (element.scrollLeft = 1e4, element.scrollLeft)"


@pytest.fixture(scope="module")
def phone(browser, site_url, tmp_path_factory):
    """A capture whose passes take over a second each."""
    passes, frames = tuple(map(PassInfo, ("shadows", "water"))), []
    for n in range(12):
        begin, took = (n + 1) * 10**11, (11_010 + 97 * n) * 10**6 + n
        stamps = [begin, begin + took, begin + took, begin + 2 * took]
        frames.append(RawFrame(n, passes, stamps, n * 10**5, 1))
    slow = capture_of(tmp_path_factory.mktemp("small") / "slow.gpulens", frames)
    with dashboard(browser, viewport={"width": 390, "height": 844}) as lens:
        lens.open(f"{site_url}?scene=nonsense")
        lens.open_file(slow)
        yield lens


def test_figures_of_the_live_table_keep_their_units_and_their_names(phone):
    name = phone.pass_names.filter(has_text="water")
    name.scroll_into_view_if_needed()
    assert phone.page.locator(".costs td").evaluate_all(_OVERFULL) == []
    assert phone.page.locator(".passes:has(.costs)").last.evaluate(_TO_THE_RIGHT) > 100
    expect(name).to_be_in_viewport(ratio=0.9)


def test_the_live_chart_is_tall_enough_to_read(phone):
    assert phone.page.locator(".bk-Figure:visible").first.bounding_box()["height"] >= 300


def test_figures_of_the_events_table_keep_their_units_and_their_names(phone):
    page = phone.page
    phone.tab("Frame")
    for title in ("TOP to EOP", "Start"):
        page.get_by_label(title, exact=True).check()
        expect(page.locator(".slick-header-column", has_text=title)).to_have_count(1)
    table = page.locator(".events")
    table.scroll_into_view_if_needed()
    expect(page.locator(".slick-cell .time").first).to_have_text("12,077 ms")
    assert page.locator(".slick-cell:has(.time)").evaluate_all(_OVERFULL) == []
    assert table.evaluate(_TO_THE_RIGHT) > 200
    expect(page.locator(".slick-cell .ending", has_text="water")).to_be_in_viewport(ratio=0.9)
    assert cut_off(page) == []


def test_a_refusal_is_in_sight_from_the_end_of_the_page(phone, tmp_path):
    page = phone.page
    page.set_viewport_size({"width": 390, "height": 500})
    (empty := tmp_path / "empty.gpulens").touch()
    phone.open_file(empty)
    expect(phone.problem).to_contain_text("it is empty")
    assert page.evaluate("scrollTo(0, 1e4), scrollY") > 200
    expect(phone.problem).to_be_in_viewport(ratio=0.9)
