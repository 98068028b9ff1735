"""One tour of recordings through the script tag, under a strict policy, in each browser."""

import json
import time

import pytest

from gpulens._cli.app import run
from pyengine import load_capture
from pyengine.analysis.opening import open_file
from tests.browser.probe.driver import PAGES
from tests.browser.script.firefox import firefox_at
from tests.browser.script.server import serve_strictly

PATIENCE_S = 120


@pytest.fixture(scope="module", params=["chromium", "plain", "firefox"])
def tour(request, script_pages, tmp_path_factory):
    """The folder of its files. `plain` is Chromium with a rounded clock and no scheduler."""
    folder = tmp_path_factory.mktemp(request.param)
    with serve_strictly(script_pages, folder) as url:
        address = f"{url}tour.html?{request.param}"
        if request.param == "firefox":
            with firefox_at(address, folder):
                wait_for_the_end(folder, time.sleep)
        else:
            with request.getfixturevalue("browser").new_page() as page:
                page.goto(address)
                wait_for_the_end(folder, lambda seconds: page.wait_for_timeout(seconds * 1000))
    assert json.loads((folder / "seen.json").read_text())["complaints"] == []
    return folder


def wait_for_the_end(folder, sleep):
    deadline = time.monotonic() + PATIENCE_S
    while not (folder / "seen.json").exists():
        assert time.monotonic() < deadline, f"The tour did not end: see {folder}"
        sleep(0.1)


@pytest.fixture
def report(tour, capsys):
    def as_json(name):
        capsys.readouterr()
        assert run(["report", str(tour / f"{name}.gpulens"), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return as_json


def raw_frames(tour, name):
    streams = open_file(tour / f"{name}.gpulens").streams
    return [frame.raw for stream in streams for frame in stream.frames]


def test_a_recording_holds_just_its_own_frames_each_read_back(tour):
    first, second = raw_frames(tour, "first"), raw_frames(tour, "second")
    assert len(first) == len(second) == 14
    assert first[-1].number < second[0].number
    for frame in first + second:
        assert [info.name for info in frame.passes] == ["canvas"]
        assert not frame.lost and not frame.untimed and not frame.submit and all(frame.stamps)


def test_every_recording_knows_the_objects_that_were_made_before_it(report):
    first, second = (
        {each["name"]: each["bytes"] for each in report(name)["memory"]["objects"] if each["count"]}
        for name in ("first", "second")
    )
    assert first["named later"] == 1000 and first["canvas#view"] == 4000 and "gone" not in first
    del first["mips"]
    assert second == first | {"between": 512}


def test_work_in_the_statement_after_start_is_kept_and_after_stop_is_not(tour):
    for name in ("at-once", "again"):
        (frame,) = raw_frames(tour, name)
        assert [info.name for info in frame.passes] == [name.replace("-", " ")]
        assert not frame.lost and all(frame.stamps)


def test_counts_are_those_of_the_page(report):
    found = report("counted")
    counts = found["counts"]
    assert (counts["draws"], counts["triangles"], counts["dispatches"]) == (6, 422, 1)
    assert (counts["upload_bytes"], counts["bind_groups_created"]) == (64 + 128 + 16, 3)
    assert found["errors"]["messages"] == []


def test_runs_are_found_in_a_page_and_in_each_kind_of_worker(report):
    assert report("runs")["runs"]["count"] == 5
    for name in ("classic-worker", "module-worker"):
        found = report(name)
        assert (found["context"], found["runs"]["count"]) == ("worker", 3)


def test_a_leak_is_traced_to_the_pages_line_and_not_the_scripts(report):
    source = (PAGES / "usage.js").read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(source, 1) if text.endswith("// The leak."))
    leak = report("leaking")["memory"]["objects"][0]
    assert (leak["name"], leak["growth_bytes_per_frame"]) == ("trail #", 2**16)
    assert leak["made_at"].startswith(f"usage.js:{line}")


def test_errors_are_counted(report):
    assert report("failing")["errors"]["validation"] == 4


def test_the_page_sees_no_feature_that_it_did_not_ask_for_and_keeps_its_sets(tour):
    seen = json.loads((tour / "seen.json").read_text())
    assert "timestamp-query" not in seen["features"] and seen["setsUntouched"]


def test_every_reader_opens_the_file(tour, tmp_path):
    first, second = str(tour / "first.gpulens"), str(tour / "second.gpulens")
    loaded = load_capture(first)
    assert loaded.main.cost_ms.shape == (14, 1)
    assert loaded.conditions.browser.split()[0] == (
        "Firefox" if "firefox" in tour.name else "Chrome"
    )
    assert run(["compare", first, second, "--gate", "draws,memory", "--force"]) == 0
    assert run(["compare", second, first, "--gate", "memory", "--force"]) == 1
    assert run(["export", first, "-o", str(tmp_path / "out.csv")]) == 0
    assert len((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()) == 15
