"""Counts and memory over devices that work side by side, and over those that follow one another."""

import dataclasses

import pytest

from pyengine.analysis.recorder import Recorder
from pyengine.analysis.summary import summarize
from pyengine.capture.model import PassInfo, StreamCause
from pyengine.compare.budgets import Subject
from pyengine.present.usage import counts_title
from pyengine.probe.allocations import Allocations, PageMemory
from pyengine.protocol import Frames, StreamOpened
from tests.unit.analysis.synthetic import STREAM, frame

STORAGE = 0x80


class Device:
    """Its frames are 100 ms apart. With no `page`, it records as an older capture's did."""

    def __init__(self, recorder, page, name, draws=1, cause=StreamCause.START):
        self.recorder, self.name, self.made = recorder, name, 0
        self.passes = (PassInfo("main", draws=draws, triangles=0),)
        self.log = Allocations(page)
        info = dataclasses.replace(STREAM, id=name, cause=cause, has_page_memory=bool(page))
        recorder.feed(StreamOpened(info))

    def make(self, label, size):
        self.made += 1
        self.log.take([["made", self.made, "buffer", label, "", size, STORAGE]])
        return self.made

    def draw(self, number):
        raw = frame([(0, 1)], number, self.passes)
        self.log.take([["frame", number, 0, 0, 0]])
        self.log.attach([raw])
        self.recorder.feed(Frames(self.name, [raw]))


def subject_of(recorder):
    main = recorder.main
    return Subject.of(recorder, main, summarize(main.frames, 1, longest=True), None)


@pytest.fixture(params=[PageMemory, lambda: None], ids=["new capture", "older capture"])
def page(request):
    return request.param()


def test_a_slower_second_device_adds_its_memory_its_leak_and_its_draws(page):
    recorder = Recorder()
    first, second = Device(recorder, page, "page-1", 10), Device(recorder, page, "worker-2", 7)
    first.make("sky", 5000)
    for number in range(90):
        if number % 3 == 0:
            second.make("trail", 300)
            second.draw(number)
        first.draw(number)
    subject = subject_of(recorder)
    assert (subject.memory.peak_bytes, subject.memory.growth_bytes_per_frame) == (14_000, 100)
    assert subject.counts["draws"].value == 17 and "over 2 devices" in counts_title(subject)
    assert list(subject.pass_counts) == ["main", "main (worker-2)"]


@pytest.mark.parametrize("cause", [StreamCause.RELOAD, StreamCause.DEVICE_LOSS])
def test_devices_that_follow_one_another_are_not_added_and_each_may_leak(page, cause):
    recorder = Recorder()
    first = Device(recorder, page, "page-1", 10)
    first.make("sky", 5000)
    for number in range(60):
        first.draw(number)
    first.log.close()
    second = Device(recorder, page, "page-2", 10, cause)
    second.make("sky", 5000)
    for number in range(60, 90):
        second.make("trail", 100)
        second.draw(number)
    subject = subject_of(recorder)
    memory = subject.memory
    assert (memory.live_bytes, memory.peak_bytes, subject.counts["draws"].value) == (5000, 8000, 10)
    assert [(leak.name, leak.growth_bytes_per_frame) for leak in memory.leaks] == [("trail", 100)]


def test_jobs_beside_an_animation_count_as_one_device():
    recorder, page = Recorder(), PageMemory()
    drawing = Device(recorder, page, "page-1", 10)
    for number in range(40):
        if number % 10 == 5:
            job = Device(recorder, page, f"job-{number}", 3)
            job.make("weights", 1000)
            job.draw(number)
            job.log.take([["closed"]])
        drawing.draw(number)
    subject = subject_of(recorder)
    assert (subject.counts["draws"].value, subject.memory.peak_bytes) == (13, 1000)
    assert (subject.memory.live_bytes, subject.memory.growth_bytes_per_frame) == (0, 0)


def test_a_peak_is_kept_when_another_device_ends_a_frame_first():
    recorder, page = Recorder(), PageMemory()
    first, second = Device(recorder, page, "page-1"), Device(recorder, page, "page-2")
    first.log.take([["destroyed", first.make("scratch", 4096)]])
    second.draw(0)
    first.draw(0)
    first.draw(1)
    with_scratch, after = (each.raw.usage for each in recorder.streams[0].frames)
    assert (with_scratch.peak_bytes, with_scratch.holdings[0].peak_bytes) == (4096, 4096)
    assert (after.peak_bytes, after.holdings[0].peak_bytes) == (0, 0)
