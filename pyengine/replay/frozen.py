"""A frame held still: any of its passes can run again and again on the inputs it really has."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from pyengine.frames.durations import distinct_names
from pyengine.protocol import KeepResource
from pyengine.replay.executor import Executor
from pyengine.replay.frame import COMPUTE, RENDER, RecordedFrame, Ref, Step
from pyengine.replay.outline import Facts, Outline
from pyengine.replay.program import Programs
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.targets import Targets
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Pipelines


class FrozenFrame:
    """A frozen frame as trials. An index counts its timed steps, as a frame's passes do."""

    def __init__(self, executor: Executor, recorded: RecordedFrame) -> None:
        self.executor = executor
        self.recorded = recorded
        self.programs = Programs(executor)
        self.pipelines = Pipelines(executor)
        #: The whole frame.
        self.command_lists = list(map(_whole, recorded.steps))
        self._places = [place for place, step in enumerate(recorded.steps) if step.info]
        self.steps = [recorded.steps[place] for place in self._places]
        self.passes = [step.info for step in self.steps if step.info]
        self._pass_names = distinct_names(self.passes)
        self._facts: dict[int, list[Facts]] = {}

    def place(self, index: int) -> int:
        """Returns where the pass with this index is in `command_lists`."""
        return self._places[index]

    def facts(self, index: int) -> list[Facts]:
        """Returns the facts of each draw or dispatch of a pass. Empty for a copy."""
        if index not in self._facts:
            step, outline = self.steps[index], self.command_lists[self._places[index]].outline
            owners = [self.recorded.owners[at] for at in step.owners]
            known = (step.names, self.recorded.pipelines, owners, self._pass_names[index])
            self._facts[index] = outline.facts(*known) if outline else []
        return self._facts[index]

    def targets(self, index: int) -> Targets | None:
        """Returns a step's attachments, or None unless it is a render pass."""
        step = self.steps[index]
        return Targets(step.descriptor or {}, self.recorded) if step.on == RENDER else None

    async def let_write(self, index: int, bound: Iterable[Ref]) -> None:
        """Keeps copies of bound resources, before a variant writes what a step only read."""
        answers = await self.executor.ask([KeepResource(each.handle) for each in bound])
        kept = {each.handle: each.resource for each in answers if each}
        self.recorded.resources.update(kept)
        step = self.steps[index]
        self.steps[index] = replace(step, storage=tuple(dict.fromkeys((*step.storage, *kept))))

    @contextlib.contextmanager
    def at(
        self,
        index: int,
        *,
        every_target: bool = False,
        only: Mapping[int, Sequence[range]] | None = None,
    ) -> Iterator[Trial]:
        """Run the frame up to a step, and give the whole of that step as a trial.

        The trial restores the targets that it loads. Variants that load others need `every_target`.
        `only` has, by the index of an earlier pass, the draws that it makes in place of all.
        """
        step, targets = self.steps[index], self.targets(index)
        inputs = [
            *step.storage,
            *(targets.textures(loaded_only=not every_target) if targets else ()),
        ]
        snapshot = Snapshot(self.executor, {h: self.recorded.resources[h] for h in inputs})
        kept = {self._places[at]: draws for at, draws in (only or {}).items()}
        earlier = [
            each.only(kept[place]) if place in kept else each
            for place, each in enumerate(self.command_lists[: self._places[index]])
        ]
        self.executor.seek([*earlier, snapshot.saving])
        restoring = snapshot.restoring if snapshot.twins else None
        yield replace(self.command_lists[self._places[index]], restoring=restoring)
        snapshot.close()


def _whole(step: Step) -> Trial:
    outline = Outline(step.calls) if step.on in (RENDER, COMPUTE) else None
    return Trial(step.on, outline.calls if outline else step.calls, step.descriptor, None, outline)
