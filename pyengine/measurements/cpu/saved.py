"""The result of `cpu`, as a capture keeps it."""

from dataclasses import dataclass

from pyengine.analysis.lanes.account import Account
from pyengine.analysis.lanes.calls import CallCost
from pyengine.present.problems.problem import Problem

CPU = "cpu"


@dataclass(frozen=True, slots=True)
class CpuResult:
    """The account of one frame or run, and its WebGPU calls."""

    #: The id of the stream that it is of.
    stream: str
    account: Account
    #: Costliest first.
    calls: list[CallCost]
    #: What is unknown, and why.
    untold: tuple[str, ...] = ()
    #: Those of its functions, for the dashboard's `why`, which has no samples of its own.
    problems: tuple[Problem, ...] = ()
