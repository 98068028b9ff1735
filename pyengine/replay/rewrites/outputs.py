"""Checks whether changed passes write what the frame's own do."""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Container, Iterable, Mapping
from typing import NamedTuple

from pyengine.replay.frame import Ref
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.proof.verify import DifferenceCount, count_differences
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.trial import Trial
from pyengine.replay.variant import parsed
from pyengine.shader.bindings import storage_buffers
from pyengine.shader.memory_layout import RAW_WORDS, Layout, layout_of
from pyengine.shader.tokens import WgslError


class Comparison(NamedTuple):
    """How the changed passes' outputs differ from the frame's own, by handle."""

    counts: dict[int, DifferenceCount]
    #: Copies of what the frame's own passes wrote.
    twins: dict[int, Ref]
    #: Of the buffers that differ, as `count_differences` takes them.
    layouts: dict[int, dict[int, Layout]]

    def is_within(self, tolerance: float) -> bool:
        """Returns whether all bytes are the same, or all numbers within `tolerance`."""
        return all(
            not each.differing or (0 < tolerance >= each.largest and not each.not_finite)
            for each in self.counts.values()
        )


async def same_output(
    frame: FrozenFrame, edited: Mapping[int, Trial], tolerance: float = 0
) -> bool:
    """Returns whether the passes, by index, write the same bytes, or numbers within `tolerance`."""
    async with compared(frame, edited) as found:
        return found.is_within(tolerance)


@contextlib.asynccontextmanager
async def compared(frame: FrozenFrame, edited: Mapping[int, Trial]) -> AsyncIterator[Comparison]:
    """Replays the frame to the last edited pass both ways. In the block it has the edits' state."""
    executor, resources = frame.executor, frame.recorded.resources
    stored = [handle for index in edited for handle in frame.steps[index].storage]
    written = {handle: resources[handle] for handle in (*targets_drawn(frame, edited), *stored)}
    command_lists = frame.command_lists[: frame.place(max(edited)) + 1]
    swaps = {frame.place(index): trial for index, trial in edited.items()}
    with contextlib.closing(Snapshot(executor, written)) as before:
        executor.seek([*command_lists, before.saving])
        executor.seek([swaps.get(place, commands) for place, commands in enumerate(command_lists)])
        yield await against(frame, before.twins, edited)


async def against(frame: FrozenFrame, twins: dict[int, Ref], indices: Iterable[int]) -> Comparison:
    """Returns how resources now differ from their twins, as these passes' shaders read them."""
    counts = await count_differences(frame, twins)
    buffers = {
        handle: twin
        for handle, twin in twins.items()
        if counts[handle].differing and not frame.recorded.resources[handle].format
    }
    layouts = await _layouts(frame, indices, buffers) if buffers else {}
    return Comparison(counts | await count_differences(frame, buffers, layouts), twins, layouts)


def targets_drawn(frame: FrozenFrame, indices: Iterable[int]) -> dict[int, int]:
    """Returns, by texture, the last of these passes that draws or resolves to it."""
    return {
        frame.recorded.views[attachment[member].handle].texture: index
        for index in indices
        for attachment in frame.targets(index) or ()
        for member in ("resolveTarget", "view")
        if member in attachment
    }


async def _layouts(
    frame: FrozenFrame, indices: Iterable[int], buffers: Container[int]
) -> dict[int, dict[int, Layout]]:
    """Returns, by buffer and offset, the types that these passes' shaders declare for it."""
    found: defaultdict[int, dict[int, Layout]] = defaultdict(dict)
    for index in indices:
        bound = await frame.pipelines.bound_buffers(frame.command_lists[frame.place(index)])
        for part in (each for each in bound if each.handle in buffers):
            original, parts = await frame.pipelines.read(part.pipeline), found[part.handle]
            for stage, shader in original.shaders.items():
                try:
                    used = storage_buffers(parsed(shader.code), stage, original.entry_point(stage))
                except WgslError:
                    continue
                variable = used.get(part.place)
                if variable and (variable.access == "read_write" or part.offset not in parts):
                    layout = layout_of(variable)
                    parts[part.offset] = RAW_WORDS if part.dynamic and layout.is_mixed else layout
    return found
