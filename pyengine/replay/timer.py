"""Runs a batch of trials in one submit, and reads back what each took."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pyengine.capture.model import LostReason, RawFrame
from pyengine.frames.durations import costs_ns
from pyengine.frames.validity import Validator
from pyengine.gpu.bridge import Js, now_ms, to_js
from pyengine.gpu.flags import BufferUsage
from pyengine.replay.errors import ReplayError
from pyengine.replay.trial import Trial, make_calls
from pyengine.timing.ring import DEPTH, QueryRegion, Ring

MAX_TRIALS = 255
MAX_IN_FLIGHT = DEPTH
#: Two for each trial, and two for the reference.
QUERIES = 2 * (MAX_TRIALS + 1)

_MAX_WORKGROUPS = 65_535
_MAX_BALLAST = 32
# Fifteen steps of a stock Chrome's clock, so that one reading tells a change of speed.
_REFERENCE_NS = 1_000_000
_WARM_UP_MS = 400
_WARM_UP_SUBMIT_MS = 15
# Reading a batch back and keeping its samples takes about half as long as encoding it.
_CPU_PER_ENCODE = 1.5


@dataclass(frozen=True, slots=True)
class BatchTimes:
    reference_ns: int | None
    #: Each trial's cost, or why it has none.
    trials: Sequence[int | LostReason]
    #: What the GPU spent between the trials, mostly on restoring their inputs.
    between_ns: int


class BatchTimer:
    """Each batch opens with a fixed reference dispatch, whose time shows the GPU's speed."""

    def __init__(self, device: Js, ring: Ring, *, keep_loaded: bool) -> None:
        self._device = device
        self._ring = ring
        self._keep_loaded = keep_loaded
        self._validator = Validator()
        self._batches = 0
        self._writes: dict[tuple[QueryRegion, int], Js] = {}
        self._workgroups = 1
        self._reference_ms = 0.0
        code = Path(__file__).with_name("reference.wgsl").read_text(encoding="utf-8")
        module = device.createShaderModule(to_js({"label": "GPU Lens reference", "code": code}))
        pipeline = device.createComputePipeline(
            to_js({"layout": "auto", "compute": {"module": module}})
        )
        self._sink = device.createBuffer(to_js({"size": 16, "usage": BufferUsage.STORAGE}))
        entries = [{"binding": 0, "resource": {"buffer": self._sink}}]
        group = device.createBindGroup(
            to_js({"layout": pipeline.getBindGroupLayout(0), "entries": entries})
        )
        self._reference_state = [("setPipeline", (pipeline,)), ("setBindGroup", (0, group))]
        self._reference_descriptor = to_js({"label": "GPU Lens reference"})

    @property
    def clock_step_ns(self) -> int | None:
        return self._validator.clock_step_ns

    async def warm_up(self) -> None:
        """Bring the GPU up to speed, and meanwhile size the reference, which then stays fixed."""
        until_ms = now_ms() + (_WARM_UP_MS if self._keep_loaded else 0)
        while True:
            # Below 0, the time that the trials occupy the GPU is made up with ballast.
            times = await self.submit([], -_WARM_UP_SUBMIT_MS)
            short = times.reference_ns is not None and times.reference_ns < _REFERENCE_NS / 1.5
            if short and self._workgroups < _MAX_WORKGROUPS:
                factor = min(8, _REFERENCE_NS / (times.reference_ns or 1))
                self._workgroups = min(_MAX_WORKGROUPS, math.ceil(self._workgroups * factor))
            elif now_ms() >= until_ms:
                return

    def submit(self, trials: Sequence[Trial], busy_ms: float) -> asyncio.Future[BatchTimes]:
        """`busy_ms` is how long the trials are expected to occupy the GPU."""
        ring, start_ms = self._ring, now_ms()
        readback, region = ring.free_readback(), ring.next_region()
        if readback is None:
            raise RuntimeError(f"At most {MAX_IN_FLIGHT} batches may be in flight.")
        calls = [*self._reference_state, ("dispatchWorkgroups", (self._workgroups,))]
        reference = Trial("beginComputePass", self._reference_descriptor, calls)
        encoder = self._device.createCommandEncoder()
        for slot, trial in enumerate([reference, *trials]):
            self._encode_timed(encoder, trial, region, 2 * slot)
        if self._keep_loaded and self._reference_ms:
            # A GPU that waits for Python to encode would lower its speed.
            idle_ms = (now_ms() - start_ms) * _CPU_PER_ENCODE - busy_ms
            ballast = replace(reference, descriptor=to_js({"label": "GPU Lens ballast"}))
            for _ in range(min(_MAX_BALLAST, round(idle_ms / self._reference_ms))):
                ballast.encode(encoder)
        done: asyncio.Future[BatchTimes] = asyncio.get_event_loop().create_future()
        self._batches += 1
        frame = RawFrame(self._batches, (), (), start_ms)
        queries = 2 * (len(trials) + 1)
        ring.resolve(encoder, region, queries)
        ring.copy(encoder, region, queries, readback, lambda read: self._settle(done, frame, read))
        self._device.queue.submit(to_js([encoder.finish()]))
        ring.map(readback)
        return done

    def dispose(self) -> None:
        self._ring.dispose(LostReason.ABANDONED)
        self._sink.destroy()

    def _encode_timed(self, encoder: Js, trial: Trial, region: QueryRegion, query: int) -> None:
        make_calls(encoder, trial.restoring)
        if trial.begin:
            if (region, query) not in self._writes:
                self._writes[region, query] = to_js(region.pass_writes(query))
            trial.descriptor.timestampWrites = self._writes[region, query]
            trial.encode(encoder)
            return
        marker, first = self._ring.marker, region.first_query + query
        marker.write(encoder, marker.descriptor(region.query_set, first))
        trial.encode(encoder)
        marker.write(encoder, marker.descriptor(region.query_set, first + 1))

    def _settle(
        self, done: asyncio.Future[BatchTimes], frame: RawFrame, read: Sequence[int] | LostReason
    ) -> None:
        if done.done():
            return
        if isinstance(read, LostReason):
            done.set_exception(ReplayError(f"It stopped because {read.explanation}. Try again."))
            return
        frame.stamps, frame.cpu_read_ms = read, self._ring.read_at_ms
        checked = self._validator.check(frame)
        spans = checked.spans
        costs = costs_ns(spans)
        if costs[0]:
            self._reference_ms = costs[0] / 1e6
        timed = list(filter(None, spans))
        between_ns = timed[-1][1] - timed[0][0] - sum(filter(None, costs)) if timed else 0
        outcomes = [checked.lost[i] if cost is None else cost for i, cost in enumerate(costs)]
        done.set_result(BatchTimes(costs[0], outcomes[1:], max(0, between_ns)))
