"""A compute pipeline with another workgroup size, and its dispatches rescaled to match.

kernel = await Kernel.read(frame, handle)
variant = await kernel.regrouped((64, 1, 1))
trial = await kernel.swapped(whole, variant, (64, 1, 1))
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from pyengine.replay.frame import COMPUTE
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Original, Variant, VariantError, entry_of, readable
from pyengine.shader.compute import workgroup
from pyengine.shader.compute.workgroup import Size

#: Along each side of a dispatch, on every device.
_MOST_WORKGROUPS = 65_535


@dataclass(frozen=True, eq=False)
class Kernel:
    """One compute pipeline of a frozen frame, with every dispatch that the frame makes of it."""

    frame: FrozenFrame
    original: Original
    size: Size
    #: By pass index and then dispatch, the threads along each side. None for an indirect one.
    extents: Mapping[int, Mapping[int, Size | None]]

    @classmethod
    async def read(cls, frame: FrozenFrame, handle: int) -> Self:
        """Returns the kernel of a pipeline's handle. Raises `VariantError`."""
        original = await frame.pipelines.read(handle)
        size = size_of(original, {})
        extents: dict[int, dict[int, Size | None]] = {}
        for index in range(len(frame.steps)):
            whole = frame.command_lists[frame.place(index)]
            outline = whole.outline if whole.on == COMPUTE else None
            for at, each in enumerate(outline.dispatches if outline else ()):
                if each.pipeline == handle:
                    counts = each.workgroups
                    extent = counts and _size(map(math.prod, zip(counts, size, strict=True)))
                    extents.setdefault(index, {})[at] = extent
        return cls(frame, original, size, extents)

    @property
    def cooperates(self) -> bool:
        """Whether a workgroup's threads share memory, values or barriers."""
        return workgroup.cooperates(entry_of(self.original, "compute")[1])

    @property
    def grids(self) -> set[Size]:
        """The different extents of its dispatches. Raises `VariantError` for an indirect one."""
        found = {extent for own in self.extents.values() for extent in own.values()}
        if None in found:
            raise VariantError("Its dispatch is indirect, so only the GPU knows its size.")
        return set(filter(None, found))

    async def resized(self, size: Size, constants: Mapping[str, float] | None = None) -> Variant:
        """Builds `workgroup.resized`, with further constants. Raises `VariantError`.

        The variant's `original` is the pipeline as if the source had made it so.
        """
        original, shader = self.original, self.original.shaders["compute"]
        code, needed = shader.code, dict[str, float]()
        if size != self.size_with(constants or {}):
            code, needed = workgroup.resized(*entry_of(original, "compute"), size)
        stage = original.descriptor["compute"]
        every = {**(stage.get("constants") or {}), **needed, **(constants or {})}
        descriptor = {**original.descriptor, "compute": {**stage, "constants": every}}
        edited = Original(original.handle, descriptor, {"compute": shader._replace(code=code)})
        return await self.frame.pipelines.vary(edited, {"compute": code})

    def size_with(self, constants: Mapping[str, float]) -> Size:
        """Returns the size that the code has with further constants. Raises `VariantError`."""
        return size_of(self.original, constants)

    async def regrouped(self, size: Size) -> Variant:
        """Builds `workgroup.regrouped`, unless the kernel cooperates. Raises `VariantError`."""
        if self.cooperates:
            raise VariantError("Its threads work together, so their number is part of its logic.")
        only, *others = self.grids
        module, entry = entry_of(self.original, "compute")
        with readable():
            code = workgroup.regrouped(module, entry, self.size, size, None if others else only)
        return await self.frame.pipelines.vary(self.original, {"compute": code})

    async def swapped(self, trial: Trial, variant: Variant, size: Size) -> Trial:
        """Returns the trial with a variant of this size, whose dispatches cover the same threads.

        Cut the trial first. Raises `VariantError`.
        """
        assert trial.outline
        if size == self.size:
            return await self.frame.pipelines.swapped(trial, [variant])
        counts = {grid: rescaled(grid, size) for grid in self.grids}
        calls = list(trial.source)
        for place, each in zip(trial.outline.draws, trial.outline.dispatches, strict=True):
            if each.pipeline == self.original.handle and each.workgroups:
                extent = _size(map(math.prod, zip(each.workgroups, self.size, strict=True)))
                calls[place] = ("dispatchWorkgroups", counts[extent])
        return await self.frame.pipelines.swapped(replace(trial, source=calls), [variant])

    async def passes_with(self, variant: Variant, size: Size) -> dict[int, Trial]:
        """Returns `swapped` of each whole pass that uses the kernel, by index."""
        lists, place = self.frame.command_lists, self.frame.place
        return {i: await self.swapped(lists[place(i)], variant, size) for i in self.extents}


def rescaled(extent: Size, size: Size) -> Size:
    """Returns the workgroups of this size that cover so many threads. Raises `VariantError`."""
    counts = _size(-(-threads // side) for threads, side in zip(extent, size, strict=True))
    if max(counts) > _MOST_WORKGROUPS:
        raise VariantError(f"It would take {max(counts):,} workgroups along one side.")
    return counts


def size_of(original: Original, constants: Mapping[str, float]) -> Size:
    """Returns a pipeline's workgroup size, with further constants. Raises `VariantError`."""
    given = original.descriptor["compute"].get("constants") or {}
    with readable():
        return workgroup.declared_size(*entry_of(original, "compute"), {**given, **constants})


def _size(sides: Iterable[int]) -> Size:
    x, y, z = sides
    return x, y, z
