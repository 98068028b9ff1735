"""One visit as a new user, in a browser that shows its scrollbars. The tests run in order."""

import pytest
from playwright.sync_api import expect

from pyengine.capture.file import read_capture
from pyengine.capture.model import PassInfo, RawFrame
from tests.browser.dashboard import results
from tests.browser.dashboard.driver import capture_of, dashboard
from tests.browser.dashboard.looks import browser_with_scrollbars, cut_off, serious_violations

MS = 1_000_000
BLOOM = [f"UnrealBloomPass.separableBlur.horizontal {n}" for n in range(12)]


@pytest.fixture(scope="module")
def visit(site_url):
    with browser_with_scrollbars() as browser, dashboard(browser) as driver:
        driver.open(f"{site_url}?scene=nonsense")
        yield driver


@pytest.fixture(scope="module")
def bloom(tmp_path_factory):
    """Frame 70 is a hitch, and the first pass of each frame has no time."""
    passes = (PassInfo("untimed"), *map(PassInfo, BLOOM))
    frames = []
    for n in range(80):
        begin = (n + 1) * 500 * MS + n
        stamps = [0, 0, *(begin + (at + 1 >> 1) * MS for at in range(2 * len(BLOOM)))]
        stamps[-1] += 317_658_462 * (n == 70)
        frames.append(RawFrame(n, passes, stamps, n * 500, 300 if n == 70 else 1))
    return capture_of(tmp_path_factory.mktemp("use") / "bloom.gpulens", frames)


def tab(lens, title):
    return lens.page.get_by_role("tab", name=title)


def test_bad_scene_in_the_address_then_a_first_visit_that_says_what_to_do(lens):
    expect(lens.problem).to_contain_text("There is no scene 'nonsense'")
    expect(lens.status).to_contain_text("swiftshader")
    lens.choose_scene("calibration")
    expect(lens.page.get_by_text("See where the GPU's time goes")).to_be_visible()
    assert serious_violations(lens.page) == []
    lens.page.get_by_role("button", name="Start timing").press("Enter")
    lens.charted(3)
    lens.until(lambda: lens.page.url.endswith("?scene=calibration&timing=on"))


def test_scrollbars_and_banners_leave_the_canvas_and_its_statistics_alone(lens, tmp_path):
    page, revision = lens.page, lens.ask("engine", "work_revision")
    page.evaluate("document.getElementById('hitches').style.height = '2000px'")
    assert page.evaluate("side.offsetWidth > side.clientWidth")
    (empty := tmp_path / "empty.gpulens").touch()
    lens.open_file(empty)
    expect(lens.problem).to_contain_text("empty.gpulens: it is empty")
    page.set_viewport_size({"width": 1280, "height": 500})
    assert page.evaluate("innerWidth > document.documentElement.clientWidth")
    lens.charted_from_now(3)
    assert lens.ask("engine", "work_revision") == revision
    page.set_viewport_size({"width": 1280, "height": 720})
    page.evaluate("document.getElementById('hitches').style.height = ''")
    lens.press("Dismiss")


def test_recording_is_made_left_and_saved_by_keyboard_alone(lens, tmp_path):
    page = lens.page
    page.get_by_role("button", name="Record", exact=True).press("Enter")
    expect(lens.status).to_contain_text("Recording")
    lens.charted_from_now(3)
    page.get_by_role("button", name="Stop").press("Enter")
    page.get_by_role("button", name="Back to live").press("Enter")
    expect(page.get_by_text("Not saved")).to_be_visible()
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    for name in ("Save it", "Save"):
        with page.expect_download() as download:
            page.get_by_role("button", name=name, exact=True).press("Enter")
        assert read_capture(download.value.path()).conditions.target == "calibration"
    expect(page.get_by_text("Not saved")).to_have_count(0)


def test_second_click_of_a_double_click_spares_the_button_that_came_under_it(lens):
    page, banner = lens.page, lens.page.locator(".unsaved")
    for _ in range(2):
        lens.press("Record")
        expect(lens.status).to_contain_text("Recording")
        lens.charted_from_now(3)
        lens.press("Stop")
        lens.press("Back to live")
    expect(banner).to_contain_text("1 more behind it")
    lens.press("Discard")
    expect(banner).not_to_contain_text("more behind it")
    page.get_by_role("button", name="Discard").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    # Actions are taken in order, so the click would have had its effect by now.
    lens.press("Pause")
    lens.press("Resume")
    assert "frames in" in banner.inner_text()
    lens.press("Discard")
    expect(banner).to_have_count(0)


def test_tab_keeps_its_scroll_position_when_one_before_it_is_first_opened(lens):
    lens.press("Pause")
    lens.tab("Memory")
    tables = lens.page.locator(".usage")
    expect(tables).to_contain_text("Made at")
    assert tables.evaluate("element => (element.scrollTop = 20, element.scrollTop)") == 20
    lens.tab("Tiles")
    expect(lens.page.get_by_role("button", name="Fit pass")).to_be_disabled()
    assert tables.evaluate("element => element.scrollTop") > 0


def test_arrow_keys_move_through_the_tabs_and_axe_finds_nothing_serious_in_any(lens):
    assert lens.page.get_by_role("slider").first.get_attribute("aria-label")
    titles = lens.page.get_by_role("tab").all_inner_texts()
    assert titles[:4] == ["Live", "Why", "CPU", "Frame"]
    tab(lens, "Live").focus()
    for title in [*titles[1:], "Live"]:
        lens.page.keyboard.press("ArrowRight")
        expect(tab(lens, title)).to_have_attribute("aria-selected", "true")
        expect(lens.page.get_by_role("tabpanel", name=title).locator(".tab")).to_be_visible()
        assert serious_violations(lens.page) == [], title


def test_capture_of_another_scene_hides_the_live_one_and_opens_twice(lens, bloom):
    for _ in range(2):
        lens.open_file(bloom)
        expect(lens.page.locator(".about").first).to_contain_text("bloom.gpulens")
        expect(lens.page.locator("#picture")).to_be_hidden()
        expect(lens.page.locator(".scene select")).to_be_hidden()
        expect(lens.page.get_by_role("tab")).to_have_text(
            ["Live", "Why", "CPU", "Frame", "Memory", "Compare"]
        )
        lens.press("Back to live")
        expect(lens.page.locator("#picture")).to_be_visible()


def test_same_hitch_opens_twice_and_its_events_are_readable_with_blanks_last(lens, bloom):
    page = lens.page
    lens.open_file(bloom)
    for _ in range(2):
        lens.tab("Live")
        page.locator(".hitches button", has_text="Frame 70").click()
        expect(tab(lens, "Frame")).to_have_attribute("aria-selected", "true")
    heading = page.locator(".slick-header-column", has_text="Cost")
    for first in ("319 ms", "1.00 ms"):
        heading.press("Enter")
        expect(page.locator('.slick-row[data-row="0"]')).to_contain_text(first)
    page.get_by_role("rowgroup").press("End")
    lens.until(lambda: lens.model("events", "selected.indices") == [0])


def test_frame_30_point_7_opens_frame_31_and_says_so(lens):
    field = lens.page.get_by_role("textbox", name="Frame")
    field.clear()
    field.press_sequentially("30.7\n")
    expect(lens.page.locator("#said")).to_contain_text("Frame 31 is the nearest")
    expect(field).to_have_value("31")


def test_latest_lets_go_of_the_open_frame(lens):
    lens.press("Latest")
    expect(lens.page.get_by_role("textbox", name="Frame")).to_have_value("79")
    expect(lens.page.get_by_role("button", name="Latest")).to_be_disabled()


def test_heading_of_figures_stands_over_them_at_the_right(lens):
    def right_of(locator):
        return locator.evaluate("element => element.getBoundingClientRect().right")

    for title, at_right in (("Idle before", True), ("Event", False)):
        heading = lens.page.locator(".slick-header-column", has_text=title)
        gap = right_of(heading) - right_of(heading.locator(".slick-column-name"))
        assert (gap < 10) == at_right, title


def test_table_that_is_drawn_afresh_lets_go_of_its_old_grid(lens):
    page = lens.page
    grid = "[...Bokeh.index.all_views()].find((view) => view.model.type === 'DataTable').grid"
    page.evaluate(f"void (window.old = [{grid}, {grid}._focusSink].map((it) => new WeakRef(it)))")
    for shown in (0, 1):
        page.get_by_label("Idle before", exact=True).set_checked(bool(shown))
        expect(page.locator(".slick-header-column", has_text="Idle before")).to_have_count(shown)
    lens.until(lambda: page.request_gc() or page.evaluate("!old.some((it) => it.deref())"))


def test_chart_has_a_band_for_each_row_of_the_table_folded_or_not(lens):
    def bands():
        columns = lens.columns("stack")
        return sum(key.startswith("cost") and columns[key][0] > 0 for key in columns)

    lens.tab("Live")
    expect(lens.pass_names.filter(has_text="passes)")).to_be_visible()
    # One row is that of the pass with no time.
    lens.until(lambda: bands() == lens.pass_names.count() - 1 < len(BLOOM), explain=bands)
    lens.page.get_by_label("Unfold families").check()
    lens.until(lambda: bands() == len(BLOOM), explain=bands)
    lens.page.get_by_label("Unfold families").uncheck()


def test_words_compare_anyway_tick_their_box(lens):
    lens.tab("Compare")
    lens.press("Pin as baseline")
    lens.press("Back to live")
    lens.page.get_by_text("Compare anyway").click()
    expect(lens.page.locator(".changes")).to_contain_text("no pass in common")


def test_click_on_a_tab_outlasts_a_change_of_tab_that_crosses_it(lens):
    with lens.late_answers():
        lens.ask("dashboard", "open_tab", "Memory")
        lens.tab("Frame")
    lens.until(lambda: lens.ask("dashboard", "tab_on_show") == "Frame")
    expect(tab(lens, "Frame")).to_have_attribute("aria-selected", "true")


def test_capture_of_a_trial_alone_shows_its_verdict(lens, bloom, tmp_path):
    lens.open_file(results.with_results(bloom, tmp_path / "try.gpulens", results.trial()))
    lens.tab("Shader")
    expect(lens.page.get_by_text("Shader: waves")).to_contain_text("Faster: -50")


def test_long_shader_opens_at_its_costliest_line_and_a_click_leads_to_the_editor(
    lens, bloom, tmp_path
):
    editor = lens.page.get_by_label("Edited shader")

    def row(line):
        return lens.page.locator(".listing tr", has_text=results.statement(line))

    def cursor_is_on(line):
        after = editor.evaluate("area => area.value.slice(area.selectionStart)")
        return after.startswith(results.statement(line))

    lens.open_file(results.with_results(bloom, tmp_path / "lines.gpulens", results.long_listing()))
    expect(row(results.COSTLIEST_LINE)).to_be_in_viewport()
    lens.until(lambda: cursor_is_on(results.COSTLIEST_LINE))
    assert (
        editor.bounding_box()["height"] > lens.page.locator(".listing").bounding_box()["height"] / 2
    )
    row(7).click()
    expect(editor).to_be_focused()
    assert cursor_is_on(7)


@pytest.mark.parametrize("size", [(1280, 720), (1000, 700), (390, 844)])
def test_nothing_is_cut_off_or_overruns_its_panel(lens, bloom, size):
    lens.open_file(bloom)
    lens.page.set_viewport_size({"width": size[0], "height": size[1]})
    for title in ("Frame", "Compare", "Live"):
        lens.tab(title)
        expect(lens.page.get_by_role("tabpanel", name=title).locator(".tab")).to_be_visible()
        lens.until(lambda: not cut_off(lens.page), explain=lambda: cut_off(lens.page))


def test_names_in_a_narrow_timeline_give_way(lens):
    lens.tab("Frame")
    expect(lens.page.locator(".slick-row").first).to_be_visible()
    lens.until(lambda: "Un" not in "".join(lens.columns("timeline-chart-names")["text"]))


def test_every_tab_of_a_scene_fits_a_phone(lens):
    lens.press("Back to live")
    expect(tab(lens, "Benchmark")).to_be_visible()
    for title in lens.page.get_by_role("tab").all_inner_texts():
        lens.tab(title)
        expect(lens.page.get_by_role("tabpanel", name=title).locator(".tab")).to_be_visible()
        lens.until(lambda: not cut_off(lens.page), explain=lambda: cut_off(lens.page))


def test_sizes_of_objects_show_on_a_phone_without_scrolling_sideways(lens):
    lens.tab("Memory")
    size = lens.page.locator(".usage").get_by_role("columnheader", name="Live", exact=True)
    expect(size).to_be_visible()
    assert size.evaluate("cell => cell.getBoundingClientRect().right < innerWidth")
