import dataclasses
import gc
import gzip
import sys

import numpy as np
import pytest

from pyengine.analysis import recorder as recorder_module
from pyengine.analysis.recorder import Recorder
from pyengine.capture.file import from_bytes, to_bytes
from pyengine.capture.model import LostReason
from pyengine.protocol import Frames, StreamOpened, decode_report, encode_message
from tests.unit.analysis.synthetic import STREAM, frame, frames_costing, layout, record


def test_rolling_history_keeps_counting_what_it_lost():
    recorder = record((frame([(2, 1) if n < 3 else (0, 1)], n) for n in range(50)), max_frames=10)
    for source in (recorder, Recorder.from_capture(from_bytes(to_bytes(recorder.capture())))):
        assert [checked.raw.number for checked in source.main.frames] == list(range(40, 50))
        assert source.main.lost == {LostReason.REVERSED: 3}
    assert recorder.frame_count == 50


def test_stale_pass_stays_lost_when_saved_without_the_frames_that_showed_it():
    frames = [frame([(0, 1), (1, 2)], n) for n in range(8)]
    frames[7].stamps[:2] = frames[4].stamps[:2]
    reopened = Recorder.from_capture(from_bytes(to_bytes(record(frames, max_frames=1).capture())))
    assert reopened.main.frames[0].lost == {0: LostReason.STALE}


def test_memory_levels_off_with_a_new_label_in_every_frame():
    recorder = record([], max_frames=100)
    blocks = []
    for n in range(20_000):
        slow = 5 if n % 50 == 0 else 1
        recorder.feed(Frames("s", [frame([(0, slow)], n, layout(f"pass {n}"))]))
        if n in (4_999, 19_999):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 1000


def test_equal_layouts_from_separate_messages_share_one_tuple():
    recorder = record([])
    for raw in frames_costing(np.ones((3, 2))):
        recorder.feed(decode_report(encode_message(Frames("s", [raw]))))
    assert len({id(checked.raw.passes) for checked in recorder.main.frames}) == 1


def test_frames_of_a_stream_that_never_opened_are_not_taken():
    recorder = record([])
    assert recorder.feed(Frames("other", [frame([(0, 1)])])) == []
    assert recorder.frame_count == 0


def test_stream_opened_again_keeps_the_frames_from_before():
    recorder = record(frames_costing(np.ones((5, 1))))
    recorder.feed(StreamOpened(STREAM))
    recorder.feed(Frames("s", frames_costing(np.ones((2, 1)))))
    assert [(h.info.id, len(h.frames)) for h in recorder.streams] == [("s", 5), ("s.2", 2)]
    assert (recorder.main, recorder.latest) == tuple(recorder.streams)


@pytest.mark.parametrize("max_frames", [None, 10])
def test_flood_of_empty_streams_is_bounded_and_spares_the_one_with_frames(max_frames):
    recorder = record([frame([(0, 1)])], max_frames)
    for n in range(1500):
        recorder.feed(StreamOpened(dataclasses.replace(STREAM, id=str(n))))
    assert len(recorder.streams) <= 512
    assert recorder.feed(Frames("s", [frame([(0, 1)], 1)]))


@pytest.mark.parametrize("max_frames", [None, 1000])
def test_huge_labels_never_make_a_capture_too_large_to_save(monkeypatch, max_frames):
    monkeypatch.setattr(recorder_module, "_MAX_FRAME_BYTES", 10**6)
    frames = (frame([(0, 1)], n, layout(f"{n}" + "😀" * 10_000)) for n in range(100))
    recorder = record(frames, max_frames)
    assert 10**5 < len(gzip.decompress(to_bytes(recorder.capture()))) < 10**6
    assert recorder.full == (max_frames is None)
    assert (recorder.main.frames[-1].raw.number == 99) == (max_frames is not None)
