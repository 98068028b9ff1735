"""The demo scenes, drawn by the real engine one frame at a time."""

import io
import time
from collections.abc import Iterator

import numpy as np
import pytest
from PIL import Image

from gpulens._browser.launch import Browser
from gpulens._sources.scene.source import SceneSource, open_scene
from gpulens._sources.target import SceneTarget
from pyengine.capture.model import PassType, RawFrame
from pyengine.protocol import (
    Command,
    Frames,
    LoadScene,
    Problem,
    Resize,
    SetControl,
    SetPaused,
    SetTiming,
    StepFrame,
    TimingState,
)
from pyengine.scenes import SCENE_NAMES

SMALL = (192, 108)
PATIENCE_S = 90
POST = ["bloom-bright", "bloom-down-1", "bloom-down-2", "bloom-up-2", "bloom-up-1", "tone-map"]
PASSES = {
    "shadows": ["shadow-map", "lit", *POST],
    "particles": ["simulate", "sprites", *POST],
    "deferred": [
        *("g-buffer", "move-lights", "tile-depths", "cull-lights", "lighting"),
        *("copy-backdrop", "glass", *POST),
    ],
    "raymarch": ["march", *POST],
    "calibration": ["work-1", "work-2", "work-4", "hot-corner", "draws"],
}


class Viewer:
    """Drives a paused engine, which draws one frame after each change. A new size waits for one."""

    def __init__(self, source: SceneSource) -> None:
        self.source = source
        self.console: list[str] = []
        self._size = SMALL
        source.page.on("console", self._note)
        source.page.on("pageerror", lambda error: self.console.append(str(error)))
        source.send(SetPaused(True))
        source.send(SetTiming(True))
        deadline = time.monotonic() + PATIENCE_S
        while source.status.timing is not TimingState.ON:
            assert time.monotonic() < deadline, f"Timing did not start: {source.status}"
            source.poll(0.2)

    def draw(self, command: Command) -> RawFrame:
        """The frame that follows `command`, which has to run without any complaint."""
        self.source.send(command)
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            reports = self.source.poll(0.2)
            assert [report for report in reports if isinstance(report, Problem)] == []
            assert self.console == []
            if frames := [f for r in reports if isinstance(r, Frames) for f in r.frames]:
                (frame,) = frames
                assert frame.lost is None
                return frame
        raise AssertionError(f"No frame followed {command}.")

    def load(self, name: str, **parameters: str) -> RawFrame:
        if self._size != SMALL:
            self.resize(SMALL)
        return self.draw(LoadScene(name, parameters))

    def resize(self, size: tuple[int, int]) -> RawFrame:
        self._size = size
        self.source.send(Resize(*size))
        return self.draw(StepFrame())

    def picture(self) -> np.ndarray:
        shot = self.source.page.locator("canvas").screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), dtype=float)

    def _note(self, message) -> None:
        if message.type in ("error", "warning"):
            self.console.append(message.text)


@pytest.fixture(scope="module")
def viewer(browser: Browser, site_url: str) -> Iterator[Viewer]:
    with open_scene(browser, site_url, SceneTarget("calibration", {}), SMALL, shown=True) as source:
        yield Viewer(source)


def names(frame: RawFrame) -> list[str]:
    return [info.name for info in frame.passes]


def assert_shows_something(picture: np.ndarray) -> None:
    brightness = picture.max(axis=2)
    assert (brightness > 128).mean() > 0.01, "nothing is lit"
    assert (brightness < 80).mean() > 0.1, "the picture is washed out"


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_scene_draws_a_picture_with_its_passes_at_any_size(viewer: Viewer, name: str) -> None:
    assert names(viewer.load(name)) == PASSES[name]
    assert_shows_something(viewer.picture())
    for width, height in (333, 77), (77, 333), (1, 1):
        frame = viewer.resize((width, height))
        screen = frame.passes[-1].attachments[0]
        assert (screen.width, screen.height) == (width, height)
        assert names(frame) == PASSES[name]
        if width > 1:
            assert_shows_something(viewer.picture())


@pytest.mark.parametrize("name", SCENE_NAMES)
def test_scene_still_draws_with_its_controls_at_their_extremes(viewer: Viewer, name: str) -> None:
    viewer.load(name)
    controls = viewer.source.scene.controls
    assert controls
    # One control moves at a time, so this passes through mixtures as well as both corners.
    for end in "low", "high":
        for control in controls:
            viewer.draw(SetControl(control.name, getattr(control, end)))
        assert viewer.source.scene.values == {c.name: getattr(c, end) for c in controls}
        assert viewer.picture().std(axis=(0, 1)).max() > 5


def test_large_canvas_on_software_costs_only_an_upscale(viewer: Viewer) -> None:
    viewer.load("shadows")
    *inner, last = viewer.resize((1280, 720)).passes
    assert last.name == "upscale"
    assert max(a.width * a.height for info in inner[1:] for a in info.attachments) <= 480 * 270
    assert_shows_something(viewer.picture())


def test_shadows_has_a_shadow_pass_and_many_multisampled_draws(viewer: Viewer) -> None:
    shadow, lit, *post = viewer.load("shadows").passes
    assert shadow.type is PassType.SHADOW
    assert lit.draws >= 20
    assert (lit.attachments[0].samples, lit.attachments[0].resolved) == (4, True)
    assert {info.type for info in post} == {PassType.POST_PROCESS}
    assert post[0].regions == ("post-process", "bloom")


def test_light_culling_drops_no_light_that_shows(viewer: Viewer) -> None:
    pictures = []
    for culling in "0", "1":
        # 70 lights fill two words of a tile's mask and part of a third.
        viewer.load("deferred", lights="70", culling=culling)
        pictures.append(viewer.picture())
    assert_shows_something(pictures[0])
    assert np.abs(pictures[0] - pictures[1]).max() <= 1


def test_each_work_pass_of_the_calibration_gets_a_time(viewer: Viewer) -> None:
    stamps = viewer.load("calibration").stamps
    assert [0 < stamps[2 * n] < stamps[2 * n + 1] for n in range(3)] == [True] * 3
