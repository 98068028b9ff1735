"""A frame held still: any of its passes can run again and again on the inputs it really has."""

import contextlib
from collections.abc import Iterator

from pyengine.replay.executor import Executor, Script
from pyengine.replay.frame import RENDER, RecordedFrame
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.targets import Targets
from pyengine.replay.trial import Trial


class FrozenFrame:
    """An index counts the steps that have a time of their own, as a frame's passes do."""

    def __init__(self, executor: Executor, recorded: RecordedFrame) -> None:
        self.executor = executor
        self.recorded = recorded
        self.scripts = [Script(step.on, step.calls, step.descriptor) for step in recorded.steps]
        self._places = [place for place, step in enumerate(recorded.steps) if step.info]
        self.steps = [recorded.steps[place] for place in self._places]
        self.passes = [step.info for step in self.steps if step.info]

    def targets(self, index: int) -> Targets | None:
        """None unless the step is a render pass."""
        step = self.steps[index]
        return Targets(step.descriptor or {}, self.recorded) if step.on == RENDER else None

    @contextlib.contextmanager
    def at(self, index: int, *, every_target: bool = False) -> Iterator[Trial]:
        """Run the frame up to a step, and give the whole of that step as a trial.

        The trial restores the targets that it loads. Variants that load others need `every_target`.
        """
        step, targets = self.steps[index], self.targets(index)
        inputs = [
            *step.storage,
            *(targets.textures(loaded_only=not every_target) if targets else ()),
        ]
        snapshot = Snapshot(self.executor, {h: self.recorded.resources[h] for h in inputs})
        self.executor.seek([*self.scripts[: self._places[index]], snapshot.saving])
        restoring = snapshot.restoring if snapshot.twins else None
        yield Trial(step.on, step.calls, step.descriptor, restoring=restoring)
        for twin in snapshot.twins.values():
            self.executor.destroy(twin)
