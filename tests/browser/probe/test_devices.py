"""Counts and memory of pages with several devices."""

import json

import pytest

from gpulens._cli.app import run
from pyengine.analysis.run_summary import summarize_runs
from pyengine.analysis.summary import summarize
from pyengine.compare.budgets import Subject
from tests.browser.probe.driver import PAGES

MIB = 2**20
#: Each kit has a buffer of its own, and each job one to read back.
KIT, READBACK = 256, 4


def subject_of(page):
    main = page.recorder.main
    summary = summarize(main.frames, main.clock_step_ns, longest=True)
    return Subject.of(page.recorder, main, summary, summarize_runs(page.recorder))


@pytest.mark.parametrize(
    ("scenario", "dispatches", "growth"),
    [("leakingSecond", 3, 4096), ("leakingIdle", 1, 4096), ("leakingWorker", 3, 2048)],
)
def test_a_leak_on_another_device_fails_the_budget(tmp_path, capsys, scenario, dispatches, growth):
    capture, page = str(tmp_path / "a.gpulens"), f"{PAGES}/index.html?devices.{scenario}"
    assert run(["record", page, "--frames", "160", "-o", capture]) == 0
    capsys.readouterr()
    assert run(["report", capture, "--json", "--budget", "memory-growth=0"]) == 1
    report = json.loads(capsys.readouterr().out)
    leak = report["memory"]["objects"][0]
    assert leak["name"] == "trail" and leak["made_at"].startswith("devices.js:")
    assert report["memory"]["growth_bytes_per_frame"] == pytest.approx(growth, rel=0.2)
    assert report["counts"]["dispatches"] == dispatches


def test_two_live_pages_are_compared_over_all_their_devices(capsys):
    a, b = (f"{PAGES}/index.html?devices.{name}" for name in ("steady", "leakingSecond"))
    assert (
        run(["compare", a, b, "--gate", "dispatches,memory-growth", "--seconds", "6", "--json"])
        == 1
    )
    rows = {row["name"]: row for row in json.loads(capsys.readouterr().out)["figures"]}
    assert (rows["dispatches"]["a"], rows["dispatches"]["b"]) == (3, 3)
    assert (rows["memory"]["a"], rows["memory-growth"]["a"]) == (5 * MIB + 2 * KIT, 0)
    assert rows["memory-growth"]["gate"] == "fail"


def test_a_device_for_each_job_is_not_added_up(watch):
    page = watch()
    page.run("devices.jobs", [8, "destroy"])
    page.frames(8)
    subject = subject_of(page)
    memory, own = subject.memory, KIT + READBACK
    assert (memory.live_bytes, memory.peak_bytes) == (MIB + own, 2 * MIB + own)
    assert (memory.growth_bytes_per_frame, subject.counts["dispatches"].value) == (0, 1)


def test_devices_that_are_never_destroyed_are_a_leak(watch):
    page = watch()
    page.run("devices.jobs", [12, "keep"])
    page.frames(12)
    assert subject_of(page).memory.growth_bytes_per_frame == MIB + KIT + READBACK


def test_a_device_that_the_collector_took_holds_no_memory(watch):
    page = watch()
    page.run("devices.jobs", [2, "drop"])
    devtools = page.page.context.new_cdp_session(page.page)

    def only_the_next_device_is_counted():
        devtools.send("HeapProfiler.collectGarbage")
        count = page.recorder.frame_count
        page.run("devices.jobs", [1, "destroy"])
        return page.frames(count + 1)[-1].raw.usage.live_bytes < 3 * MIB

    page.frames(2)
    page.until(only_the_next_device_is_counted)


def test_a_reload_is_not_added_to_the_page_before_it(watch):
    page = watch("index.html?devices.steady")
    page.frames(30)
    page.page.reload()
    page.until(lambda: len(page.recorder.streams) == 4 and len(page.recorder.streams[3].frames) > 9)
    subject = subject_of(page)
    assert (subject.memory.peak_bytes, subject.counts["dispatches"].value) == (5 * MIB + 2 * KIT, 3)
