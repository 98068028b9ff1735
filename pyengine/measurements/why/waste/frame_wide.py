"""Chooses the experiments that reach over many passes, and times them."""

import contextlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from pyengine.capture.estimate import Estimate
from pyengine.measurements.why import outliers
from pyengine.measurements.why.saved import Kind
from pyengine.measurements.why.waste import canvas, kernels, passes, unchanged
from pyengine.measurements.why.waste.spread import Change, Playthroughs
from pyengine.replay.frame import COMPUTE
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.sampler import Means
from pyengine.replay.session import ReplaySession
from pyengine.replay.trial import Trial

# Of the job's time. A frame with no such experiment takes none of it.
_TIME_SHARE = 0.3

#: Takes an experiment's kind and its subject, and notes a `VariantError` of the block.
Trying = Callable[[Kind, str], AbstractContextManager[None]]


class Times(NamedTuple):
    """What the changes save, and by index what each pass took beside them."""

    savings: list[tuple[Change, Estimate | None]]
    pass_ms: dict[int, float]


class FrameWide:
    """The frame's families of passes, its canvas and its kernels."""

    def __init__(self, frame: FrozenFrame, pass_ms: Sequence[float], least_ms: float) -> None:
        """The times are rough ones, and `least_ms` is the least that is worth an experiment."""
        self._frame, self._frame_ms, self._least_ms = frame, sum(pass_ms), least_ms
        tiny_ms = outliers.least_ms(0, software=frame.recorded.adapter.software)
        matters = self._frame_ms >= least_ms
        self._families = passes.families(frame, pass_ms, tiny_ms) if matters else []
        #: By compute pass, a rough time for each dispatch. A survey may improve on the even split.
        self.dispatch_ms: dict[int, Sequence[float]] = {
            index: [pass_ms[index] / count] * count
            for index, step in enumerate(frame.steps)
            if step.on == COMPUTE and (count := len(frame.facts(index)))
        }

    async def changes(self, cleanup: contextlib.ExitStack, trying: Trying) -> list[Change]:
        """Returns the changes that are worth timing. Most frames have none."""
        frame, found = self._frame, []
        for family in self._families:
            found += await passes.smaller(frame, family, cleanup)
            found += [*passes.merged(frame, family), *unchanged.of_family(frame, family)]
        if self._frame_ms >= self._least_ms and (shown := await canvas.oversized(frame)):
            found += canvas.as_shown(frame, shown, cleanup)
        calls = kernels.calls_of(frame, self.dispatch_ms)
        for own in kernels.costly(calls, self._least_ms, "pipeline"):
            with trying(Kind.WORKGROUP, own[0].name):
                found += await kernels.workgroup(frame, own)
        for own in kernels.spread_thin(calls, self._frame_ms):
            with trying(Kind.PASSES, own[0].name):
                found += await kernels.added_up(frame, own)
        return found


async def time_changes(
    session: ReplaySession,
    changes: Sequence[Change],
    is_precise: Callable[[Estimate], bool],
    trying: Trying,
) -> Times:
    """Replays the frame with and without each change, in turns."""
    played = Playthroughs(session.frame)
    planned: list[tuple[Change, Counter[Trial]]] = []
    for change in changes:
        with trying(change.kind, change.draw or session.frame.passes[change.pass_index].name):
            planned.append((change, await played.add(change)))
    if not planned:
        return Times([], {})

    def precise(means: Means) -> bool:
        return all(map(is_precise, filter(None, (means.sum(own) for _, own in planned))))

    means = await session.measure(
        "the whole frame", session.extend(_TIME_SHARE), played.trials, precise
    )
    return Times([(c, means.sum(own)) for c, own in planned], _mean_ms(means, played.unchanged))


def _mean_ms(means: Means, trials: Mapping[int, Trial]) -> dict[int, float]:
    return {i: time.mean_ms for i, t in trials.items() if i >= 0 and (time := means.of(t))}
