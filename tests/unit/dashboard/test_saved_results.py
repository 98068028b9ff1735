"""A result keeps its own stream and its own live figures, whatever comes after it."""

import dataclasses

import pytest

from gpulens._output.page.results import capture_page
from pyengine.analysis.recorder import Recorder
from pyengine.capture import codec
from pyengine.capture.contents import Measurement
from pyengine.capture.estimate import ReplayQuality
from pyengine.capture.model import PassInfo, StreamCause, WorkKind
from pyengine.compare.kernels import compare_kernels
from pyengine.measurements.draws.saved import DRAWS, DrawsResult
from pyengine.measurements.edit.saved import TRY, TryResult
from pyengine.measurements.kernels.saved import KERNELS, KernelsResult, KernelTime, Shape
from pyengine.measurements.lines.saved import LINES, LinesResult
from pyengine.measurements.origin import origin_of
from pyengine.measurements.tiles.saved import TILES, TilesResult
from pyengine.measurements.why.saved import WHY, WhyResult
from pyengine.present.model import Section
from pyengine.present.report import of_main_stream
from pyengine.probe.inbox import HELLO as PAGE_HELLO
from pyengine.protocol import StreamOpened
from tests.unit.analysis.synthetic_runs import model
from tests.unit.dashboard.scripted import Scripted
from tests.unit.replay.results import ms
from webapp.dashboard.state import age

QUALITY = ReplayQuality(verified=True)
COMPUTING = (PassInfo("main", kind=WorkKind.COMPUTE, dispatches=1),)
KERNEL = KernelTime("k", ms(45), (Shape(1, None, None, 1, ms(45)),))
RESULTS = {
    WHY: WhyResult(19, 45, 0, (), (), (), QUALITY),
    KERNELS: KernelsResult(19, (KERNEL,), 1, None, None, None, QUALITY),
    DRAWS: DrawsResult(19, (), QUALITY),
    TILES: TilesResult(19, (), QUALITY),
    LINES: LinesResult(19, "main", "water", "waves", "", ms(1), {}, (), QUALITY),
    TRY: TryResult(19, "s", (), None, None, None, None, "unclear", (), None, QUALITY),
}


def measure(source, kind, stream=""):
    data = codec.encode(dataclasses.replace(RESULTS[kind], stream=stream))
    source.state.add_measurement(Measurement(kind, 19, data))


def reopened(source):
    return Recorder.from_capture(source.save())


def origin(recorder):
    return origin_of(recorder.measurements[0], recorder)


def measured_and_reloaded(kind):
    page = Scripted(PAGE_HELLO, scene=None)
    page.open_stream("http://localhost/old")
    page.draw(20, ms=45, passes=COMPUTING)
    measure(page, kind, "s1")
    page.open_stream("http://localhost/new", cause=StreamCause.RELOAD)
    page.draw(100, passes=COMPUTING)
    return page


@pytest.mark.parametrize("kind", RESULTS)
def test_result_saved_after_a_reload_is_reported_and_exported_under_its_own_page(kind):
    recorder = reopened(measured_and_reloaded(kind))
    for parts in (of_main_stream(recorder), capture_page(recorder).parts):
        (own,) = (p for p in parts if isinstance(p, Section) and "Measurement" in p.title)
        assert f"{kind}, on http://localhost/old" in own.title
        assert "another load of the page" in own.blocks[0].text


@pytest.mark.parametrize("kind", [WHY, KERNELS])
@pytest.mark.parametrize("later", ["the same work speeds up", "a control moves", "it is recorded"])
def test_save_then_open_leaves_a_results_live_figures_as_they_were(kind, later):
    scene = Scripted()
    scene.draw(20, ms=45, passes=COMPUTING)
    measure(scene, kind)
    before = origin(scene.state.shown.live)
    assert (before.limit or before.times).gpu_ms == pytest.approx(45, abs=0.001)
    if later == "a control moves":
        scene.move(pillars=1)
    scene.record(300) if later == "it is recorded" else scene.draw(300)
    assert origin(reopened(scene)) == before


def test_report_gives_the_headline_that_the_findings_were_made_under():
    titles = [each.title for each in of_main_stream(reopened(measured_and_reloaded(WHY)))]
    assert any(title.startswith("GPU-bound: 45.0 ms a frame") for title in titles)


def test_findings_on_an_animation_do_not_take_the_runs_of_the_page_before():
    page = Scripted(PAGE_HELLO, scene=None)
    for report in model().reports:
        page.state.receive(report)
    page.open_stream("game", cause=StreamCause.RELOAD)
    page.draw(20, ms=45)
    measure(page, WHY, "s1")
    assert origin(page.state.shown.live).limit.headline.startswith("GPU-bound: 45.0 ms a frame")


def test_findings_on_a_model_do_not_take_the_runs_of_the_load_before():
    page = Scripted(PAGE_HELLO, scene=None)
    for report in model(100).reports:
        page.state.receive(report)
    opened, *reports = model(10, scale=2).reports
    info = dataclasses.replace(opened.stream, id="new", cause=StreamCause.RELOAD, cpu_origin_ms=1e6)
    page.state.receive(StreamOpened(info))
    for report in reports:
        page.state.receive(dataclasses.replace(report, stream="new"))
    measure(page, WHY, "new")
    assert origin(page.state.shown.live).limit.gpu_ms == pytest.approx(5.5, abs=0.01)


def test_result_has_no_live_figures_if_only_other_work_was_timed():
    scene = Scripted()
    scene.draw(20)
    scene.switch(False)
    scene.move(pillars=1)
    measure(scene, WHY)
    assert origin(reopened(scene)).limit is None


def test_result_from_before_the_scenes_file_was_saved_is_marked_in_the_capture():
    own = Scripted(scene="rings.py")
    own.draw(20)
    measure(own, WHY)
    assert "another version" not in str(of_main_stream(reopened(own)))
    own.save_file()
    own.draw(100)
    recorder = reopened(own)
    assert "another version" in str(of_main_stream(recorder))
    own.state.shown.open(recorder, "file")
    assert "file saved" in age.of_results(own.state, [WHY])


def test_kernels_of_the_page_before_are_not_compared_as_this_ones():
    page = measured_and_reloaded(KERNELS)
    assert compare_kernels(reopened(page), reopened(page), 5) == []
    measure(page, KERNELS, "s2")
    assert len(compare_kernels(reopened(page), reopened(page), 5)) == 1
