"""Nothing unsaved is dropped without a warning."""

import pytest

from pyengine.analysis.recorder import Recorder
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.bars.words import banners
from webapp.dashboard.state.unsaved import MOST_KEPT


@pytest.fixture
def scene():
    return Scripted()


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
    scene.state.act("kept", "save")
    assert len(scene.downloaded().streams[0].frames) == 12
    assert banners(scene.state) == "" and not scene.state.unsaved


def test_saved_recording_is_left_without_a_word(scene):
    scene.record(3)
    scene.save()
    scene.state.shown.back_to_live()
    assert banners(scene.state) == "" and not scene.state.unsaved


def test_several_unsaved_recordings_come_back_in_turn_and_the_limit_is_told(scene):
    for frames in (3, 4):
        scene.record(frames)
    scene.state.shown.back_to_live()
    assert f"1 more behind it. Beyond {MOST_KEPT}" in banners(scene.state)
    scene.state.act("kept", "discard")
    scene.state.act("kept", "show")
    assert scene.state.shown.opened.frame_count == 3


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
    scene.state.act("kept", "save")
    assert (scene.downloaded().conditions.target, kinds(scene.downloaded())) == ("shadows", ["why"])
