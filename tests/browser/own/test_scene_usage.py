"""Counts and memory of a scene where each is known, in the report and in the dashboard."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gpulens._cli.app import run
from tests.browser.dashboard.driver import dashboard

SCENE = Path(__file__).with_name("leaking_scene.py")


@pytest.mark.quick("Memory")
def test_a_scene_s_counts_and_leak_are_exact_in_the_report_and_the_dashboard(
    browser, site_url, tmp_path, capsys
):
    capture = tmp_path / "leak.gpulens"
    assert run(["record", str(SCENE), "--frames", "12", "--size", "64x32", "-o", str(capture)]) == 0
    capsys.readouterr()
    assert run(["report", str(capture), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    expected = {"draws": 2, "triangles": 21, "upload_bytes": 16, "resources_created": 2}
    assert report["counts"].items() >= (expected | {"pipelines_created": 0}).items()
    leak, *others = report["memory"]["objects"]
    source = SCENE.read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(source, 1) if '"trail"' in text)
    assert (leak["name"], leak["growth_bytes_per_frame"]) == ("trail", 4096)
    assert leak["made_at"] == f"leaking_scene.py:{line}"
    assert {each["name"]: (each["bytes"], each["peak_bytes"]) for each in others} == {
        "canvas": (4 * 64 * 32, 4 * 64 * 32),
        "sky": (4 * (256 + 64), 4 * (256 + 64)),
        "scratch": (0, 1024),
    }

    with dashboard(browser) as view:
        view.open(f"{site_url}?scene=calibration")
        view.open_file(capture)
        view.tab("Memory")
        expect(view.page.locator(".findings")).to_contain_text("(4,096 bytes) a frame")
        expect(view.page.locator(".usage tbody th").first).to_have_text("trail")
        assert view.until(lambda: view.columns("memory").get("name"))[-1].startswith("trail")
        assert view.complaints == []


def test_a_scene_s_staged_uploads_are_counted_and_its_indexed_strip_is_a_range(tmp_path, capsys):
    scene, capture = SCENE.with_name("staging_scene.py"), str(tmp_path / "staging.gpulens")
    assert run(["record", str(scene), "--frames", "8", "--size", "64x32", "-o", capture]) == 0
    capsys.readouterr()
    assert run(["report", capture, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    expected = {"upload_bytes": 1024, "triangles": None, "triangles_at_most": 6}
    assert report["counts"].items() >= expected.items()
    assert report["memory"]["growth_bytes_per_frame"] == 0
