"""Passes and dispatches that write the same in every frame, and so could run once.

The page is frozen again a few times, and checksums of the outputs are compared.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.measurements.why.unused import Outputs, outputs_of
from pyengine.measurements.why.waste.bound import Binding, bindings
from pyengine.measurements.why.waste.spread import Change
from pyengine.replay.executor import ReplayError
from pyengine.replay.frame import Call, RecordedFrame, Ref, Resource, View
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.proof.checksum import output_checksums
from pyengine.replay.proof.verify import resource_name
from pyengine.replay.rewrites.outputs import targets_drawn
from pyengine.replay.session import hold_frame
from pyengine.replay.variant import entry_of, readable
from pyengine.shader.bindings import written_bindings

# Before each further look. They are uneven, so that they do not keep step with a looping scene.
_PAUSES_S = (0.02, 0.13, 0.41, 0.67, 0.79)
# After so many, a picture that has not changed is taken to stand still.
_LOOKS_AT_A_STILL = 2
# For a page that has finished its work, and gives no further frame.
_PATIENCE_S, _PATIENCE_FRAMES = 1.5, 20

#: A resource in any frame, though handles differ: its shape, and its turn among equal ones.
_Key = tuple[Resource, int]


class Sameness(NamedTuple):
    """What the looks at later frames found."""

    #: The outputs that were the same in all of them.
    steady: Collection[Outputs] = ()
    #: From the frozen frame to the last that was looked at.
    frames: int = 0


def of_pass(bench: Bench) -> list[Experiment]:
    """Returns the experiment that leaves the pass out, if that would leave its outputs alone."""
    outputs = _own_outputs(bench.frame, [bench.index])
    evidence = _evidence(bench.frame, bench.index, outputs)
    found = Experiment(Kind.UNCHANGED, None, (bench.whole, None), evidence, outputs=outputs)
    return [found] if outputs else []


def of_family(frame: FrozenFrame, family: Sequence[int]) -> list[Change]:
    """Returns the same as `of_pass`, for many alike passes."""
    outputs = _own_outputs(frame, family)
    evidence = replace(_evidence(frame, family[0], outputs), passes=len(family))
    found = Change(Kind.UNCHANGED, family[0], None, evidence, family, {}, outputs)
    return [found] if outputs else []


async def of_kernel(bench: Bench, draws: Sequence[int], kernel: Experiment) -> list[Experiment]:
    """Returns a kernel's experiment again, if its outputs are its own. Raises `VariantError`."""
    frame, outline = bench.frame, bench.whole.outline
    if not (frame.executor.freezes_again and outline) or len(draws) == len(bench.facts):
        return []

    written: dict[Hashable, set[tuple[int, int]]] = {}

    async def writes(bound: Binding) -> bool:
        if (key := bench.facts[bound.draw].pipeline_key) not in written:
            module, entry = entry_of(await bench.original(bound.draw), "compute")
            with readable():
                written[key] = written_bindings(module, "compute", entry.name)
        return bound.place in written[key]

    stored = frame.steps[bench.index].storage
    own = [each for each in await bindings(frame, outline, draws) if each.resource in stored]
    outputs = tuple(dict.fromkeys([each.resource for each in own if await writes(each)]))
    if not _can_watch(frame, outputs) or _written_elsewhere(frame, [bench.index], outputs):
        return []
    others = sorted(set(range(len(bench.facts))).difference(draws))
    for each in await bindings(frame, outline, others):
        if each.resource in outputs and await writes(each):
            return []
    names = _evidence(frame, bench.index, outputs).resources
    evidence = replace(kernel.evidence, resources=names)
    return [kernel._replace(kind=Kind.UNCHANGED, evidence=evidence, outputs=outputs)]


class Watch:
    """Keeps checksums of the frozen frame's outputs, to compare later frames with."""

    def __init__(self, frame: FrozenFrame) -> None:
        self._frame, self._keys = frame, _keys(frame.recorded)
        to_canvas = [i for i in range(len(frame.steps)) if _draws_to_canvas(frame, i)]
        self._canvases = {self._keys[h] for h in targets_drawn(frame, to_canvas) if h in self._keys}
        #: What the user sees. With no canvas, anything that the frame writes may be its result.
        self._results = self._canvases or set(self._keys.values())
        self._moves = False
        self._doubted: set[Outputs] = set()
        self._first: dict[_Key, bytes] = {}

    async def begin(self, doubted: Iterable[Outputs]) -> None:
        """Takes the first checksums. Call it while the frame is frozen."""
        self._doubted = set(doubted)
        if self._doubted:
            self._first = await _look(self._frame, self._wanted())

    async def finish(self, gpu_ms: float, progress: Callable[[float], None]) -> Sameness:
        """Looks at later frames, until all has changed or the looks are used up."""
        first = last = self._frame.recorded.number
        patience_s = _PATIENCE_S + _PATIENCE_FRAMES * gpu_ms / 1000
        for done, pause_s in enumerate(_PAUSES_S):
            if done >= _LOOKS_AT_A_STILL and not self._moves:
                self._doubted = set(filter(self._is_map, self._doubted))
            if not self._doubted:
                break
            progress(done / len(_PAUSES_S))
            await asyncio.sleep(pause_s)
            try:
                async with hold_frame(self._frame.executor, patience_s) as frame:
                    last, now = frame.recorded.number, await _look(frame, self._wanted())
            except (TimeoutError, ReplayError):
                return Sameness()
            same = {key for key, checksum in now.items() if checksum == self._first[key]}
            self._doubted = {o for o in self._doubted if same.issuperset(map(self._keys.get, o))}
            self._moves = self._moves or not same >= self._results
        return Sameness(self._doubted, last - first + 1)

    def _wanted(self) -> set[_Key]:
        doubted = {self._keys[handle] for outputs in self._doubted for handle in outputs}
        return doubted if self._moves else doubted | self._results

    def _is_map(self, outputs: Outputs) -> bool:
        """Whether they are square targets, such as shadow maps, which do not follow the camera.

        In a picture that stands still, or a model that is run on one input, all is unchanged. Only
        such a target would stay so.
        """
        canvases = {(shape.width, shape.height) for shape, _ in self._canvases}
        sizes = {(shape.width, shape.height) for shape, _ in map(self._keys.__getitem__, outputs)}
        return bool(canvases) and all(w == h and (w, h) not in canvases for w, h in sizes)


async def _look(frame: FrozenFrame, wanted: Collection[_Key]) -> dict[_Key, bytes]:
    keys = {handle: key for handle, key in _keys(frame.recorded).items() if key in wanted}
    found = await output_checksums(frame, list(keys)) if keys else {}
    return {keys[handle]: checksum for handle, checksum in found.items()}


def _keys(recorded: RecordedFrame) -> dict[int, _Key]:
    """Returns a key for each resource that the frame writes and a shader can read."""
    turns, found = Counter[Resource](), {}
    for handle in recorded.outputs:
        resource = recorded.resources[handle]
        if handle not in recorded.watched and resource.block.width == 1:
            turns[resource] += 1
            found[handle] = resource, turns[resource]
    return found


def _draws_to_canvas(frame: FrozenFrame, index: int) -> bool:
    return any(attachment.canvas for attachment in frame.passes[index].attachments)


def _can_watch(frame: FrozenFrame, outputs: Outputs) -> bool:
    return bool(outputs) and _keys(frame.recorded).keys() >= set(outputs)


def _own_outputs(frame: FrozenFrame, indices: Sequence[int]) -> Outputs:
    """Returns what only these passes write.

    It is empty if the passes have to run in every frame, whatever they write.
    """
    if not frame.executor.freezes_again or any(
        _draws_to_canvas(frame, i) or (frame.steps[i].descriptor or {}).get("occlusionQuerySet")
        for i in indices
    ):
        return ()
    outputs = tuple(dict.fromkeys(handle for i in indices for handle in outputs_of(frame, i)))
    free = _can_watch(frame, outputs) and not _written_elsewhere(frame, indices, outputs)
    return outputs if free else ()


def _written_elsewhere(frame: FrozenFrame, indices: Sequence[int], outputs: Outputs) -> bool:
    """Whether other work may change them, so that a frame's end does not tell what these wrote.

    A pass to another layer of the same textures, as for a cube's faces, changes nothing of theirs.
    """
    places = {frame.place(index) for index in indices}
    steps = [step for place, step in enumerate(frame.recorded.steps) if place not in places]
    stored = {handle for step in steps for handle in step.storage}
    stored.update(*(map(_destination, step.calls) for step in steps if step.descriptor is None))

    def views(passes: Iterable[int]) -> set[View]:
        return {
            frame.recorded.views[attachment[member].handle]
            for targets in map(frame.targets, passes)
            for attachment in targets or ()
            for member in ("view", "resolveTarget")
            if member in attachment and not attachment.get("depthReadOnly")
        }

    shared = views(indices) & views(set(range(len(frame.steps))).difference(indices))
    return not stored.union(view.texture for view in shared).isdisjoint(outputs)


def _destination(copy: Call) -> int:
    """Returns what a copy, a clear or an upload writes: the last buffer or texture it names."""
    ends = (a.get("texture", a.get("buffer")) if isinstance(a, dict) else a for a in copy[1])
    return [end.handle for end in ends if isinstance(end, Ref)][-1]


def _evidence(frame: FrozenFrame, index: int, outputs: Outputs) -> Evidence:
    names = tuple(resource_name(frame.recorded.resources[handle]) for handle in outputs)
    size = next(((a.width, a.height) for a in frame.passes[index].attachments), None)
    return Evidence(size=size, resources=tuple(dict.fromkeys(names)))
