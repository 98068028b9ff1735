"""The experiments that say what limits a kernel, and the device's bandwidth."""

from collections.abc import Callable

from pyengine.measurements.tune.dispatch import Dispatch, Times
from pyengine.measurements.tune.saved import Limits
from pyengine.replay.rewrites.limits import Limit, limit_of, stripped
from pyengine.replay.rewrites.trivial import emptied
from pyengine.replay.sampler import Means
from pyengine.replay.session import ReplaySession, is_narrow
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Variant, VariantError
from pyengine.shader.compute.workgroup import Size

_MARGIN = 0.02
#: By whether the adapter is software. A GPU's is the most that can be bound, to outgrow its caches.
_COPIED_BYTES = {False: 2**27, True: 2**22}
# As in bandwidth.wgsl.
_WORKGROUP_BYTES = 8192
_COPIES_ON_A_COARSE_CLOCK = 8


async def find_limit(
    dispatch: Dispatch, variant: Variant, size: Size, weight: float, remark: Callable[[str], None]
) -> Limits:
    """Times a version of the kernel whole, without memory, and empty. Raises `VariantError`."""
    pipelines = dispatch.session.frame.pipelines
    whole = await dispatch.trial(variant, size)
    empty = await dispatch.trial(await emptied(pipelines, variant.original), size)
    lean, complete = None, False
    try:
        without, complete = await stripped(pipelines, variant.original)
        lean = await dispatch.trial(without, size)
    except VariantError as error:
        remark(f"Its memory traffic could not be taken away: {error.reason}")
    trials = [whole, *filter(None, [lean]), empty]

    def precise(times: Times) -> bool:
        total = times.whole(whole)
        return not total or all(is_narrow(times.whole(t), _MARGIN * total.mean_ms) for t in trials)

    times = await dispatch.measure("what limits it", weight, trials, precise)
    launch, memory = times.whole(empty), times.beyond(whole, lean) if lean else None
    limit = limit_of(launch, times.beyond(whole, empty), memory, complete=complete)
    if lean and not complete and limit is Limit.UNKNOWN:
        remark(
            "Loads that decide a loop, a branch or an address stayed in the test without memory."
        )
    return Limits(limit, times.whole(whole), times.whole(lean) if lean else None, launch)


async def bandwidth_gb_s(session: ReplaySession, weight: float) -> float | None:
    """Returns the bytes that a copy kernel reads and writes in a nanosecond."""
    frame = session.frame
    size = _COPIED_BYTES[frame.recorded.adapter.software]
    buffers = [frame.programs.storage(size) for _ in range(2)]
    bound = [{"buffer": each} for each in buffers]
    copy = frame.programs.dispatch("bandwidth.wgsl", bound, size // _WORKGROUP_BYTES)
    repeats = _COPIES_ON_A_COARSE_CLOCK if session.clock_is_coarse else 1
    trial = Trial(copy.on, copy.source, copy.descriptor, repeats=repeats)

    def precise(means: Means) -> bool:
        return not (time := means.of(trial)) or is_narrow(time, _MARGIN * time.mean_ms)

    time = (await session.measure("the device's bandwidth", weight, [trial], precise)).of(trial)
    for each in buffers:
        frame.executor.destroy(each)
    return 2 * size / time.mean_ms / 1e6 if time and time.above_noise else None
