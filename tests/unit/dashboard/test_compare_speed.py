"""The Compare tab blames no pass for a change of the GPU's own speed."""

import pytest

from pyengine.capture.model import PassInfo
from pyengine.compare.captures import compare_recordings
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.tabs.compare.baseline import current_side
from webapp.dashboard.tabs.compare.speed import SpeedWatch

PASSES = (PassInfo("shadow"), PassInfo("lit"), PassInfo("post"))


class Pinned(Scripted):
    def __init__(self):
        super().__init__()
        self.draw(100, 10, PASSES)
        self._baseline, self._last = current_side(self.state), self.state.shown.frames[-1]
        self._speed = SpeedWatch(self.state, pinned=True)

    def verdicts_after(self, frames, ms):
        self.draw(frames, ms, PASSES)
        sides = self._baseline, current_side(self.state, self._last)
        found = compare_recordings(*sides, speed_changed=self._speed.has_changed(*sides))
        return {change.verdict for change in (*found.passes, found.total)}


@pytest.mark.parametrize("ms", [4, 12, 16])
@pytest.mark.parametrize("frames", [60, 400])
def test_gpu_that_changes_speed_after_the_pin_makes_no_pass_slower_or_faster(frames, ms):
    assert Pinned().verdicts_after(frames, ms) == {"unclear"}


def test_change_of_speed_is_remembered_after_it_has_left_the_history_and_a_control_has_moved():
    scene = Pinned()
    scene.verdicts_after(60, 16)
    scene.move(pillars=901)
    assert scene.verdicts_after(400, 16) == {"unclear"}


def test_control_that_slows_every_pass_is_still_blamed():
    scene = Pinned()
    assert scene.verdicts_after(60, 10) == {"same"}
    scene.move(pillars=2000)
    assert scene.verdicts_after(60, 16) == {"slower"}
