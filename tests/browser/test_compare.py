"""Real targets taking turns. The machine may be busy, so the planted changes are large."""

import json
from pathlib import Path

import pytest

from gpulens._cli.app import run
from gpulens._sources.page import open_page
from gpulens._sources.scene.source import open_scene
from gpulens._sources.target import SceneTarget, parse_target
from gpulens._tasks.comparing import long_turns
from gpulens._tasks.comparing.interleave import interleave
from gpulens._tasks.comparing.turns import Side
from pyengine.analysis.recorder import Recorder
from pyengine.compare import rounds
from pyengine.compare.gate import Gate
from pyengine.compare.long_rounds import LongRounds
from pyengine.compare.verdicts import Verdict

PAGE = Path(__file__).parents[1] / "data" / "compare-page.html"
SCRIPT_PAGE = PAGE.with_name("javascript-page.html")
SCENE = Path(__file__).with_name("own") / "working_scene.py"


def started(name, source):
    side = Side(name, source)
    side.recorder = Recorder()
    side.start()
    return side


def test_scenes_take_turns_and_the_pass_with_far_more_work_is_slower(browser, site_url):
    light, heavy = (parse_target(f"{SCENE}?workgroups={count}") for count in (1, 500))
    with open_scene(browser, site_url, light) as first:
        a = started("a", first)
        with open_scene(browser, site_url, heavy) as second:
            b = started("b", second)
            outcome = interleave(a, b, threshold_pct=10, gating=True, seconds=90, demos=True)
    verdicts = {change.name: change.verdict for change in outcome.comparison.passes}
    assert verdicts == {"work": Verdict.SLOWER}


def test_unpaced_scene_needs_no_animation_frames_and_loses_no_frame(browser, site_url):
    with open_scene(browser, site_url, SceneTarget("calibration"), (8, 8)) as source:
        side = started("a", source)
        (engine,) = source.page.workers
        side.unpace()
        # After the first animation frame, there are no more.
        engine.evaluate("""() => {
          const request = requestAnimationFrame.bind(self);
          self.requestAnimationFrame = (draw) => {
            self.requestAnimationFrame = () => 0;
            return request(draw);
          };
        }""")
        (frames,) = side.take_turn(1.5)
    assert len(frames) > 2 and all(frame.complete for frame in frames)


def test_scene_and_page_submit_nothing_outside_their_own_turns(browser, site_url):
    with open_scene(browser, site_url, SceneTarget("calibration")) as scene:
        a = started("scene", scene)
        with open_page(browser, str(PAGE)) as page:
            b = started("page", page)
            turns = []
            for side in (a, b) * 4:
                (frames,) = side.take_turn(0.2)
                turns.append([span for frame in frames for span in frame.spans if span])
            a.take_turn(0)
            b.take_turn(0)
    # Pages of one browser share the GPU's clock, so their timestamps show who ran when.
    for index, turn in enumerate(turns):
        other = (b, a)[index % 2].recorder.main.frames
        begin, end = min(turn)[0], max(turn)[1]
        assert not any(begin < s[1] and s[0] < end for f in other for s in f.spans if s)


@pytest.mark.quick("compare")
def test_command_fails_the_gate_for_a_page_that_got_slower(capsys):
    status = run(
        [
            "compare",
            str(PAGE),
            f"{PAGE}?work=30",
            "--fail-above",
            "20%",
            "--gate",
            "passes,total",
            "--json",
        ]
    )
    result = json.loads(capsys.readouterr().out)
    assert status == 1
    assert {row["name"]: row["verdict"] for row in result["passes"]}["varied"] == "slower"


def test_slowing_is_confirmed_on_new_loads_of_both_sides(capsys, monkeypatch):
    # Even this one then counts as small.
    monkeypatch.setattr(rounds, "_SMALL_SHARE", 1000)
    monkeypatch.setattr(rounds, "_CONFIRMING_LOADS", 2)
    options = ["--gate", "total", "--seconds", "300", "--json"]
    assert run(["compare", str(PAGE), f"{PAGE}?work=30", *options]) == 1
    assert any("loads of each side" in n for n in json.loads(capsys.readouterr().out)["notes"])


@pytest.mark.parametrize(
    ("loop", "more", "slower"),
    [
        ("frames", "ms=300&every=450&in=timer", "frame"),
        ("interval", "ms=150&in=message", "frame"),
        ("runs", "ms=150&in=frame", "run"),
    ],
    ids=["a freeze in a timer", "a message task", "a model's run"],
)
def test_long_turns_fail_a_page_with_more_javascript(browser, monkeypatch, loop, more, slower):
    monkeypatch.setattr(long_turns, "_TURN_S", 0.3)
    page = f"{SCRIPT_PAGE}?loop={loop}"
    with open_page(browser, page) as first:
        a = started("a", first)
        with open_page(browser, f"{page}&{more}") as second:
            b = started("b", second)
            by_runs = a.has_runs() & b.has_runs()
            stage = long_turns.take_long_turns(a, b, 90, lambda: LongRounds(5), by_runs=by_runs)
    result = stage.rounds.result()
    assert (slower, Gate.FAIL) in [(row.name, row.gate) for row in (*result.times, *result.freezes)]
