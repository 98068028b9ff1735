"""The Live tab as the page shows it until Panel has loaded."""

import json
import re
import subprocess
import sys

import pytest

from pyengine.capture.model import LostReason, PassInfo
from pyengine.protocol import SetTiming, encode_message
from tests.unit.dashboard.scripted import Scripted
from webapp.dashboard.shell import preview
from webapp.dashboard.tabs.live.markup import panes


def bands(markup):
    """The left edge, the top and the height of each bar of each band."""
    bar = re.compile(r"M(\S+) -([^h]+)h1v([^h]+)h-1z")
    paths = re.findall(r'<path [^>]*d="([^"]+)"', markup)
    return [[tuple(map(float, found)) for found in bar.findall(path)] for path in paths]


def test_bars_stack_the_measured_costs_and_a_lost_frame_has_none():
    scene, passes = Scripted(), (PassInfo("first"), PassInfo("<b>second"))
    scene.draw(1, ms=2, passes=passes)
    scene.draw(1, passes=passes, lost=LostReason.READBACK_BUSY)
    scene.draw(1, ms=3, passes=passes)
    shown = panes(scene.state)
    assert bands(shown["sketch"]) == [[(0, 2, 2), (2, 3, 3)], [(0, 4, 2), (2, 6, 3)]]
    assert shown["sketch"].count('class="lost"') == 1
    assert "&lt;b&gt;second" in shown["passes"]
    assert "Click" not in shown["caption"]


def test_before_any_frame_there_is_no_bar():
    assert bands(panes(Scripted().state)["sketch"]) == []


@pytest.fixture
def previewed(monkeypatch):
    """A scripted scene behind a preview whose clock stands still."""
    monkeypatch.setattr(preview.time, "monotonic", lambda: 100.0)
    scene = Scripted()
    early = preview.Preview(lambda *message: scene.posted.append(message), browser="test")
    early.state = scene.state
    return scene, early


def test_the_first_frames_are_drawn_at_once_and_later_ones_at_a_pace(previewed):
    scene, early = previewed
    for _ in range(3):
        early.redraw()
        scene.draw(1)
    assert [len(band) for band in bands(json.loads(scene.last("preview"))["sketch"])] == [1]


def test_with_timing_off_the_welcome_s_button_starts_it(previewed):
    scene, early = previewed
    scene.switch(False)
    assert 'data-action="time"' in panes(scene.state)["welcome"]
    early.receive("action", "time ")
    assert scene.last("command") == encode_message(SetTiming(True))


def test_the_preview_imports_neither_panel_nor_bokeh():
    code = f"import sys; sys.modules.update(panel=None, bokeh=None); import {preview.__name__}"
    subprocess.run([sys.executable, "-c", code], check=True)
