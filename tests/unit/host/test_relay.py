"""What `attach` keeps of a page's frames."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from gpulens._listener import Listener, listening
from gpulens._tasks.relay import KEPT_FRAMES, Relay
from pyengine.capture.model import Conditions
from pyengine.protocol import Frames, StreamOpened
from tests.unit.analysis.synthetic import STREAM, frames_costing


def relayed(count, **options):
    frames = frames_costing([[1]] * count)
    reports = [StreamOpened(STREAM), Frames("s", frames[:-1]), Frames("s", frames[-1:])]
    window = SimpleNamespace(on=lambda *_: None, evaluate=lambda *_: [])
    page = SimpleNamespace(poll=lambda _: reports, collectors=SimpleNamespace(idle=False))
    relay = Relay(page, window, **options)
    relay.step()
    return relay.recorder.main.frames


@pytest.mark.parametrize(("keep_all", "kept_first"), [(True, True), (False, False)])
def test_a_long_attach_with_an_output_keeps_its_first_frames(keep_all, kept_first):
    frames = relayed(KEPT_FRAMES * 3 // 2, keep_all=keep_all)
    assert (frames[0].raw.number == 0) is kept_first
    assert frames[-1].raw.number == KEPT_FRAMES * 3 // 2 - 1


def test_a_capture_that_fills_up_says_so_once(monkeypatch):
    monkeypatch.setattr("pyengine.analysis.recorder._MAX_FRAME_BYTES", 10_000)
    notes = []
    with listening(Listener(notes.append)):
        assert len(relayed(1000, keep_all=True)) < 1000
    assert notes == ["The capture has reached its size limit. Later frames are shown, not saved."]


def test_dashboard_is_told_the_users_path_and_not_its_temporary_server():
    served = replace(STREAM, target="http://127.0.0.1:4567/index.html", context="page")
    sent = []
    window = SimpleNamespace(on=lambda *_: None, evaluate=lambda _, texts: sent.extend(texts) or [])
    page = SimpleNamespace(
        poll=lambda _: [StreamOpened(served)], collectors=SimpleNamespace(idle=False)
    )
    relay = Relay(page, window)
    relay.recorder.conditions = Conditions("dist")
    relay.step()
    assert '"dist"' in sent[0] and "127.0.0.1" not in sent[0]
