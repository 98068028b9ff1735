"""A page and the dashboard, joined as `gpulens attach` joins them."""

import csv
import io

import pytest
from playwright.sync_api import expect

from gpulens._cli.app import run
from gpulens._tasks.relay import Relay, open_dashboard
from pyengine.capture.file import read_capture
from tests.browser.dashboard.driver import dashboard
from tests.browser.probe.driver import PAGES

LABELS = ["<b>x</b>", "=1+1", "影", "long" * 2500]


def test_the_dashboard_follows_and_steers_a_page_and_shows_its_labels_as_text(
    watch, browser, site_url, tmp_path
):
    page = watch("?loops.animated")
    with dashboard(browser) as view:
        open_dashboard(view.page, site_url, tmp_path)
        relay = Relay(page.source, view.page)

        def until(condition):
            return view.until(lambda: relay.step() and condition())

        until(lambda: view.pass_names.all_inner_texts() == ["animated"])
        until(lambda: len(view.columns("stack").get("frame", [])) > 5)
        expect(view.page.locator(".scene select")).to_be_hidden()
        expect(view.page.get_by_role("button", name="Step")).to_be_hidden()
        for words in ("Timing off", "Timing on"):
            view.page.locator(".timing .bk-body").click()
            until(lambda words=words: words in view.status.inner_text())

        view.page.locator("#captures").get_by_text("Save", exact=True).click()
        (saved,) = until(lambda: [path for path in tmp_path.iterdir() if path.stat().st_size])
        assert read_capture(saved).streams[0].frames[0].passes[0].name == "animated"

        page.page.goto(page.page.url.partition("?")[0])
        page.run("names.labelled", LABELS)
        until(lambda: view.pass_names.all_inner_texts()[:3] == LABELS[:3])
        assert view.page.locator(".passes b", has_text="x").count() == 0

        page.page.close()
        until(lambda: view.problem.count())
        expect(view.problem).to_contain_text("The page was closed")
        expect(view.page.get_by_role("button", name="Pause")).to_be_disabled()
        expect(view.status).not_to_contain_text("Timing on")
        assert view.complaints == []
        view.page.close()
        assert not relay.step()


def test_labels_stay_text_in_the_terminal_and_in_csv(tmp_path, capsys):
    capture, table = str(tmp_path / "labels.gpulens"), tmp_path / "labels.csv"
    assert run(["record", f"{PAGES}?names.awkwardLabels", "--frames", "3", "-o", capture]) == 0
    shown = capsys.readouterr().out
    assert all(label in shown for label in LABELS[:3])
    assert "\x1b" not in shown and "[bold]" in shown
    assert run(["export", capture, "-o", str(table)]) == 0
    rows = csv.reader(io.StringIO(table.read_text(encoding="utf-8-sig")))
    cells = {cell for row in rows for cell in row}
    assert "'=1+1" in cells
    assert {"<b>x</b>", "影", LABELS[3][:199] + "…"} <= {cell.lstrip("'") for cell in cells}


@pytest.mark.quick("attach")
def test_attach_ends_with_status_3_and_saves_its_frames_when_the_page_crashes(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    steps = str(PAGES.parent / "crash_steps.py")
    assert run(["attach", f"{PAGES}?loops.timed", "--headless", "--steps", steps]) == 3
    assert "The page crashed" in capsys.readouterr().err
    assert read_capture(tmp_path / "attach.gpulens").streams[0].frames


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["calibration"], "is a scene"), ([str(PAGES), "--timeout", "0"], "--timeout is 0")],
)
def test_attach_refuses_bad_input(capsys, arguments, words):
    assert run(["attach", *arguments]) == 2
    assert words in capsys.readouterr().err
