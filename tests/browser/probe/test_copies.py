"""Copies and clears outside passes have rows of their own, and the page sees no difference."""

from pyengine.capture.model import PassType, WorkKind
from tests.browser.probe.driver import in_gpu_order, names, run_scenario


def test_large_copies_have_rows_wherever_they_are_and_a_small_one_is_left_alone(watch):
    page = watch()
    page.run("copies.inEveryPlace")
    for frame in page.frames(4):
        assert names(frame) == [
            "clearBuffer grid",
            "first",
            "copyTextureToTexture history and others",
            "second",
            "third",
            "copyTextureToBuffer state",
            "small copies",
            "copyBufferToTexture scene",
        ]
        copies = [info for info in frame.raw.passes if info.kind is WorkKind.COPY]
        assert [info.type for info in copies] == [PassType.COPY] * 5
        assert [info.regions for info in copies] == [(), (), ("save",), (), ()]
        assert in_gpu_order(frame)
    assert page.errors == []


def test_a_page_sees_the_same_results_and_errors_of_timed_copies(watch, page, pages_url):
    page.goto(pages_url)
    without = run_scenario(page, "copies.rightAndWrong")
    probed = watch()
    assert probed.run("copies.rightAndWrong") == without
    assert without[-1] == 7 and any("locked" in str(seen) for seen in without)
    assert names(probed.frames(1)[0]) == ["copyBufferToBuffer target"]
    assert probed.problems == []
