"""Replay's rows in the Frame tab, and a page's results on their way there and into a capture."""

from types import SimpleNamespace

import pytest

from gpulens._sources.page.source import PageClosedError
from gpulens._tasks.relay import Relay
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.protocol import (
    CancelJob,
    Frames,
    JobDone,
    JobFailed,
    StartJob,
    StreamOpened,
    decode_report,
    encode_message,
)
from tests.unit.replay.results import LABEL, crowd, one_draw, result_of
from webapp.dashboard.state.dashboard import DashboardState
from webapp.dashboard.tabs.frame.events import list_events, place_of
from webapp.dashboard.tabs.frame.replays import replays_for

PEBBLES = f"{LABEL} (draw 0) and 198 like it"


def listing(*results, passes=("main",), selected=None):
    """Under a page's frame that is not the replayed one, and has another work revision."""
    state = DashboardState(lambda *_: None, browser="test")
    state.receive(StreamOpened(StreamInfo("page-1", AdapterInfo())))
    stamps = [10**9 + 1000 * n for n in range(2 * len(passes))]
    raw = RawFrame(900, tuple(map(PassInfo, passes)), stamps, 0.0, work_revision=3)
    state.receive(Frames("page-1", [raw]))
    for result in results:
        state.add_measurement(Measurement("draws", result.frame, codec.encode(result)))
    frame = state.shown.frame(None)
    replays, note = replays_for(state.shown, frame)
    return list_events(frame, replays, state.shown.colors, selected), note


def names(*results, **options):
    return [event.name for event in listing(*results, **options)[0]]


def test_group_opens_while_it_or_one_of_its_draws_is_selected():
    result = result_of(crowd(), stream="page-1")
    events, note = listing(result)
    assert [event.name for event in events] == ["main", "fixed cost", "statue", PEBBLES, "grass"]
    assert "Verified" in note
    glance, _ = listing(result, selected=events[3].place)
    assert [event.name for event in glance[-3:]] == [f"{LABEL} (draw 4)", "194 more", "grass"]
    whole = names(result, selected=glance[-2].place)
    assert whole[-3:] == [f"{LABEL} (draw 9)", "189 more", "grass"]


@pytest.mark.parametrize(
    ("draws", "name"),
    [
        (((120, 121),), "statue"),
        (((7, 8),), f"{LABEL} (draw 7)"),
        (((150, 151),), "draw 150"),
        (((130, 140),), "one of 10, from draw 130 to 139"),
        (((200, 300),), "grass"),
        ((), "main"),
    ],
)
def test_picked_pixel_has_a_row_even_if_its_group_does_not_list_the_draw(draws, name):
    place = place_of("main", crowd(), draws)
    events, _ = listing(result_of(crowd(), stream="page-1"), selected=place)
    (picked,) = (event for event in events if event.place == place)
    assert picked.name == name


def test_passes_of_another_layout_or_of_a_run_never_stand_under_this_frames():
    blur = one_draw(0, "blur", 1)
    apart = ["blur", "blur (replayed)", "blur quad"]
    assert names(result_of(blur, stream="page-1", frames=2), passes=["blur"]) == apart
    assert names(result_of(blur, crowd(), stream="page-1"), passes=["blur"])[:3] == apart


def test_results_of_another_stream_are_pointed_to_and_not_listed():
    events, note = listing(result_of(crowd(), stream="worker-2"))
    assert (len(events), note) == (1, "Stream worker-2 has replay results.")


def test_verified_replay_of_one_pass_does_not_vouch_for_earlier_ones():
    doubted = result_of(
        one_draw(0, "blur", 1), stream="page-1", quality=ReplayQuality(verified=False)
    )
    _, note = listing(doubted, result_of(crowd(), stream="page-1"), passes=["blur", "main"])
    assert "<em>Some of those were not verified.</em>" in note


@pytest.fixture
def relayed():
    """A relay whose dashboard has just asked for a replay."""
    rig = SimpleNamespace(polls=[[]], sent=[], heard=[], handlers={})
    commands = [[encode_message(StartJob(1, "draws"))]]

    def exchange(_script, texts):
        rig.heard += map(decode_report, texts)
        return commands.pop() if commands else []

    def poll(_seconds):
        if not rig.polls:
            raise PageClosedError("closed")
        return rig.polls.pop()

    def nothing(*_, **__):
        return None

    window = SimpleNamespace(on=rig.handlers.__setitem__, evaluate=exchange)
    window.wait_for_function = window.wait_for_timeout = nothing
    page = SimpleNamespace(poll=poll, send=rig.sent.append, collectors=SimpleNamespace(idle=False))
    rig.relay = Relay(page, window)
    rig.relay.step()
    return rig


@pytest.mark.parametrize("result", [{"frame": 7}, None])
def test_attach_keeps_a_result_for_its_own_capture_unless_cancelled(relayed, result):
    relayed.polls.append([JobDone(1, result)])
    relayed.relay.step()
    origin = {"target": "", "limit": None, "times": None, "problems": None, "watched": ""}
    kept = {"frame": 7, "origin": origin}
    assert relayed.relay.recorder.measurements == [Measurement("draws", 7, kept)] * bool(result)


def test_replay_fails_when_its_page_is_closed(relayed):
    for _ in range(3):
        relayed.relay.step()
    assert [report.job for report in relayed.heard if isinstance(report, JobFailed)] == [1]


def test_reloaded_dashboard_leaves_no_replay_running(relayed):
    relayed.polls.append([])
    relayed.handlers["domcontentloaded"](None)
    relayed.relay.step()
    assert relayed.sent[-1] == CancelJob(1)
