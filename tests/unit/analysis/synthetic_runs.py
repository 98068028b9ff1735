"""What the probe would send from a page of known runs, on a clock that the test moves."""

from pyengine.analysis.recorder import Recorder
from pyengine.capture.model import LoneSubmit, Mark, MarkKind, PassInfo, RawFrame, WorkKind
from pyengine.protocol import Frames, Marks, StreamOpened
from tests.unit.analysis.synthetic import MS, ORIGIN, STREAM


class Page:
    def __init__(self):
        self.recorder = Recorder()
        self.reports = []
        self.now_ms, self.submits, self.unbroken = 0.0, 0, False
        self._gpu_ns = ORIGIN
        self.send(StreamOpened(STREAM))

    def send(self, report):
        self.reports.append(report)
        self.recorder.feed(report)

    def rest(self, ms):
        self.now_ms += ms
        self.unbroken = False

    def submit(self, *passes, encode_ms=1.0, workgroups=100):
        """Each pass is a name and its cost in ms."""
        stamps = []
        for _, cost_ms in passes:
            begin = max(self._gpu_ns, ORIGIN + round(self.now_ms * MS)) + 1
            self._gpu_ns = begin + round(cost_ms * MS)
            stamps += [begin, self._gpu_ns]
        layout = tuple(PassInfo(name, kind=WorkKind.COMPUTE, dispatches=1) for name, _ in passes)
        lone = LoneSubmit(self.unbroken, workgroups if passes else 0)
        frame = RawFrame(self.submits, layout, stamps, self.now_ms, encode_ms, submit=lone)
        self.send(Frames(STREAM.id, [frame]))
        self.now_ms += encode_ms
        self.submits += 1
        self.unbroken = True

    def wait(self, ms, kind=MarkKind.READBACK):
        start_ms = self.now_ms
        self.now_ms += ms
        self.send(Marks(STREAM.id, [Mark(kind, start_ms, self.now_ms, self.submits, self.submits)]))
        self.unbroken = True

    def measure(self, name, start_ms):
        mark = Mark(MarkKind.MEASURE, start_ms, self.now_ms, self.submits, name=name)
        self.send(Marks(STREAM.id, [mark]))

    def infer(self, scale=1.0, wait_ms=8.0, workgroups=100):
        """At first 10 ms: 3 on the GPU, 2 encoding, and so 5 waiting."""
        start_ms = self.now_ms
        self.submit(("MatMul", 1 * scale), ("Add", 0.5), workgroups=workgroups)
        self.submit(("MatMul", 0.5 * scale), ("MatMul", 1 * scale), workgroups=workgroups)
        self.wait(wait_ms)
        self.measure("infer", start_ms)


def model(count=30, **options):
    page = Page()
    page.infer(wait_ms=500)
    for _ in range(count - 1):
        page.infer(**options)
    return page
