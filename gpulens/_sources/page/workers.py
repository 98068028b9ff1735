"""Puts the probe into a worker, between the arrival of its script and that script's first line.

A worker waits for DevTools before it has its script, and has no WebGPU interfaces until then. So it
is let go with a breakpoint on whichever script comes first, and gets the probe at that stop.
"""

from collections.abc import Callable

from gpulens._browser.devtools import Params, TargetChannel
from gpulens._browser.starts import START

#: The reason that the debugger gives for that stop.
FIRST_LINE = "instrumentation"
_HAS_INTERFACES = "!navigator.gpu || typeof GPUAdapter === 'function'"

# Each step waits for the answer to the last: in a worker, other calls overtake an evaluation.


def stop_at_first_line(worker: TargetChannel, code: Callable[[], str]) -> None:
    """Starts a worker with a breakpoint on its first line. A running one gets the probe at once."""

    def armed(_result: Params) -> None:
        _try_probe(worker, code, otherwise=START)

    worker.send("Debugger.enable")
    worker.send(
        "Debugger.setInstrumentationBreakpoint", armed, instrumentation="beforeScriptExecution"
    )


def probe_at_stop(worker: TargetChannel, code: Callable[[], str]) -> None:
    """Injects the probe into a stopped worker, or resumes it if it has no WebGPU interfaces yet.

    The stop may be in another DevTools client's script, ahead of the worker's own.
    """
    _try_probe(worker, code, otherwise="Debugger.resume")


def _try_probe(worker: TargetChannel, code: Callable[[], str], *, otherwise: str) -> None:
    def checked(result: Params) -> None:
        if result.get("result", {}).get("value"):
            worker.send("Runtime.evaluate", probed, expression=code(), disableBreaks=True)
        else:
            worker.send(otherwise)

    def probed(_result: Params) -> None:
        # This also ends the stop. With a debugger on, WebAssembly would run unoptimised.
        worker.send("Debugger.disable")
        worker.send(START)

    worker.send("Runtime.evaluate", checked, expression=_HAS_INTERFACES, disableBreaks=True)
