"""Pages on real engines, unmodified."""

from pathlib import Path

import pytest

from pyengine.frames.durations import total_ns
from pyengine.protocol import SetPaused
from tests.browser.probe.driver import in_gpu_order, median_ns, names

FRAMES = 8


@pytest.mark.parametrize(
    ("app", "passes"),
    [
        ("three", 17),
        ("three-timestamp", 17),
        ("babylon-lite", 6),
        ("babylon-lite?off", 4),
        ("tfjs", 1),
    ],
)
def test_every_pass_of_the_app_is_timed_under_a_steady_name(watch, apps, app, passes):
    page = watch(Path(apps, app), root=apps)
    frames = page.frames(FRAMES)
    assert not page.recorder.main.lost
    assert all(map(in_gpu_order, frames))
    assert len({tuple(names(frame)) for frame in frames}) == 1
    assert len(set(names(frames[0]))) == passes
    assert page.errors == []
    assert page.problems == []
    if app.startswith("three"):
        assert max(names(frames[0]), key=lambda name: median_ns(frames, name)) == "output"


def test_our_totals_agree_with_those_that_three_js_measures(watch, apps):
    page = watch(apps / "three-timestamp", root=apps)
    page.frames(3)
    # Once the page is held, the figure that it shows is that of one of its last frames.
    page.source.send(SetPaused(True))
    page.until(lambda: page.status.paused)
    own = page.page.evaluate("own()")
    frames = page.frames(3)
    # It reads its compute pass and its render passes back separately, so each may be from another
    # frame. Far closer than 5%, so that no frame can match by chance.
    for key, passes in (("computeMs", slice(0, 1)), ("renderMs", slice(1, None))):
        ours_ms = [total_ns(frame.spans[passes]) / 1e6 for frame in frames]
        assert pytest.approx(own[key], rel=1e-4) in ours_ms


def test_tensorflow_js_keeps_its_own_kernel_times(watch, apps):
    page = watch(Path(apps, "tfjs?time"), root=apps)
    page.until(lambda: page.page.evaluate("window.own?.().kernelMs"))
    frames = page.frames(20)
    assert page.page.evaluate("own().kernelMs") > 0
    assert all(frame.complete for frame in frames)
    assert "Conv2DMMProgram" in {name for frame in frames for name in names(frame)}
    assert page.errors == []
