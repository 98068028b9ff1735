"""The result of `cpu`, as the API returns it and `--json` prints it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pyengine.analysis.lanes.amounts import Amount
from pyengine.analysis.lanes.calls import CallCost
from pyengine.analysis.lanes.functions import FunctionCost
from pyengine.analysis.recorder import Recorder
from pyengine.capture.codec import made_from
from pyengine.capture.location import CodeLocation
from pyengine.measurements.cpu.saved import CpuResult
from pyengine.measurements.public import Interval, Public
from pyengine.present.lanes import function_name


@dataclass(frozen=True, kw_only=True)
class Function:
    """A function's time in one frame or run."""

    name: str
    file: str
    #: Where it begins. The column is given only in minified code with no source map.
    line: int
    column: int | None
    #: False in a library.
    own: bool
    #: Such as "page" or "worker".
    thread: str
    #: In its own lines and the built-in functions that it calls, without WebGPU's methods.
    self_ms: float
    self_ci95_ms: Interval | None
    #: For the user's own: with the libraries' functions that it calls.
    charged_ms: float
    charged_ci95_ms: Interval | None
    #: With all that it calls.
    total_ms: float
    total_ci95_ms: Interval | None


@dataclass(frozen=True, kw_only=True)
class Call:
    """The calls of one WebGPU method from one line of the user's code, in one frame or run."""

    name: str
    #: Means, which are whole numbers if every frame makes the same calls.
    count: float | None
    bytes: float | None
    #: In the page's thread. The browser's lane is not divided among calls.
    ms: float | None
    ci95_ms: Interval | None
    source: CodeLocation | None


@dataclass(frozen=True, kw_only=True)
class Thread:
    """One of the page's threads that ran JavaScript."""

    kind: str
    #: Whether it submits the frames. The result's `script_ms` is that one's.
    submits: bool
    script_ms: float
    script_ci95_ms: Interval | None


@dataclass(frozen=True, kw_only=True)
class Cpu(Public):
    """The lanes of one frame or run, and what fills the script lane. None is unknown."""

    #: "cpu", "browser", "gpu", "wait", "display" or "unknown".
    bound: str
    #: "frame" or "run", and how many of those the figures rest on.
    unit: str
    samples: int
    period_ms: float | None
    period_ci95_ms: Interval | None
    script_ms: float | None
    script_ci95_ms: Interval | None
    browser_ms: float | None
    browser_ci95_ms: Interval | None
    gpu_ms: float | None
    gpu_ci95_ms: Interval | None
    wait_ms: float | None
    wait_ci95_ms: Interval | None
    #: Two parts of `script_ms`.
    gc_ms: float | None
    gc_ci95_ms: Interval | None
    calls_ms: float | None
    calls_ci95_ms: Interval | None
    #: In the same thread, and in no lane: style, layout and paint, and GPU Lens's own code.
    layout_ms: float | None
    layout_ci95_ms: Interval | None
    probe_ms: float | None
    probe_ci95_ms: Interval | None
    threads: list[Thread]
    #: The most self time first.
    functions: list[Function]
    calls: list[Call]
    #: What is unknown, and why.
    untold: list[str]

    _COLUMNS = ("name", "file", "line", "own", "thread", "self_ms", "charged_ms", "total_ms")

    @property
    def notes(self) -> list[str]:
        """What to know before trusting the figures."""
        return self.untold

    @classmethod
    def _figures(cls, recorder: Recorder, result: CpuResult, _: Any) -> Mapping[str, Any]:
        account, main = result.account, result.account.submitting
        lanes = ("period", "script", "browser", "gpu", "wait")
        parts = ("gc", "calls", "layout", "probe")
        return {
            "bound": account.bound.name.lower(),
            "unit": account.unit,
            "samples": account.count,
            **_times(**{name: getattr(account, name) for name in lanes}),
            **_times(**{name: getattr(main, name, None) for name in parts}),
            "threads": [
                Thread(kind=each.kind, submits=each.submits, **_times(script=each.script))
                for each in account.threads
            ],
            "functions": list(map(public_function, account.functions)),
            "calls": list(map(_call, result.calls)),
        }

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return map(vars, self.functions)


def _times(**amounts: Amount | None) -> dict[str, Any]:
    return {
        f"{name}_{key}": amount and getattr(amount, field)
        for name, amount in amounts.items()
        for key, field in (("ms", "mean_ms"), ("ci95_ms", "ci95_ms"))
    }


def public_function(cost: FunctionCost) -> Function:
    """Returns the public form of a function's times."""
    times = _times(self=cost.self_time, charged=cost.charged, total=cost.total)
    return made_from(Function, cost, cost.location, name=function_name(cost.location), **times)


def _call(cost: CallCost) -> Call:
    count, size = (
        int(n) if n is not None and n % 1 == 0 else n for n in (cost.count, cost.size_bytes)
    )
    ms, interval = (cost.time.mean_ms, cost.time.ci95_ms) if cost.time else (None, None)
    return made_from(Call, cost, count=count, bytes=size, ms=ms, ci95_ms=interval)
