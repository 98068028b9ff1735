"""The trials that time a pass's rows, and the sums that turn their means into times."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import cast

from pyengine.capture.estimate import Estimate
from pyengine.replay.means import combine
from pyengine.replay.outline import Facts
from pyengine.replay.rewrites.trivial import flattened
from pyengine.replay.rows import Ranges, Rows, as_ranges
from pyengine.replay.sampler import Means
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Pipelines, VariantError

# Each variant has to be compiled.
_MOST_PIPELINES = 256

#: The draws of two trials. What the second adds to the first is a time.
Link = tuple[Ranges, Ranges]


class Chain:
    """Trials in which each makes the draws of the one before it and some more, in draw order."""

    def __init__(self, whole: Trial, rows: Rows) -> None:
        self.ranges: list[Link] = [
            (_first(indices.start), _first(indices.stop)) for indices in rows.ranges
        ]
        self.cells: list[Link] = []
        so_far: Ranges = ()
        for cell in rows.cells:
            before, so_far = so_far, _joined([*so_far, *as_ranges(cell.draws)])
            self.cells.append((before, so_far))
        self.all: Link = ((), _first(rows.ranges[-1].stop if rows.ranges else 0))
        wanted = dict.fromkeys(
            ranges for link in (self.all, *self.ranges, *self.cells) for ranges in link
        )
        self.trials = {ranges: whole.only(ranges) for ranges in wanted}
        #: The pass with no draws, never repeated.
        self.empty = self.trials[()]
        #: Empty unless `keep_later_draws` was called.
        self.shaded: dict[Ranges, Trial] = {}
        self._whole = whole

    async def keep_later_draws(self, pipelines: Pipelines, facts: Sequence[Facts]) -> None:
        """Makes the times right on a GPU that shades no hidden surface. Raises `VariantError`.

        There, a prefix pays for what a later draw would hide. So a draw's fragment shader is timed
        in the whole pass, where the later draws have constant colours. The rest of its cost comes
        from prefixes in which all do.
        """
        handles = {cast(int, each.pipeline_key) for each in facts}
        originals = [await pipelines.read(handle) for handle in handles]
        shading = [each for each in originals if "fragment" in each.shaders]
        if len(shading) > _MOST_PIPELINES:
            raise VariantError(f"It would take {len(shading):,} pipelines.")
        variants = await asyncio.gather(*(flattened(pipelines, each) for each in shading))
        flat, shaded = {}, {}
        for ranges, trial in self.trials.items() if variants else ():
            later = set(range(len(facts))).difference(*ranges)
            shaded[ranges] = await pipelines.swapped(self._whole, variants, later)
            flat[ranges] = await pipelines.swapped(trial, variants) if ranges else trial
        self.trials, self.shaded = flat or self.trials, shaded

    @property
    def every(self) -> list[Trial]:
        """All the trials to time."""
        return [*self.trials.values(), *self.shaded.values()]

    def repeat(self, repeats: int) -> None:
        """Makes every trial run this many times inside one timed span."""
        self.trials = {ranges: trial.repeated(repeats) for ranges, trial in self.trials.items()}
        self.shaded = {ranges: trial.repeated(repeats) for ranges, trial in self.shaded.items()}

    def time(
        self, means: Means, links: Iterable[Link], *, with_fixed: bool = False
    ) -> Estimate | None:
        """Returns what the links add, each from its earlier trial to its later one."""
        weights = Counter({self.empty: int(with_fixed)})
        for before, after in links:
            for trials in filter(None, (self.trials, self.shaded)):
                weights[trials[after]] += 1
                weights[trials[before]] -= 1
        if means[self.empty] is None and self.all[1]:
            # Metal does not time an empty pass. The first draw then carries the fixed cost.
            del weights[self.empty]
        return combine((weight, means[trial]) for trial, weight in weights.items() if weight)


def _first(count: int) -> Ranges:
    return (range(count),) if count else ()


def _joined(ranges: list[range]) -> Ranges:
    joined: list[range] = []
    for indices in sorted(ranges, key=lambda indices: indices.start):
        touches = bool(joined) and joined[-1].stop == indices.start
        joined.append(range(joined.pop().start, indices.stop) if touches else indices)
    return tuple(joined)
