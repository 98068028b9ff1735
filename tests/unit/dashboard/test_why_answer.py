"""The Why tab has the command's list, with buttons that lead to each problem's subject."""

import dataclasses
import html
import json
from types import SimpleNamespace

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.identity import Identity
from pyengine.capture.location import CodeLocation
from pyengine.capture.model import PassInfo, WorkKind
from pyengine.measurements.cpu import watch
from pyengine.measurements.cpu.options import CpuOptions
from pyengine.measurements.origin import saved_checkup
from pyengine.measurements.why.checkup import checkup_of
from pyengine.measurements.why.saved import MORE_SECONDS, WHY, Evidence, Finding, Kind, WhyResult
from pyengine.present.problems.problem import Area, Problem
from pyengine.protocol import Capability, CpuFrames, Hello, JobDone, decode_command
from tests.unit.dashboard.scripted import Scripted
from tests.unit.dashboard.test_destinations import buttons
from tests.unit.lanes import simulated
from tests.unit.replay.results import ms
from webapp.dashboard.state.destination import Destination
from webapp.dashboard.tabs.why.answer import answer_markup
from webapp.dashboard.tabs.why.links import links
from webapp.dashboard.tabs.why.request import start

PASSES = PassInfo("main"), PassInfo("step", kind=WorkKind.COMPUTE)
LINE = CodeLocation("src/river.ts", 12, "flow")
RIVER = Identity(object="<i>River", source=LINE, choice="<i>River")


def finding(kind, saving_ms=3):
    return Finding("main", "<i>River", kind, ms(saving_ms), Evidence(7, 1), identity=RIVER)


def asked(*findings):
    lens = Scripted()
    lens.draw(20, ms=20, passes=PASSES)
    untold = (f"fragment of sky: The saving is within noise. {MORE_SECONDS}",)
    result = WhyResult(19, 40, 30, findings, (), untold, ReplayQuality(verified=True))
    lens.state.add_measurement(Measurement(WHY, 19, codec.encode(result)))
    return lens, result


def answer(lens, result):
    recorder = lens.state.shown.recorder
    return answer_markup(lens.state, saved_checkup(recorder.measurements[0], result, recorder))


def destinations(markup):
    return [codec.decode(Destination, json.loads(value), "link") for _, value in buttons(markup)]


def test_it_has_the_commands_headline_and_order_and_names_no_flag():
    lens, result = asked(*(finding(Kind.FRAGMENT, 1 + n) for n in range(15)))
    lens.state.shown.live.typed = ("shadows",)
    printed, shown = checkup_of(lens.state.shown.live, result), answer(lens, result)
    texts = [printed.headline, *(each.text for each in printed.problems)]
    places = [shown.index(html.escape(text)) for text in texts]
    assert len(places) == 16 and places == sorted(places)
    assert all(each.command for each in printed.problems)
    assert not any(words in shown for words in ("--", "gpulens", "<i>"))
    assert "src/river.ts:12" in shown and "Raise <b>Replay seconds</b>" in shown


@pytest.mark.parametrize(
    ("kind", "tab", "aspect"),
    [
        (Kind.FRAGMENT, "Shader", "fragment"),
        (Kind.KERNEL, "Shader", "tuning"),
        (Kind.OVERDRAW, "Tiles", "overdraw"),
        (Kind.DISPATCHES, "Kernels", None),
        (Kind.MIPMAPS, "Shader", "fragment"),
        (Kind.UNCHANGED, "Frame", None),
    ],
)
def test_a_finding_leads_to_its_subject_and_to_its_object(kind, tab, aspect):
    title, *others = destinations(answer(*asked(finding(kind))))
    assert title == others[0] == Destination(tab, None, "main", "<i>River", 7, aspect)
    assert others[-1] == Destination("Frame", None, "main", "<i>River", 7)


def test_a_capture_has_no_button_for_a_tab_that_it_lacks():
    lens, result = asked(finding(Kind.FRAGMENT))
    lens.state.shown.open(Recorder.from_capture(lens.save()), "file")
    assert {each.tab for each in destinations(answer(lens, result))} == {"Frame"}


def test_a_function_leads_to_its_place_in_the_profile():
    problem = Problem(area=Area.SCRIPT, kind="function", text="", advice="", source=LINE)
    ((_, destination),) = links(problem, None, Recorder())
    assert destination == Destination("CPU", function=LINE)


def test_a_stutter_leads_to_its_frame_and_stays_listed_when_its_frames_have_gone():
    lens = Scripted()
    for count, each_ms in ((60, 1), (1, 45), (60, 1)):
        lens.draw(count, ms=each_ms)
    result = WhyResult(120, 1, 0, (), (), (), ReplayQuality())
    lens.state.add_measurement(Measurement(WHY, 120, codec.encode(result)))
    before = answer(lens, result)
    assert "Stutter: 1 freeze" in before
    assert destinations(before)[0] == Destination("Frame", frame=60)
    lens.draw(300, ms=9)
    lens.state.shown.open(Recorder.from_capture(lens.save()), "file")
    assert answer(lens, result) == before


def test_an_animating_page_is_profiled_first_and_its_functions_join_the_list():
    page = Scripted(Hello((Capability.TRACKS, Capability.REPLAY)), scene=None)
    page.open_stream("page")
    page.draw(20, ms=2)
    page.state.receive(CpuFrames("s1", [50.0 * n for n in range(20)], [40.0] * 20))
    start(page.state)
    sampled = simulated.page({"tick": 1, "tick flock": 40})
    target = SimpleNamespace(watch=lambda *_: sampled, count_calls=lambda: None)
    profile = dataclasses.replace(watch.run(target, CpuOptions())[1], stream="s1")
    result = WhyResult(19, 2, 0, (finding(Kind.FRAGMENT, 1),), (), (), ReplayQuality(), "s1")
    for name, answered in (("cpu", profile), (WHY, result)):
        job = decode_command(page.last("command"))
        assert job.name == name
        page.state.receive(JobDone(job.job, codec.encode(answered)))
    live = page.state.shown.live
    checkup = saved_checkup(live.measurements[-1], result, live)
    assert "A frame takes 41.0 ms in JavaScript" in checkup.headline
    assert [each.object for each in checkup.problems] == ["flock", "<i>River"]
    assert destinations(answer_markup(page.state, checkup))[0].function.function == "flock"
