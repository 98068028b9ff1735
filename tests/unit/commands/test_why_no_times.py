"""A recording with no time in it says why."""

import pytest

from gpulens._errors import Error
from gpulens._tasks.record import Recorded
from pyengine.analysis.recorder import Recorder
from pyengine.capture.model import AdapterInfo, LostReason, PassInfo, RawFrame, StreamInfo
from pyengine.protocol import Frames, StreamOpened


@pytest.mark.parametrize(
    ("frame", "cause", "needs_doctor"),
    [
        (RawFrame(0, (), (), lost=LostReason.ABANDONED), "still compiling", False),
        (RawFrame(0, (), (), lost=LostReason.DEVICE_LOST), "the device was lost", False),
        (RawFrame(0, (), ()), "no render or compute pass", False),
        (RawFrame(0, (PassInfo("main", draws=1),), [0, 0]), "wrote no timestamp", True),
    ],
)
def test_only_bad_timestamps_send_the_user_to_doctor(frame, cause, needs_doctor):
    recorder = Recorder()
    recorder.feed(StreamOpened(StreamInfo("1", AdapterInfo())))
    recorder.feed(Frames("1", [frame]))
    with pytest.raises(Error, match=cause) as raised:
        Recorded(recorder, interrupted=False).checked()
    assert ("gpulens doctor" in str(raised.value)) == needs_doctor
