"""Tells what limits a kernel, from its time whole, without its memory traffic, and empty."""

from enum import StrEnum

from pyengine.capture.estimate import Estimate
from pyengine.replay.variant import Original, Pipelines, Variant, entry_of, readable
from pyengine.shader.compute.traffic import without_traffic

# Of the kernel's time. A GPU launches while it works, so a large share alone is not the limit.
_LAUNCH_SHARE = 0.85
# Of what the kernel takes beyond an empty one: the least and the most that memory saves.
_MEMORY_FROM, _ARITHMETIC_UP_TO = 0.4, 0.25


class Limit(StrEnum):
    """What would have to be less, for a kernel to be faster."""

    MEMORY = "memory"
    ARITHMETIC = "arithmetic"
    LAUNCH = "launch"
    UNKNOWN = "unknown"


async def stripped(pipelines: Pipelines, original: Original) -> tuple[Variant, bool]:
    """Builds `without_traffic`, and says whether that is complete. Raises `VariantError`."""
    with readable():
        code, complete = without_traffic(*entry_of(original, "compute"))
    return await pipelines.vary(original, {"compute": code}), complete


def limit_of(
    launch: Estimate | None, work: Estimate | None, memory: Estimate | None, *, complete: bool
) -> Limit:
    """Returns the limit, or `UNKNOWN` where the intervals leave it open.

    `launch` is an empty kernel's time, and `work` is what the real one adds to it. `memory` is the
    part of that which `stripped` saves.
    """
    if not (launch and work):
        return Limit.UNKNOWN
    if launch.mean_ms >= _LAUNCH_SHARE * (launch.mean_ms + max(0, work.ci95_ms[1])) > 0:
        return Limit.LAUNCH
    if not (memory and work.above_noise):
        return Limit.UNKNOWN
    low, high = (ms / work.mean_ms for ms in memory.ci95_ms)
    share = memory.mean_ms / work.mean_ms
    if share >= _MEMORY_FROM and low > 0:
        return Limit.MEMORY
    # Far below 0, the stand-ins cost more than the loads did, and tell nothing.
    is_small = -_MEMORY_FROM <= share <= _ARITHMETIC_UP_TO and high < 2 * _MEMORY_FROM
    return Limit.ARITHMETIC if complete and is_small else Limit.UNKNOWN
