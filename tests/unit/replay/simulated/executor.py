"""An executor with no GPU. Its timestamps come from the cost model, with seeded noise.

It has no pixels: what a job reads back is zeros, except for timestamps, checksums and the counts of
layers in each row. So every replay is verified here, and only the browser's tests can judge that.
"""

import random
from array import array

import numpy as np

from pyengine.protocol import Reply, Uses, members_of
from pyengine.replay.executor import Executor
from pyengine.replay.frame import RENDER
from tests.unit.replay.simulated.costs import work_of

#: The standard deviation of a pass's time, as a share of it.
_JITTER = 0.01
# Now and then something else takes the GPU.
_INTERRUPTION_NS, _INTERRUPTED_EVERY_NS = 1_000_000, 500_000_000
_ROUND_TRIP_NS = 1_000_000
_FRAME_NS, _FRAMES_PER_LOOK = 16_666_667, 3


class SimulatedExecutor(Executor):
    freezes_again = True

    def __init__(self, frame, step_ns, seed):
        """Timestamps are floored to multiples of `step_ns`."""
        super().__init__()
        #: The planner's clock. It moves only while the planner waits for the executor.
        self.now_ns = 10**9
        self.frozen = False
        self._frame, self._step_ns, self._random = frame, step_ns, random.Random(seed)
        self._objects = dict(frame.objects)
        self._gpu_ns = self._frames_watched = 0
        self._stamps = array("Q", bytes(8 * 4096))
        self._last_drawn = self._last_copy = None
        # Of the latest pass, the time in which the next one's vertex work can run.
        self._filling_ns = 0
        self.freezes = 0
        # Of the exchange that is under way.
        self._readback, self._answers = b"", []

    async def freeze(self):
        self.frozen = True
        self.freezes += 1
        return self._frame.recorded

    async def thaw(self):
        self.frozen = False

    async def uses(self, resources):
        if not self.frozen:
            self._frames_watched += _FRAMES_PER_LOOK
            self.now_ns += _FRAMES_PER_LOOK * _FRAME_NS
        frames, known = self._frames_watched, self._frame.recorded.resources
        first_read = {h: self._frame.first_read.get(known[h].label, 0) for h in resources}
        return {handle: Uses(frames >= first, frames) for handle, first in first_read.items()}

    def exchange(self, requests, buffer, size):
        self._gpu_ns, self._readback, self._answers = max(self._gpu_ns, self.now_ns), b"", []
        for request in requests:
            getattr(self, f"_on_{request.operation}")(*members_of(request).values())
        reply = Reply(self._readback[:size].ljust(size, b"\0"), 0, self._answers)
        return self._deliver(reply, self._gpu_ns + _ROUND_TRIP_NS)

    async def _deliver(self, reply, at_ns):
        self.now_ns = max(self.now_ns, at_ns)
        return reply

    def _on_create(self, handle, owner, method, arguments):
        is_view = method == "createView"
        self._objects[handle] = self._objects[owner.handle] if is_view else arguments[0]

    def _on_destroy(self, handle):
        del self._objects[handle]

    def _on_calls(self, handle, calls):
        self._objects[handle] = calls

    def _on_define(self, handle, on, descriptor, source, parts):
        calls = []
        for part in parts:
            calls += self._objects[source][slice(*part)] if isinstance(part[0], int) else [part]
        tile_based = self._frame.recorded.adapter.tile_based
        work = work_of(on, descriptor, calls, self._objects, tile_based=tile_based)
        self._objects[handle] = on, descriptor or {}, calls, work

    def _on_describe(self, handle):
        self._answers.append(self._objects[handle])

    def _on_compile(self, handle, code):
        self._objects[handle] = {"code": code}
        self._answers.append(None)

    def _on_build(self, handle, method, descriptor):
        self._objects[handle] = descriptor
        self._answers.append(None)

    def _on_seek(self, command_lists):
        self._on_run([(commands, None, None) for commands in command_lists], None)

    def _on_run(self, items, query_set):
        for commands, begin, end in items:
            on, descriptor, calls, work = self._objects[commands]
            self._gpu_ns -= round(min(work.early_ns, self._filling_ns))
            self._filling_ns = (work.ns - work.early_ns) * (on == RENDER)
            self._stamp(begin)
            self._gpu_ns += round(work.ns * self._random.gauss(1, _JITTER))
            if self._random.random() < work.ns / _INTERRUPTED_EVERY_NS:
                self._gpu_ns += _INTERRUPTION_NS
            self._stamp(end)
            if on == RENDER:
                self._last_drawn = descriptor, work.filled
            elif descriptor.get("label") == "GPU Lens rows":
                self._readback = self._layers_by_row()
            elif calls and calls[0][0] == "resolveQuerySet":
                self._readback = self._stamps.tobytes()
            elif calls and calls[0][0].startswith("copy"):
                self._last_copy = calls[0][1][0]
            elif descriptor.get("label", "").endswith("checksum"):
                self._add_checksum(self._objects[calls[1][1][1].handle]["entries"][-1]["resource"])

    def _add_checksum(self, place):
        """It is of what was copied last, and differs in each frozen frame unless that is steady."""
        copy = self._last_copy["texture"] if isinstance(self._last_copy, dict) else self._last_copy
        label = self._frame.recorded.resources[copy.handle].label
        value = 0 if label in self._frame.steady else self.freezes
        self._readback = self._readback.ljust(place["offset"], b"\0") + value.to_bytes(4, "little")

    def _stamp(self, query):
        if query is not None:
            self._stamps[query] = self._gpu_ns - self._gpu_ns % self._step_ns

    def _layers_by_row(self):
        """Returns the `rows` that why/rows.wgsl makes of the latest render pass."""
        descriptor, filled = self._last_drawn
        width, height, _ = self._objects[descriptor["colorAttachments"][0]["view"].handle]["size"]
        layers = np.zeros((height, width), np.uint16)
        for x, y, columns, rows in filled:
            layers[y : y + rows, x : x + columns] += 1
        return np.stack([(layers > 0).sum(1), layers.sum(1)], 1).astype("<u4").tobytes()
