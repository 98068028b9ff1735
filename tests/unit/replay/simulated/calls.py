"""What calls cost on the simulated executor: on the page's thread, and in the browser.

The two work side by side, so frames in a row take the slower one's time each, and the other's once.
"""

from dataclasses import replace

from pyengine.protocol import LOGGED, FrameTimes
from pyengine.replay.call_log import SUBMIT, CallLog, LoggedCall
from tests.unit.replay.simulated.executor import SimulatedExecutor

#: By method, nanoseconds on the page's thread and in the browser.
CALL_NS = {
    "writeBuffer": (300, 2000),
    "writeTexture": (1000, 5000),
    "createBuffer": (4000, 20_000),
    "createBindGroup": (5000, 2000),
    "setBindGroup": (150, 600),
    "setPipeline": (100, 600),
    "draw": (100, 400),
}
BYTE_NS = (0.3, 0.1)
#: Of its calls' cost in the browser, what a bundle still takes each time that it is executed.
BUNDLE_SHARE = 0.6
_JITTER = 0.03


def with_calls(frame, calls, earlier=None, **more):
    """Gives a `Frame` a log of these calls and a submit. By default, the last frame is alike."""
    steps = frame.recorded.steps
    more.setdefault("bundled", [[] for _ in steps])
    submit = LoggedCall(SUBMIT, 0, 0, len(steps))
    log = CallLog([*calls, submit], calls if earlier is None else earlier, **more)
    frame.recorded = replace(frame.recorded, calls=log)
    return frame


class CallCostExecutor(SimulatedExecutor):
    #: The simulated time that has gone into `TimeFrames`.
    timing_ns = 0

    def _on_filler(self, handle, size):
        self._objects[handle] = size

    def _on_bundle(self, handle, descriptor, calls):
        self._objects[handle] = BUNDLE_SHARE * sum(self._costs(*call)[1] for call in calls)

    def _on_frame(self, handle, parts):
        costs = [(0, 0)]
        for kind, numbers in parts:
            if kind == LOGGED:
                logged = self._frame.recorded.calls.calls[slice(*numbers)]
                costs += [_costs_of(call.method, call.size) for call in logged]
            else:
                costs += [self._costs(*call) for each in numbers for call in self._objects[each][2]]
        self._objects[handle] = [sum(side) for side in zip(*costs, strict=True)]

    def _on_time(self, handle, frames):
        script, browser = (ns * self._random.gauss(1, _JITTER) for ns in self._objects[handle])
        total = frames * max(script, browser) + min(script, browser) * bool(frames)
        self._gpu_ns += round(total)
        self.timing_ns += total
        self._answers.append(FrameTimes([script / 1e6] * frames, total / 1e6))

    def _costs(self, method, arguments):
        if method == "executeBundles":
            return 0, sum(self._objects[bundle.handle] for bundle in arguments[0])
        if method == "writeTexture":
            return _costs_of(method, arguments[2]["bytesPerRow"] * arguments[3][1])
        return _costs_of(method, arguments[4] if method == "writeBuffer" else 0)


def _costs_of(method, size):
    return [
        call + byte * size for call, byte in zip(CALL_NS.get(method, (0, 0)), BYTE_NS, strict=True)
    ]
