"""How a live comparison spends its `--seconds`, on a clock that only its polls move."""

import contextlib
import random
import time
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

import gpulens
from gpulens._tasks import compare
from pyengine.protocol import (
    Capability,
    CpuFrames,
    Frames,
    Hello,
    SetPaused,
    SourceStatus,
    StreamOpened,
    TimingState,
)
from tests.unit.analysis.synthetic import STREAM, frame, layout

PAGE = "http://localhost:5173/"
PASSES = layout("lit")
PAUSING_S = 0.1
#: Starting, the warm-ups and the end of the last round, for frames of up to 0.2 s.
BESIDE_S = 5


class Browser:
    def __init__(self):
        self.now_s, self.pages, self.loads, self.most_open = 0.0, [], 0, 0
        #: By the number of a load, from 1: a factor on its GPU time, or an error to fail with.
        self.quirks = {}

    def open(self, target):
        self.loads += 1
        if isinstance(quirk := self.quirks.get(self.loads, 1), Exception):
            raise quirk
        query = {name: float(value) for name, value in parse_qsl(str(target).partition("?")[2])}
        self.pages.append(Page(self, **query | {"gpu": query.get("gpu", 1) * quirk}))
        self.most_open = max(self.most_open, len(self.pages))
        return self.pages[-1]

    def close(self, page):
        self.pages.remove(page)


class Page:
    """Its times are in milliseconds. It freezes once a second, and `noise` scatters all of them."""

    def __init__(self, browser, cpu=2.0, freeze=0.0, noise=0.01, gpu=1.0):
        self._gpu = gpu
        self._browser, self._cpu, self._freeze, self._noise = browser, cpu, freeze, noise
        self._waiting = [Hello((Capability.SETTLED_PAUSE,)), StreamOpened(STREAM)]
        self._running, self._count, self._speed = False, 0, 1.0

    def send(self, command):
        if isinstance(command, SetPaused):
            self._running, self._speed = not command.paused, random.lognormvariate(0, self._noise)
            self._browser.now_s += PAUSING_S * command.paused
            self._waiting.append(SourceStatus(TimingState.ON, paused=command.paused))

    def poll(self, _wait_s):
        reports, self._waiting = self._waiting, []
        if self._running:
            self._count += 1
            start_s, cpu_ms = self._browser.now_s, self._cpu * self._speed
            self._browser.now_s += max(16, cpu_ms) / 1000
            self._browser.now_s += self._freeze / 1000 * (int(self._browser.now_s) > int(start_s))
            drawn = frame([(0, self._gpu * self._speed)], self._count, PASSES)
            drawn = replace(drawn, cpu_start_ms=1000 * start_s, cpu_encode_ms=cpu_ms)
            reports += CpuFrames(STREAM.id, [1000 * start_s], [cpu_ms]), Frames(STREAM.id, [drawn])
        return reports


@pytest.fixture(autouse=True)
def browser(monkeypatch):
    made = Browser()
    random.seed(1)
    monkeypatch.setattr(time, "monotonic", lambda: made.now_s)
    monkeypatch.setattr(compare, "start_opener", lambda _setup: contextlib.nullcontext(made))
    return made


@pytest.mark.parametrize("seconds", [1, 5, 20, 60])
@pytest.mark.parametrize("cpu", [2, 200])
def test_seconds_bound_the_whole_of_a_comparison_that_is_never_decided(seconds, cpu):
    page = f"{PAGE}?noise=0.3&cpu={cpu}"
    result = gpulens.compare(page, page, fail_above="0%", seconds=seconds)
    assert result.gate == "undecided" and seconds <= time.monotonic() < seconds + BESIDE_S


@pytest.mark.parametrize("more", ["freeze=100", "cpu=47"])
@pytest.mark.parametrize("seconds", [20, 60])
def test_default_gate_fails_more_javascript(more, seconds):
    result = gpulens.compare(PAGE, f"{PAGE}?{more}", fail_above="5%", seconds=seconds)
    assert result.gate == "fail" and time.monotonic() < 25


def test_too_little_time_to_see_freezes_is_told():
    told = [gpulens.compare(PAGE, PAGE, seconds=seconds).notes for seconds in (5, 60)]
    assert ["freezes may go unseen" in " ".join(notes) for notes in told] == [True, False]


@pytest.mark.parametrize("gate", ["draws", "passes,total"])
def test_gate_on_counts_or_gpu_time_takes_no_long_turns_and_still_names_cpu_time(gate):
    result = gpulens.compare(PAGE, f"{PAGE}?cpu=47", gate=gate)
    assert time.monotonic() < 10 and result.frame is None and "cpu" in result.slower_ungated
    assert "--seconds" not in " ".join(result.notes)


def test_demos_take_no_long_turns_and_still_fail_on_cpu_time():
    result = gpulens.compare("shadows", "shadows?cpu=47", fail_above="5%")
    assert (result.gate, result.frame) == ("fail", None) and time.monotonic() < 10


def gpu_gate(query=""):
    return gpulens.compare(PAGE, PAGE + query, fail_above="2%", gate="passes,total", seconds=60)


def test_small_slowing_fails_once_three_loads_have_shown_it(browser):
    result = gpu_gate("?gpu=1.06")
    assert (result.gate, browser.loads, browser.most_open) == ("fail", 6, 2)
    assert result.total.change_pct == pytest.approx(6, abs=1)
    assert "3 loads of each side" in " ".join(result.notes)


@pytest.mark.parametrize(("query", "gate"), [("?gpu=1.5", "fail"), ("", "pass")])
def test_clear_case_loads_each_side_once(browser, query, gate):
    assert (gpu_gate(query).gate, browser.loads) == (gate, 2)


def test_one_slow_load_of_an_unchanged_page_does_not_fail(browser):
    browser.quirks[2] = 1.06
    assert gpu_gate().gate != "fail" and time.monotonic() < 1.5 * 60 + BESIDE_S


def test_page_that_cannot_be_loaded_again_is_judged_on_its_first_load(browser):
    browser.quirks[3] = gpulens.Error("Cannot reach it.")
    result = gpu_gate("?gpu=1.06")
    assert result.gate == "fail" and "Cannot reach it." in " ".join(result.notes)
