"""The Benchmark tab, used as the guide says."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard.driver import dashboard

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="module")
def app(browser, site_url):
    with dashboard(browser) as driver:
        driver.open(f"{site_url}?scene=calibration")
        driver.press("Pause")
        driver.tab("Benchmark")
        yield driver


def run(app, **fields):
    for label, value in {"Length": "", "Samples": "2", "Sweep": "none", **fields}.items():
        field = app.page.locator(".tab").locator(".inline", has_text=label).locator("input")
        field.fill(value)
        field.press("Tab")
    app.press("Run")


def choose(app, *paths):
    app.page.locator(".bench-files input").set_input_files(paths)
    expect(app.page.get_by_text("Run measures")).to_contain_text(paths[0].name)


@pytest.mark.quick("Benchmark")
def test_the_built_in_case_fills_three_charts_and_survives_a_save(app, tmp_path):
    run(app, Length="8192", Samples="4", Sweep="1024, 4096, 99999999999")
    verdict = app.page.get_by_text("first outputs 3, 4, 7, 12; checksum 53,248")
    expect(verdict).to_be_visible()
    medians = app.until(lambda: app.columns("bench-intervals-data")["median"])
    assert len(medians) == 9 and all(median > 0 for median in medians)
    assert app.columns("bench-samples-data")["x"] == [1, 2, 3, 4] * 9
    assert app.columns("bench-sweep-data")["x"] == [1024, 4096] * 3
    report = app.page.locator(".bench-report")
    for words in ("new entry for LENGTH = 1024", "Refused", "0 after construct", "Excludes"):
        expect(report.get_by_text(words).first).to_be_attached()

    saved = app.save(tmp_path)
    run(app, Length="4")
    expect(verdict).to_be_hidden()
    app.open_file(saved)
    expect(verdict).to_be_visible()
    assert app.columns("bench-intervals-data")["median"] == medians
    app.press("Back to live")
    assert app.complaints == []


def test_bad_settings_are_refused_in_words(app):
    run(app, Samples="many")
    expect(app.problem).to_contain_text("Samples is 'many'. Type a whole number.")
    run(app, Length="40,000,000")
    expect(app.problem).to_contain_text("160,000,000 bytes, and this device binds at most")


def test_a_cancelled_run_leaves_the_next_one_working(app):
    run(app, Samples="1000")
    expect(app.page.get_by_role("status")).to_contain_text("Fresh kernel")
    app.press("Cancel")
    run(app, Length="12")
    expect(app.page.get_by_text("checksum 78;")).to_be_visible()


def test_the_users_own_files_run_and_a_wrong_edit_fails_without_times(app, tmp_path):
    choose(app, EXAMPLES / "matmul.py", EXAMPLES / "matmul.wgsl")
    run(app, Length="20", Sweep="")
    expect(app.page.get_by_text("matmul.py, length 20.")).to_be_visible()
    expect(app.page.get_by_text("Verified against the reference")).to_be_visible()

    edited = tmp_path / "<b>edited.py"
    edited.write_bytes((EXAMPLES / "matmul.py").read_bytes())
    shader = (EXAMPLES / "matmul.wgsl").read_text(encoding="utf-8")
    (tmp_path / "matmul.wgsl").write_text(shader.replace("b[k * N + id.x]", "b[id.x * N + k]"))
    choose(app, edited, tmp_path / "matmul.wgsl")
    run(app, Length="20")
    expect(app.problem).to_contain_text("Wrong output, so no times are given")
    expect(app.page.get_by_text("<b>edited.py, length 20.")).to_be_visible()
    expect(app.page.locator(".bench-report table")).to_have_count(0)

    (tmp_path / "matmul.wgsl").write_text(shader.replace("var sum", "vra sum"))
    choose(app, edited, tmp_path / "matmul.wgsl")
    run(app, Length="20")
    expect(app.problem.first).to_contain_text("matmul.wgsl, line 12")
    # A WebGPU error that reached the engine would have stopped the scene.
    assert app.ask("engine", "is_halted") is False


def test_enter_runs_a_case_that_never_returns_and_cancel_ends_it(app, tmp_path):
    stuck = tmp_path / "stuck.py"
    stuck.write_text("def case(length):\n    while True: pass\n")
    choose(app, stuck)
    field = app.page.get_by_label("Length")
    field.fill("4")
    field.press("Enter")
    expect(app.page.get_by_role("status")).to_contain_text("Running stuck.py and its case()")
    app.press("Cancel")
    app.press("Built-in")
    run(app, Length="8")
    expect(app.page.get_by_text("checksum 52;")).to_be_visible()
    expect(app.page.locator(".scene select")).to_have_value("calibration")


@pytest.mark.parametrize(("typed", "checksum"), [("12", 78), ("4", 26)])
def test_what_is_typed_outlasts_a_late_clearing_of_its_field(app, typed, checksum):
    choose(app, EXAMPLES / "matmul.py", EXAMPLES / "matmul.wgsl")
    field = app.page.get_by_label("Length")
    field.fill("4")
    with app.late_answers():
        app.press("Built-in")
        field.clear()
        field.fill(typed)
    expect(app.page.get_by_text("Run measures")).to_contain_text("the built-in case")
    assert field.input_value() == typed
    app.press("Run")
    expect(app.page.get_by_text(f"checksum {checksum};")).to_be_visible()
