"""The report as a colleague gets it: a file, opened with no network."""

import json
import re

import pytest

from gpulens._cli.app import run
from pyengine.capture.file import read_capture, save_capture
from tests.unit.analysis.synthetic import DATA, h100_trace, record
from tests.unit.lanes.simulated import page as sampled_page

LABEL = "<img src=x onerror=alert(1)>" + "w" * 300


def as_ms(text):
    number, unit = re.fullmatch(r"([\d,.]+) (ms|µs)\*?", text).groups()
    return float(number.replace(",", "")) / (1 if unit == "ms" else 1000)


@pytest.fixture
def capture(tmp_path):
    """600 frames of a real GPU, with the tiles of a real scene."""
    recorder = record(h100_trace("exact"))
    recorder.measurements += read_capture(DATA / "released/tiles.gpulens").measurements
    recorder.measurements[0].data["surfaces"][-1]["name"] = LABEL
    save_capture(recorder.capture(), tmp_path / "run.gpulens")
    return str(tmp_path / "run.gpulens")


@pytest.mark.quick("export", "report")
def test_report_opens_offline_and_shows_the_figures_of_the_command(page, capture, tmp_path, capsys):
    file = tmp_path / "report.html"
    assert run(["export", capture, "-o", str(file)]) == run(["report", capture, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert run(["report", capture]) == 0
    answer = capsys.readouterr().out.splitlines()[0]
    assert report["frames"] == 600 and file.stat().st_size < 3_000_000

    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    cut_off = {"offline": True, "latency": 0, "downloadThroughput": 0, "uploadThroughput": 0}
    network.send("Network.emulateNetworkConditions", cut_off)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(file.as_uri())
    assert page.evaluate("navigator.onLine") is False
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert complaints == []

    assert page.locator(".headline p").first.inner_text() == answer
    table = page.locator("section", has_text="Passes, costliest first")
    for figures in (*report["passes"], report["total"] | {"name": "total"}):
        name = page.get_by_role("rowheader", name=figures["name"], exact=True)
        *_, samples, mean, _, p50, p95, p99, most, _ = (
            table.locator("tr", has=name).locator("td").all_inner_texts()
        )
        wanted = [figures[f"{key}_ms"] for key in ("mean", "p50", "p95", "p99", "max")]
        assert int(samples) == figures["samples"]
        assert [*map(as_ms, (mean, p50, p95, p99, most))] == pytest.approx(wanted, rel=0.02)

    assert LABEL[:20] in page.inner_text("body") and not page.locator("img[src=x]").count()
    assert (
        page.locator("img").evaluate_all("all => all.map(img => img.naturalWidth > 0)").count(True)
        == page.get_by_role("heading", name="Heatmap of").count()
        > 0
    )
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for drawing in (page.locator(".chart svg").first, page.locator(".timeline .marks").first):
            assert drawing.bounding_box()["width"] > width / 3


def test_flame_graph_zooms_with_no_script_and_every_time_fits_a_phone(page, tmp_path):
    work = {"tick findTheNeighboursOfEveryBird": 60, "tick render@lib writeBuffer@": 20}
    save_capture(sampled_page(work).capture(), tmp_path / "run.gpulens")
    assert run(["export", f"{tmp_path}/run.gpulens", "-o", f"{tmp_path}/report.html"]) == 0
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((tmp_path / "report.html").as_uri())
    hidden = page.locator(".table").evaluate_all(
        "all => all.map(e => e.scrollWidth - e.clientWidth)"
    )
    assert len(hidden) > 3 and max(hidden) <= 1

    top, render = page.locator(".flame > span"), page.locator(".flame .library")

    def share():
        return render.bounding_box()["width"] / top.bounding_box()["width"]

    render.click()
    assert share() == pytest.approx(1)
    top.click()
    assert share() == pytest.approx(0.25, abs=0.02)
