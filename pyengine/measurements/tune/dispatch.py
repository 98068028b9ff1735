"""One dispatch of a frozen frame, held with the inputs that it really has."""

import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace

from pyengine.capture.estimate import Estimate
from pyengine.measurements.lines.subject import Subject
from pyengine.measurements.why.waste.bound import bindings
from pyengine.replay.means import Mean, combine
from pyengine.replay.rewrites.outputs import Comparison, against
from pyengine.replay.rewrites.trivial import emptied
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.sampler import Means
from pyengine.replay.session import ReplaySession
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Variant, entry_of, readable
from pyengine.shader.bindings import overwritten_bindings
from pyengine.shader.compute.workgroup import Size


@dataclass(frozen=True)
class Times:
    """The means of some trials of the dispatch."""

    means: Means
    #: By trial, the same as it was run, with its repeats.
    run_as: dict[Trial, Trial]
    #: Added to a trial's mean, they take out the restoring that lies between its repeats.
    correction: Sequence[tuple[float, Mean | None]]

    def __getitem__(self, trial: Trial) -> Mean | None:
        return self.means[self.run_as[trial]]

    def whole(self, *trials: Trial) -> Estimate | None:
        """Returns the time of a pass that holds only the dispatch: the mean, of several trials."""
        return combine([*((1 / len(trials), self[each]) for each in trials), *self.correction])

    def beyond(self, more: Trial, less: Trial) -> Estimate | None:
        """Returns what one trial takes more than another."""
        return self.means.of(self.run_as[more], self.run_as[less])


@dataclass(frozen=True)
class Dispatch:
    """Makes trials of the dispatch with other versions of its kernel, and checks and times them."""

    session: ReplaySession
    kernel: Kernel
    index: int
    #: The dispatch alone, after its inputs are put back.
    own: Trial
    #: The same with one workgroup of an empty kernel.
    floor: Trial
    #: Twins of what the dispatch may write, and of what it only writes. The latter hold zeros.
    expected: Snapshot
    zeros: Snapshot

    async def trial(self, variant: Variant, size: Size) -> Trial:
        """Returns the dispatch with a variant of that size. Raises `VariantError`."""
        return await self.kernel.swapped(self.own, variant, size)

    async def compare(self, trial: Trial) -> Comparison:
        """Returns how the trial's output differs from the page's own kernel's."""
        self.run_cleared(trial)
        return await against(self.session.frame, self.expected.twins, [self.index])

    def run_cleared(self, trial: Trial) -> None:
        """Runs the trial on cleared outputs.

        They often still hold the last frame's values, which would hide what a kernel leaves out.
        """
        before = filter(None, [self.own.restoring, self.zeros.restoring])
        self.session.frame.executor.run([*before, trial])

    async def measure(
        self, what: str, weight: float, trials: Sequence[Trial], precise: Callable[[Times], bool]
    ) -> Times:
        """Returns the trials' times, sampled until they are `precise` or their time is up."""
        repeats = await self.session.repeats_for(trials, weight)
        run_as = {trial: trial.repeated(repeats) for trial in trials}
        floors = [self.floor.repeated(repeats), *[self.floor] * repeats] if repeats > 1 else []

        def times(means: Means) -> Times:
            correction = [(-1, means[floors[0]]), (1, means[self.floor])] if floors else []
            return Times(means, run_as, correction)

        listed = [*run_as.values(), *floors]
        return times(await self.session.measure(what, weight, listed, lambda m: precise(times(m))))


@contextlib.asynccontextmanager
async def held(session: ReplaySession, kernel: Kernel, subject: Subject) -> AsyncIterator[Dispatch]:
    """Runs the frame up to the subject's dispatch, for the block. Raises `VariantError`."""
    frame, index, (at,) = session.frame, subject.index, subject.draws
    whole, resources = frame.command_lists[frame.place(index)], frame.recorded.resources
    assert whole.outline
    bound = await bindings(frame, whole.outline, [at])
    with readable():
        overwritten = overwritten_bindings(*entry_of(kernel.original, "compute"))
    stored = {handle: resources[handle] for handle in frame.steps[index].storage}
    handles = {each.resource for each in bound}
    # A scene does not tell which texture a view shows.
    kept = {h: each for h, each in stored.items() if h in handles or each.format}
    read = {each.resource for each in bound if each.place not in overwritten}
    cleared = {h: kept[h] for h in kept.keys() & handles - read}
    own = whole.only([range(at, at + 1)])
    single = [
        ("dispatchWorkgroups", (1,)) if place == whole.outline.draws[at] else call
        for place, call in enumerate(own.source)
    ]
    empty = await emptied(frame.pipelines, kernel.original)
    floor = await frame.pipelines.swapped(replace(own, source=single), [empty])
    with contextlib.ExitStack() as stack:
        inputs, expected, zeros = (
            stack.enter_context(contextlib.closing(Snapshot(frame.executor, each)))
            for each in (kept, kept, cleared)
        )
        earlier = frame.command_lists[: frame.place(index)]
        frame.executor.seek([*earlier, whole.prefix(at), inputs.saving])
        own, floor = (replace(each, restoring=inputs.restoring) for each in (own, floor))
        dispatch = Dispatch(session, kernel, index, own, floor, expected, zeros)
        dispatch.run_cleared(own)
        frame.executor.run([expected.saving])
        yield dispatch
