"""A dashboard's state with a scripted scene behind it, which answers as the engine does."""

import base64
import json

from pyengine.capture.contents import Measurement
from pyengine.capture.file import from_bytes
from pyengine.capture.model import AdapterInfo, PassInfo, RawFrame, StreamInfo
from pyengine.engine.service import HELLO
from pyengine.protocol import Control, Frames, SceneLoaded, SourceStatus, StreamOpened, TimingState
from webapp.dashboard.state import actions, captures
from webapp.dashboard.state.dashboard import DashboardState

ADAPTER = AdapterInfo(description="Test GPU")
CONTROLS = (Control("pillars", 900, 0, 2000),)


class Scripted:
    def __init__(self, hello=HELLO, scene="shadows"):
        self.posted = []
        self.state = DashboardState(lambda *message: self.posted.append(message), browser="test")
        actions.install(self.state)
        self.number = self.revision = self.streams = 0
        self.status = {"timing": TimingState.ON, "width": 64, "height": 32, "adapter": ADAPTER}
        self.state.receive(hello)
        self.tell()
        if scene:
            self.load(scene)

    def tell(self, **changes):
        self.status |= changes
        self.state.receive(SourceStatus(**self.status))

    def switch(self, on):
        self.tell(timing=TimingState.ON if on else TimingState.OFF)

    def open_stream(self, target, **more):
        self.streams += 1
        self.state.receive(StreamOpened(StreamInfo(f"s{self.streams}", ADAPTER, target, **more)))

    def load(self, name):
        self.open_stream(name)
        self.name, self.values = name, {"pillars": 900}
        self.save_file()

    def save_file(self):
        self.version = self.revision + 1
        self.move()

    def move(self, **values):
        self.revision += 1
        self.values = self.values | values
        numbers = self.revision, self.version
        self.state.receive(SceneLoaded(self.name, "", CONTROLS, self.values, *numbers))

    def resize(self, width):
        self.tell(width=width)
        self.move()

    def draw(self, count, ms=1, passes=None, lost=None):
        passes, frames = passes or (PassInfo("main"),), []
        for number in range(self.number, self.number + count):
            begin, took = number * 50_000_001 + 1, ms * 1_000_000 + number % 7
            stamps = [begin + took * (at + 1 >> 1) for at in range(2 * len(passes))]
            frame = RawFrame(number, passes, [] if lost else stamps, number * 50, 1.0, lost=lost)
            frame.work_revision = self.revision
            frames.append(frame)
        self.number += count
        self.state.receive(Frames(f"s{self.streams}", frames))

    def measure(self, kind, **data):
        self.state.add_measurement(Measurement(kind, self.number, data))

    def record(self, frames):
        self.state.recording.start()
        self.draw(frames)
        self.state.recording.stop()

    def save(self):
        captures.save_in_view(self.state)
        return self.downloaded()

    def downloaded(self):
        return from_bytes(base64.b64decode(json.loads(self.last("download"))["data"]))

    def last(self, kind):
        return next((text for each, text in reversed(self.posted) if each == kind), None)
