"""What the Compare tab says of memory, after a control has rebuilt the scene."""

import pytest

from pyengine.capture.model import PassInfo, RawFrame
from pyengine.compare.captures import compare_recordings
from pyengine.gpu.ledger import MemoryLedger
from pyengine.protocol import Frames
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.tabs.compare.baseline import current_side

PASSES = (PassInfo("main"),)
TARGETS_BYTES = 5_620_000


def draw(source, ledger, count):
    for number in range(source.number, source.number + count):
        stamps = [begin := number * 50_000_001 + 1, begin + 1_000_000 + number % 7]
        frame = RawFrame(number, PASSES, stamps, number * 50, 1.0, usage=ledger.end_frame())
        frame.work_revision = source.revision
        source.state.receive(Frames(f"s{source.streams}", [frame]))
    source.number += count


@pytest.mark.parametrize("grows_by", [0, 4096])
@pytest.mark.parametrize("tells_of_the_change", [True, False], ids=["scene", "page"])
def test_the_one_frame_of_a_rebuild_is_not_more_memory(tells_of_the_change, grows_by):
    source, ledger = Scripted(), MemoryLedger()
    source.switch(True)
    ledger.add("old", "texture", "targets", TARGETS_BYTES)
    draw(source, ledger, 40)
    baseline, pinned_at = current_side(source.state), source.state.shown.frames[-1]
    if tells_of_the_change:
        source.move(pillars=100)
    else:
        draw(source, ledger, 5)
    ledger.add("new", "texture", "targets", TARGETS_BYTES + grows_by)
    ledger.remove("old")
    draw(source, ledger, 40)
    figures = compare_recordings(baseline, current_side(source.state, pinned_at)).figures
    assert next(each for each in figures if each.name == "memory").difference == grows_by
