"""A page's copies between passes gate, and replay goes on working beside them."""

import json
from pathlib import Path

from gpulens._cli.app import run
from pyengine.measurements.draws.wording import live_ms

PAGE = Path(__file__).parents[2] / "data" / "copying-page.html"


def test_a_change_that_adds_large_copies_between_passes_fails_the_gate(capsys):
    sides = [f"{PAGE}?copies=0", f"{PAGE}?copies=24"]
    status = run(["compare", *sides, "--fail-above=50%", "--gate=total", "--json"])
    compared = json.loads(capsys.readouterr().out)
    assert (status, compared["total"]["verdict"]) == (1, "slower")
    assert "copyBufferToBuffer history" in [each["name"] for each in compared["passes"]]


def test_replay_finds_the_live_passes_among_copies(arm):
    page = arm(Path(f"{PAGE}?copies=1"))
    result = page.draws()
    assert result.quality.verified
    assert [item.name for item in result.passes] == ["scene", "overlay"]
    live = live_ms(page.recorder, result)
    assert list(live) == ["scene", "copyBufferToBuffer history", "overlay"]


def test_the_frame_that_a_replay_recorded_has_no_cpu_time_and_later_ones_have(arm):
    page = arm(PAGE)
    recorded = page.draws().frame
    page.until(lambda: page.recorder.main.frame(recorded + 2))
    first, slowed, later = (page.recorder.main.frame(n) for n in (0, recorded, recorded + 2))
    assert slowed.raw.cpu_work_ms is None and slowed.complete
    assert None not in (first.raw.cpu_work_ms, later.raw.cpu_work_ms)
