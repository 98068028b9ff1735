"""Every figure on show belongs to the present work, or is marked as older."""

from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from pyengine.analysis.hitches.detector import MAX_HITCHES
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import LostReason, PassInfo, StreamCause
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.sections import sections
from pyengine.probe.inbox import HELLO as PAGE_HELLO
from pyengine.protocol import Problem, ProblemCause, SetControl
from tests.unit.analysis.synthetic_runs import model
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.bars import words
from webapp.dashboard.state import age
from webapp.dashboard.tabs.compare.baseline import current_side
from webapp.dashboard.tabs.live.captions import caption
from webapp.dashboard.tabs.live.figures import figures_markup
from webapp.dashboard.tabs.shader.captions import outcome

NO_TOTAL = "GPU total</span><b>\N{EN DASH}"


@pytest.fixture
def scene():
    made = Scripted()
    made.draw(50)
    return made


def live_caption(state):
    return caption(state, state.shown.summary)


def test_control_moved_while_timing_is_off_and_paused_leaves_the_old_passes_marked(scene):
    scene.switch(False)
    scene.move(pillars=5)
    scene.tell(paused=True)
    scene.switch(True)
    assert "<em>Older figures, from before this change: pillars 900 → 5." in live_caption(
        scene.state
    )
    assert NO_TOTAL in figures_markup(scene.state)
    scene.draw(1, passes=(PassInfo("new"),))
    assert "<em>" not in live_caption(scene.state)
    assert [each.name for each in scene.state.shown.summary.headline.passes] == ["new"]


def test_statistics_start_again_after_timing_off_and_on_and_the_chart_keeps_its_history(scene):
    shown = scene.state.shown
    scene.switch(False)
    assert "<em>Timing is off" in live_caption(scene.state)
    scene.switch(True)
    assert "from before timing was switched off" in live_caption(scene.state)
    scene.draw(5, ms=3)
    assert shown.summary.headline.total.mean_ms == pytest.approx(3, abs=0.001)
    assert (shown.whole_summary.frames, current_side(scene.state).frame_count) == (55, 5)
    assert age.marks(scene.state) == [(50, "timing on again")]


def test_a_models_runs_from_before_timing_was_off_leave_its_statistics():
    page = Scripted(PAGE_HELLO, scene=None)
    reports = model().reports
    for report in reports:
        page.state.receive(report)
    before = page.state.shown.runs.count
    stream = page.state.shown.history
    later = stream.frames[len(stream.frames) // 2 :]
    del stream.frames[-len(later) :]
    page.switch(False)
    page.switch(True)
    stream.frames += later
    page.state.shown.live.frame_count += 1
    assert 0 < page.state.shown.runs.count <= before // 2 + 1


@pytest.mark.parametrize("kind", ["tiles", "why", "kernels", "lines"])
def test_result_from_before_a_control_moved_is_marked_and_saved_with_its_own_values(scene, kind):
    scene.measure(kind)
    assert age.of_results(scene.state, [kind]) == ""
    scene.move(pillars=0)
    scene.draw(100)
    assert "An older result" in age.of_results(scene.state, [kind])
    saved = scene.save()
    assert saved.conditions.parameters == {"pillars": 0}
    assert sections(saved.measurements[0])[0].title.endswith("with pillars=900, 64x32")
    scene.move(pillars=900)
    assert age.of_results(scene.state, [kind]) == ""
    scene.state.shown.open(type(scene.state.shown.live).from_capture(saved), "file")
    assert "pillars 900 → 0" in age.of_results(scene.state, [kind])


def test_result_from_before_a_page_was_resized_or_reloaded_is_marked():
    page = Scripted(PAGE_HELLO, scene=None)
    page.open_stream("page")
    page.draw(5)
    page.measure("why", stream="s1")
    page.tell(width=128)
    assert "size 64\N{MULTIPLICATION SIGN}32 → 128" in age.of_results(page.state, ["why"])
    page.open_stream("page", cause=StreamCause.RELOAD)
    page.draw(5)
    assert "another stream" in age.of_results(page.state, ["why"])


def test_new_listing_is_not_marked_for_a_trial_from_before_it(scene):
    kinds = ["lines", "try"]
    for kind in kinds:
        scene.measure(kind)
    scene.move(pillars=0)
    scene.measure("try")
    assert "An older result" in age.of_results(scene.state, kinds)
    scene.move(pillars=1)
    scene.measure("lines")
    assert age.of_results(scene.state, kinds) == ""


def test_verdict_of_a_trial_is_marked_once_the_editor_holds_other_code():
    tried = TryResult(1, "s", (), None, None, None, None, "unclear", (), None, ReplayQuality())
    assert outcome([(tried, "")], edited_since=True).startswith("<p><em>The editor")
    assert "editor" not in outcome([(tried, "")], edited_since=False)


@pytest.mark.parametrize("cause", [StreamCause.RELOAD, StreamCause.START])
def test_open_frame_is_let_go_when_another_stream_comes_into_view(cause):
    page = Scripted(PAGE_HELLO, scene=None)
    page.open_stream("page")
    page.draw(50)
    page.state.shown.inspect(40)
    page.draw(5)
    assert page.state.shown.selected_frame == 40
    page.open_stream("page", cause=cause)
    page.draw(5)
    assert page.state.shown.selected_frame is None


def test_frames_of_one_page_are_not_saved_or_pinned_under_the_address_of_the_next():
    page = Scripted(PAGE_HELLO, scene=None)
    page.open_stream("game")
    page.draw(50)
    page.open_stream("menu", cause=StreamCause.RELOAD)
    assert page.save().conditions.target == "game"
    assert current_side(page.state).conditions.target == "game"


def test_full_list_of_hitches_does_not_pass_for_their_count(scene):
    def hitch():
        scene.draw(1, ms=40)
        scene.draw(20)

    hitch()
    assert "Hitches (1)" in words.hitches(scene.state.shown)
    for _ in range(MAX_HITCHES + 2):
        hitch()
    assert f"Hitches (the worst {MAX_HITCHES})" in words.hitches(scene.state.shown)


def test_frame_left_open_while_a_control_moves_is_marked(scene):
    frame = scene.state.shown.frame(10)
    assert age.of_frame(scene.state, frame) == ""
    scene.move(pillars=1)
    assert "pillars 900 → 1" in age.of_frame(scene.state, frame)


def test_error_of_a_saved_shader_outlasts_a_slider_until_a_good_save():
    own = Scripted(scene="rings.py")
    own.state.receive(Problem(ProblemCause.SCENE_ERROR, "rings.wgsl, line 11", of_file=True))
    own.state.source.send(SetControl("pillars", 3))
    own.move(pillars=3)
    assert "line 11" in words.banners(own.state)
    own.state.act("dismiss")
    assert words.banners(own.state) == ""
    assert "may not be the file as last saved" in words.about(own.state)
    own.save_file()
    assert "<em>" not in words.about(own.state)


def test_two_recordings_of_one_scene_each_carry_the_time_that_they_began(scene):
    start, times = datetime(2030, 1, 1, tzinfo=UTC), []
    with mock.patch("pyengine.capture.conditions.datetime") as clock:
        for minutes in (0, 5):
            clock.now.return_value = start + timedelta(minutes=minutes)
            scene.state.recording.start()
            scene.draw(3)
            clock.now.return_value += timedelta(minutes=1)
            scene.state.recording.stop()
            times.append(scene.save().conditions.recorded_at[11:16])
    assert times == ["00:00", "00:05"]


def test_closed_page_is_no_longer_said_to_be_timed_and_its_recording_is_kept():
    page = Scripted(PAGE_HELLO, scene=None)
    page.open_stream("page")
    page.state.recording.start()
    page.draw(20)
    page.state.receive(Problem(ProblemCause.CLOSED, "The page was closed."))
    assert page.state.shown.opened.frame_count == 20
    page.state.shown.back_to_live()
    assert "Timing" not in words.status(page.state) and "ended" in words.status(page.state)
    assert "nothing is running" in live_caption(page.state)
    assert NO_TOTAL not in figures_markup(page.state)


def test_each_mark_names_its_own_cause():
    own = Scripted(scene="rings.py")
    for change in (
        lambda: None,
        lambda: own.move(pillars=2),
        lambda: own.resize(80),
        own.save_file,
    ):
        change()
        own.draw(3)
    size = "size 64\N{MULTIPLICATION SIGN}32 → 80\N{MULTIPLICATION SIGN}32"
    assert age.marks(own.state) == [(3, "pillars 900 → 2"), (6, size), (9, "file saved")]


def test_switching_off_loses_no_sample_but_a_later_loss_is_still_counted(scene):
    scene.switch(False)
    scene.draw(2, lost=LostReason.ABANDONED)
    assert "Lost samples <b>0" in words.status(scene.state)
    scene.switch(True)
    scene.draw(2)
    scene.draw(1, lost=LostReason.ABANDONED)
    assert "1 abandoned" in words.status(scene.state)


def test_one_frame_drawn_for_a_control_while_paused_is_not_called_statistics(scene):
    scene.tell(paused=True)
    scene.move(pillars=1)
    scene.draw(1)
    assert "frame 50&#x27;s own times" in live_caption(scene.state)
