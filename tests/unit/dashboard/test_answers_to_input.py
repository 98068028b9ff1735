"""Every input gets a response, and what the dashboard says is true and can be read."""

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.capture.bench import BENCH, parse_sweep, parse_whole
from pyengine.capture.file import to_bytes
from pyengine.capture.model import PassInfo, WorkKind
from pyengine.compare.captures import compare_recordings
from pyengine.measurements.cpu.saved import CPU
from pyengine.measurements.edit.saved import TRY
from pyengine.measurements.kernels.saved import KERNELS
from pyengine.measurements.lines.saved import LINES
from pyengine.measurements.tiles.saved import TILES
from pyengine.measurements.tune.saved import TUNE
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present import html
from pyengine.present.comparison import pictured
from pyengine.present.model import Name, Row, Section, Table
from pyengine.protocol import (
    Capability,
    Hello,
    JobDone,
    Problem,
    ProblemCause,
    TimingState,
    decode_command,
)
from tests.unit.analysis.synthetic_runs import model
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.bars import words
from webapp.dashboard.state.results import Decoded
from webapp.dashboard.state.tabs import TABS, address, offered
from webapp.dashboard.tabs.compare.baseline import current_side, doubt_about
from webapp.dashboard.tabs.frame.captions import nearest_frame
from webapp.dashboard.tabs.frame.events import list_events
from webapp.dashboard.tabs.live.captions import welcome
from webapp.dashboard.tabs.why.request import why_options

ALWAYS = ["Live", "Why", "CPU", "Frame", "Memory", "Compare"]


@pytest.fixture
def scene():
    return Scripted()


@pytest.fixture
def file():
    other = Scripted(scene="raymarch")
    other.draw(7)
    return {"a.gpulens": to_bytes(other.save())}


def test_file_opened_twice_is_answered_twice(scene, file):
    for _ in range(2):
        scene.state.act("open", file)
    assert scene.posted.count(("say", "Opened a.gpulens, with 7 frames.")) == 2


def test_file_of_0_bytes_is_refused_by_name(scene):
    scene.state.act("open", {"<b>.gpulens": b""})
    assert "Cannot open &lt;b&gt;.gpulens: it is empty" in words.banners(scene.state)


def test_replay_gets_the_chosen_seconds_and_its_result_is_kept(scene):
    state, heard = scene.state, []
    state.replay_seconds = 30
    state.replay(WHY, WhyOptions(), heard.append)
    job = decode_command(scene.last("command"))
    assert job.options["seconds"] == 30
    state.replay(WHY, WhyOptions())
    assert scene.last("say") == "Another measurement is running."
    state.receive(JobDone(job.job, {"frame": 4}))
    assert [(each.kind, each.frame) for each in state.shown.live.measurements] == [(WHY, 4)]
    assert heard == [{"frame": 4}] and state.unsaved


def test_why_asks_for_a_models_usual_run_and_for_any_frame_of_an_animation(scene):
    scene.draw(5, passes=(PassInfo("step", kind=WorkKind.COMPUTE, dispatches=2),))
    assert why_options(scene.state.shown).dispatches is None
    page, runs = Scripted(scene=None), model()
    runs.submit(("Prompt", 9))
    runs.wait(20)
    for report in runs.reports:
        page.state.receive(report)
    assert why_options(page.state.shown).dispatches == 4


def test_result_that_cannot_be_read_is_complained_of_until_it_is_out_of_view(scene):
    found = Decoded(WHY, WhyResult, "findings")
    scene.measure(WHY, frame="none")
    measurements = scene.state.shown.live.measurements
    assert found.follow(measurements) and not found.follow(measurements)
    assert found.complaint.startswith("The findings in this capture cannot be read")
    assert found.follow([]) and (found.result, found.complaint) == (None, "")


def test_stop_before_any_frame_says_that_there_is_no_recording(scene):
    scene.record(0)
    assert "no recording" in scene.last("say")


@pytest.mark.parametrize(
    ("typed", "lengths"),
    [
        ("1,024, 65,536", (1024, 65536)),
        ("1,024 1,048,576", (1024, 1048576)),
        ("4,096", (4096,)),
        ("16,384", (16384,)),
        ("16,777,216", (16777216,)),
        ("16, 384", (16, 384)),
        ("64,128", (64, 128)),
        ("100,200,300", (100, 200, 300)),
        ("10,50,100,500", (10, 50, 100, 500)),
        ("4096,64,1024", (4096, 64, 1024)),
        ("64,128,256", (64, 128, 256)),
        ("64, 128; 256,", (64, 128, 256)),
        ("1024,4096 8192", (1024, 4096, 8192)),
    ],
)
def test_sweep_with_commas_in_its_thousands_is_read_as_meant(typed, lengths):
    assert parse_sweep(typed) == lengths


@pytest.mark.parametrize(
    "typed",
    [
        *("16,384, 65,536", "16,384,65,536", "512,16,384", "1,024,4,096", "1,500", "1,234,567"),
        *("16,384,65536", "16,500, 65536", "16 384", "1 024", "1.5", "1e3", ","),
    ],
)
def test_sweep_that_could_mean_two_things_is_refused(typed):
    with pytest.raises(ValueError, match="The sweep is"):
        parse_sweep(typed)


def test_decimal_comma_is_not_dropped_from_a_whole_number():
    assert [parse_whole(typed) for typed in ("1,5", "1,500", "15")] == [None, 1500, 15]


@pytest.mark.parametrize(("typed", "shown"), [(30.7, 31), (-4, 0), (1e9, 99)])
def test_frame_that_does_not_exist_opens_the_nearest_and_says_so(typed, shown):
    nearest, said = nearest_frame(list(range(100)), typed)
    assert nearest == shown and f"Frame {shown} is the nearest" in said
    assert nearest_frame(list(range(100)), float(shown)) == (shown, "")


def test_bad_scene_in_the_address_names_the_adapter_and_says_to_choose_one():
    lost = Scripted(scene=None)
    lost.state.receive(Problem(ProblemCause.BAD_INPUT, "There is no scene 'x'."))
    assert "Adapter <b>Test GPU" in words.status(lost.state)
    assert "Choose one" in welcome(lost.state)


def test_why_there_is_no_gpu_stays_when_a_file_is_opened_good_or_bad(file):
    viewer = Scripted(scene=None)
    viewer.state.receive(Problem(ProblemCause.NO_WEBGPU, "No WebGPU. Run `gpulens doctor`."))
    assert offered(viewer.state) == ALWAYS
    for chosen in ({"empty": b""}, file):
        viewer.state.act("open", chosen)
    assert "No WebGPU. Run <code>gpulens doctor</code>." in words.banners(viewer.state)


def test_first_visit_says_what_to_do_and_its_button_does_it(scene):
    scene.switch(False)
    assert 'data-action="time"' in welcome(scene.state)
    scene.state.act("time")
    assert scene.last("command") == '{"kind":"SetTiming","enabled":true}'
    scene.switch(True)
    assert welcome(scene.state) == ""


def test_address_follows_the_scene_its_moved_controls_and_timing(scene):
    assert address(scene.state) == {"scene": "shadows", "timing": "on"}
    scene.move(pillars=20)
    scene.switch(False)
    assert address(scene.state) == {"scene": "shadows", "pillars": "20"}


@pytest.mark.parametrize(
    ("capabilities", "kind", "more"),
    [
        ((), WorkKind.GRAPHICS, []),
        ((Capability.REPLAY,), WorkKind.GRAPHICS, ["Tiles", "Shader"]),
        ((Capability.REPLAY,), WorkKind.COMPUTE, ["Kernels", "Shader"]),
    ],
)
def test_page_gets_only_the_tabs_that_it_can_serve(capabilities, kind, more):
    page = Scripted(Hello(capabilities), scene=None)
    page.open_stream("page")
    page.draw(1, passes=(PassInfo("main", kind=kind),))
    assert sorted(offered(page.state)) == sorted(ALWAYS + more)


def test_capture_gets_the_tabs_of_the_results_that_it_holds(scene):
    scene.measure(TILES)
    scene.state.shown.open(Recorder.from_capture(scene.save()), "file")
    assert offered(scene.state) == ["Live", "Why", "CPU", "Frame", "Tiles", "Memory", "Compare"]
    listed = [kind for tab in TABS.values() for kind in tab.results]
    assert listed == [WHY, CPU, TILES, KERNELS, LINES, TRY, TUNE, BENCH]


def test_adapter_without_timestamps_gets_no_replay_tab(scene):
    scene.tell(timing=TimingState.UNSUPPORTED)
    assert offered(scene.state) == [*ALWAYS, "Benchmark"]


def compared(name, pass_name, frames=30, ms=1):
    sides = Scripted(), Scripted(scene=name)
    sides[0].draw(frames)
    sides[1].draw(frames, ms, (PassInfo(pass_name),))
    a, b = (current_side(side.state) for side in sides)
    return a, b, compare_recordings(a, b)


@pytest.mark.parametrize(
    ("name", "pass_name", "doubt"),
    [
        ("shadows", "main", ""),
        ("raymarch", "main", "The two are of different targets, shadows and raymarch."),
        ("shadows", "march", "The two have no pass in common, so this compares unrelated work."),
    ],
)
def test_unrelated_scenes_are_compared_with_a_warning(name, pass_name, doubt):
    assert doubt_about(*compared(name, pass_name)) == doubt


def test_unclear_outside_the_band_is_explained():
    *_, comparison = compared("shadows", "main", frames=1, ms=2)
    assert comparison.total.verdict == "unclear"
    assert "Unclear means" in html.markup([pictured(comparison)])


def test_regions_of_one_name_are_each_a_place_of_their_own(scene):
    regions = [("blur",), (), ("blur",)]
    scene.draw(1, passes=tuple(PassInfo("p", regions=each) for each in regions))
    events = list_events(scene.state.shown.frame(None), {}, scene.state.shown.colors)
    assert len({event.place for event in events}) == len(events) == 5


def test_long_names_that_differ_at_their_ends_keep_their_ends():
    rows = [Row([Name(f"{'Unreal Bloom ' * 9}{n}")]) for n in (11, 12)]
    shown = html.markup([Section("", [Table(["pass"], [], rows)])])
    assert "Bloom 11</th>" in shown and "Bloom 12</th>" in shown
