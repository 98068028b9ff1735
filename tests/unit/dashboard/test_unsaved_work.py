"""Nothing unsaved is dropped without a warning."""

import json
import re

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.protocol import Problem, ProblemCause
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.bars.words import banners
from webapp.dashboard.state.unsaved import MOST_RECORDINGS


@pytest.fixture
def scene():
    return Scripted()


def click_on(scene, label):
    """What the page would send for a click on the button as it is drawn now."""
    return re.search(
        rf'data-action="(\w+)" value="([^"]*)">{label}<', banners(scene.state)
    ).groups()


def kinds(capture):
    return [each.kind for each in capture.measurements]


@pytest.mark.parametrize(
    "leave",
    [
        lambda state: state.shown.back_to_live(),
        lambda state: state.recording.start(),
        lambda state: state.shown.open(Recorder(), "other.gpulens"),
    ],
    ids=["Back to live", "Record", "Open"],
)
def test_recording_left_unsaved_is_kept_and_can_still_be_saved(scene, leave):
    scene.record(12)
    assert banners(scene.state) == "" and scene.state.unsaved
    leave(scene.state)
    assert "Not saved:</b> recording of shadows" in banners(scene.state)
    scene.state.act(*click_on(scene, "Save it"))
    assert len(scene.downloaded().streams[0].frames) == 12
    assert banners(scene.state) == "" and not scene.state.unsaved


def test_saved_recording_is_left_without_a_word(scene):
    scene.record(3)
    scene.save()
    scene.state.shown.back_to_live()
    assert banners(scene.state) == "" and not scene.state.unsaved


def test_several_unsaved_recordings_come_back_in_turn(scene):
    for frames in (3, 4):
        scene.record(frames)
    scene.state.shown.back_to_live()
    assert "1 more behind it." in banners(scene.state)
    scene.state.act(*click_on(scene, "Discard"))
    scene.state.act(*click_on(scene, "Show it"))
    assert scene.state.shown.opened.frame_count == 3


@pytest.mark.parametrize("label", ["Discard", "Save it", "Show it"])
def test_double_click_on_a_recordings_button_leaves_the_next_recording_alone(scene, label):
    for frames in (21, 41):
        scene.record(frames)
    scene.state.shown.back_to_live()
    assert re.search(r"at \d\d:\d\d:\d\d, 41 frames in 2\.0 s\.", banners(scene.state))
    click = click_on(scene, label)
    scene.state.act(*click)
    scene.state.act(*click)
    assert "21 frames in 1.0 s" in banners(scene.state)


def test_late_click_on_discard_spares_results_that_came_into_the_banner_meanwhile(scene):
    scene.record(3)
    scene.state.shown.back_to_live()
    click = click_on(scene, "Discard")
    scene.measure("why")
    scene.load("raymarch")
    scene.state.act(*click)
    assert [each.name for each in scene.state.unsaved.kept] == ["Replay results"]


def test_double_click_on_dismiss_leaves_the_next_problem_on_show(scene):
    scene.state.receive(Problem(ProblemCause.SCENE_ERROR, "line 11", of_file=True))
    scene.state.source.complain("a bad file")
    click = click_on(scene, "Dismiss")
    scene.state.act(*click)
    scene.state.act(*click)
    assert "line 11" in banners(scene.state)


def test_one_recording_too_many_is_refused_and_the_oldest_stays(scene):
    for frames in range(1, MOST_RECORDINGS + 2):
        scene.record(frames)
    counts = [each.recorder.frame_count for each in scene.state.unsaved.kept]
    assert counts == list(range(1, MOST_RECORDINGS + 1))
    assert "Save or discard one first" in scene.last("say")


@pytest.mark.parametrize("length", range(36, 42))
def test_saved_file_has_a_name_that_no_command_takes_for_an_option(length):
    scene = Scripted(scene=f"http://localhost:5173/{'a' * length}")
    scene.draw(1)
    scene.save()
    assert re.fullmatch(r"\w[\w-]*\.gpulens", json.loads(scene.last("download"))["name"])


def test_collect_trace_record_save_holds_both_results(scene):
    scene.measure("draws")
    scene.measure("tiles")
    scene.record(3)
    assert kinds(scene.save()) == ["draws", "tiles"]
    assert not scene.state.unsaved


def test_benchmark_is_saved_after_a_change_of_scene(scene):
    scene.measure("bench")
    scene.load("raymarch")
    assert banners(scene.state) == "" and scene.state.unsaved
    assert kinds(scene.save()) == ["bench"]


def test_replay_results_outlast_a_change_of_scene_under_their_own_scenes_name(scene):
    scene.draw(5)
    scene.measure("why")
    scene.load("raymarch")
    assert scene.state.shown.live.measurements == []
    assert "replay results of shadows" in banners(scene.state)
    scene.state.act(*click_on(scene, "Save it"))
    assert (scene.downloaded().conditions.target, kinds(scene.downloaded())) == ("shadows", ["why"])
