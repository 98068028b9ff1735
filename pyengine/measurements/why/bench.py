"""One pass, held still for experiments."""

import asyncio
import functools
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from pyengine.capture.pictures import LayerMap
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.naming.groups import group_name
from pyengine.replay.outline import Facts
from pyengine.replay.rows import as_ranges
from pyengine.replay.targets import Targets
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Original, Variant, VariantError

#: Each variant has to be compiled.
MOST_PIPELINES = 48

#: What the first trial takes more than the second. With no second, all that it takes.
Pair = tuple[Trial, Trial | None]


class Experiment(NamedTuple):
    """A change to a pass, as two trials whose difference is the saving."""

    kind: Kind
    draw: str | None
    saving: Pair
    evidence: Evidence
    #: For `Evidence.rest_ms`.
    rest: Pair | None = None
    #: It holds only if nothing reads these.
    outputs: tuple[int, ...] = ()
    layers: LayerMap | None = None
    #: A second part of the saving.
    also: Pair | None = None
    #: The draws that it is about. Empty for the whole pass.
    draws: Sequence[int] = ()
    #: Of a kernel, what its loads and stores take, and whether all of those could be taken away.
    memory: Pair | None = None
    memory_is_complete: bool = False


@dataclass(frozen=True)
class Bench:
    """One pass of the frozen frame, with the means to make trials of its draws."""

    frame: FrozenFrame
    index: int
    whole: Trial
    facts: list[Facts]
    _alone: dict[tuple[int, ...], Trial] = field(default_factory=dict)

    @functools.cached_property
    def targets(self) -> Targets:
        """The render pass's attachments."""
        targets = self.frame.targets(self.index)
        assert targets
        return targets

    @functools.cached_property
    def size(self) -> tuple[int, int]:
        """The width and height of its targets."""
        view = self.targets.view(next(iter(self.targets)))
        width, height, _ = self.frame.recorded.resources[view.texture].size(view.level)
        return width, height

    @property
    def empty(self) -> Trial:
        """The trial of the pass with no draws."""
        return self.alone([])

    def alone(self, draws: Sequence[int]) -> Trial:
        """Returns the trial of only these draws: the same one each time, to share its samples."""
        if len(draws) == len(self.facts):
            return self.whole
        return self._alone.setdefault(tuple(draws), self.whole.only(as_ranges(draws)))

    def after_earlier(self, draws: Sequence[int], trial: Trial) -> Trial:
        """Returns a trial of these draws, after all that come before the first of them."""
        return replace(trial, parts=[*self.whole.prefix(draws[0]).pieces, *trial.pieces])

    def name(self, draws: Sequence[int]) -> str:
        """Returns a name for these draws together."""
        return group_name(self.facts, draws)

    def experiment(
        self, kind: Kind, draws: Sequence[int], saving: Pair, evidence: Evidence, **more: Any
    ) -> Experiment:
        """Returns an experiment on these draws, under their name."""
        return Experiment(kind, self.name(draws), saving, evidence, draws=draws, **more)

    def evidence(self, draws: Sequence[int]) -> Evidence:
        """Returns where these draws start, how many they are, and their triangles."""
        counts = [self.facts[draw].triangles for draw in draws]
        return Evidence(draws[0], len(draws), None if None in counts else sum(filter(None, counts)))

    def edited(self, **changes: Callable[[Sequence[Any]], tuple[Any, ...]]) -> Trial:
        """Returns the whole pass, with other arguments in each call of the named methods."""
        calls = [
            (m, changes[m](given) if m in changes else given) for m, given in self.whole.source
        ]
        return replace(self.whole, source=calls)

    async def original(self, draw: int) -> Original:
        """Returns a draw's pipeline as the page made it."""
        return await self.frame.pipelines.read(cast(int, self.facts[draw].pipeline_key))

    async def variants(
        self, draws: Sequence[int], vary: Callable[[Original], Awaitable[Variant]]
    ) -> list[Variant]:
        """Returns a variant of each pipeline that these draws use. Raises `VariantError`."""
        users = {self.facts[draw].pipeline_key: draw for draw in draws}.values()
        if len(users) > MOST_PIPELINES:
            raise VariantError(f"It would take {len(users):,} pipelines.")
        originals = [await self.original(draw) for draw in users]
        return await asyncio.gather(*map(vary, originals))
