"""An engine on a fake worker, and scenes for it to draw."""

from pyengine import ComputePass, Control, Dispatch, Region, Scene, protocol
from pyengine.engine.service_engine import ServiceEngine
from tests.unit.fakes import settle


class Passes(Scene):
    """Some compute passes."""

    def controls(self):
        return [Control("passes", 2, 0, 1000), Control("fail", 0, 0, 1)]

    def build(self):
        self.device.createBuffer(size=4, usage=0)
        if self.values["fail"]:
            raise RuntimeError("planted")
        passes = [
            ComputePass(f"p{n}", [Dispatch("pipeline")]) for n in range(self.values["passes"])
        ]
        return [Region("all", passes)]


class Crowd(Passes):
    def controls(self):
        return [Control("passes", 2, 0, 10_000), Control("fail", 0, 0, 1)]


class Rig:
    """An engine on a fake worker, with everything that it reports."""

    def __init__(self, worker):
        self.worker = worker
        self.reports = []
        self.fetched = []
        self.download = None

    async def start(self, scene=Passes, parameters=None, **device_options):
        self.worker.device_options = device_options
        self.engine = await ServiceEngine.create(
            self.worker.canvas, report=self.reports.append, fetch=self._fetch
        )
        self.engine.load_scene(scene, parameters)
        return self.engine

    async def _fetch(self, name):
        self.fetched.append(name)
        if self.download:
            await self.download

    async def enable(self):
        self.engine.set_gpu_timing_enabled(True)
        await settle()

    @property
    def device(self):
        return self.worker.devices[-1]

    @property
    def hooks(self):
        timing = self.engine._timing
        return [timing.begin, timing.end, timing.resolve]

    def of(self, kind):
        if self.engine._outbox:
            self.engine._outbox.flush()
        return [report for report in self.reports if isinstance(report, kind)]

    @property
    def status(self):
        return self.of(protocol.SourceStatus)[-1]

    @property
    def frames(self):
        return [frame for batch in self.of(protocol.Frames) for frame in batch.frames]
