"""Times prefixes of all of a frame's compute passes at once.

A playthrough replays the frame from its start, with each compute pass cut into pieces. So every
dispatch finds the data that it really has, and the caches as the frame leaves them: a pass repeated
by itself would find its weights cached. One playthrough times one prefix of every pass.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from pyengine.capture.estimate import Estimate
from pyengine.replay.executor import CommandList
from pyengine.replay.sampler import Means
from pyengine.replay.timer import MAX_PLAYTHROUGH_TRIALS
from pyengine.replay.trial import Trial

#: Fewer playthroughs than this leave no room for a prefix.
FEWEST_FOR_PREFIXES = 3

#: Dispatches that are timed as one, by their pass's place among the frame's steps.
Segments = Mapping[int, Sequence[range]]
_EMPTY = range(0)


def links(segments: Sequence[range], depth: int) -> list[tuple[range, range]]:
    """Returns two pieces for each segment, of which the second also has that segment.

    All the pieces fit `depth` playthroughs. For that a long pass is taken a window at a time, and
    each window begins a dispatch early, so that its first segment has a neighbour to overlap.
    """
    if depth < FEWEST_FOR_PREFIXES:
        return [(_EMPTY, segment) for segment in segments]
    window = depth - 1 if len(segments) < depth else depth - 2
    starts = (max(0, segments[at - at % window].start - 1) for at in range(len(segments)))
    return [
        (range(start, segment.start), range(start, segment.stop))
        for start, segment in zip(starts, segments, strict=True)
    ]


def cuts(pieces: Iterable[range], count: int, *, empty_apart: bool) -> list[list[range]]:
    """Returns as few ways to cut a pass of `count` dispatches as have every piece among them.

    A pass's first piece waits for the copies before it. With `empty_apart` the empty piece, which
    would take that wait off it, is not put before a wanted one.
    """
    ways, ends = [[_EMPTY]], [int(empty_apart)]
    for piece in sorted(set(filter(None, pieces)), key=lambda piece: (piece.start, piece.stop)):
        at = next((at for at, end in enumerate(ends) if end <= piece.start), len(ways))
        if at == len(ways):
            ways.append([])
            ends.append(0)
        ways[at].append(piece)
        ends[at] = piece.stop
    return [list(_with_gaps(way, count)) for way in ways]


def _with_gaps(pieces: Sequence[range], count: int) -> Iterator[range]:
    done = 0
    for piece in pieces:
        if done < piece.start:
            yield range(done, piece.start)
        yield piece
        done = piece.stop
    if done < count:
        yield range(done, count)


class PrefixTrials:
    """Plans playthroughs of a frame with its compute passes cut, and sums their times."""

    def __init__(
        self, command_lists: Sequence[Trial], segments: Segments, marker: CommandList
    ) -> None:
        """`marker` is a pass that takes next to no time."""
        self._segments = segments
        # Its end is where the rewinding has ended, which would else count as the first piece's.
        self._opening = Trial(marker.on, marker.source, marker.descriptor, rewinds=True)
        #: By place, each pass up to the last that matters, with the copies that lead to it.
        self._passes: dict[int, Trial] = {}
        between: list[Trial] = []
        for place, commands in enumerate(command_lists[: max(segments) + 1]):
            if commands.outline is None:
                between.append(commands)
                continue
            self._passes[place] = replace(commands, follows=True, leading=_merged(between))
            between = []
        #: With no pass cut.
        self.uncut = self._played(list(self._passes.values()))
        self._links: dict[tuple[int, range], tuple[Trial, Trial]] = {}
        self._empties: dict[int, Trial] = {}

    def plan(self, depth: int) -> list[Trial]:
        """Returns the trials of a round: the uncut playthrough, and at most `depth` others."""
        ways = {place: self._cut(place, depth) for place in self._segments}
        trials = list(self.uncut)
        for turn in range(max(map(len, ways.values()))):
            # A short pass has its pieces timed again, as it has to run anyway.
            own = (
                ways[place][turn % len(ways[place])] if place in ways else [whole]
                for place, whole in self._passes.items()
            )
            trials += self._played(list(itertools.chain(*own)))
        return trials

    def whole(self, means: Means) -> Estimate | None:
        """Returns the time of the compute passes, uncut."""
        return self._sum(means, Counter(self._passes[place] for place in self._segments))

    def fixed(self, means: Means) -> Estimate | None:
        """Returns the time of the compute passes with no dispatches."""
        return self._sum(means, Counter(self._empties.values()))

    def time(
        self, means: Means, segments: Iterable[tuple[int, range]], *, with_fixed: bool = False
    ) -> Estimate | None:
        """Returns what the segments add to their passes. Each comes with its pass's place."""
        weights = Counter(self._empties.values() if with_fixed else ())
        for segment in segments:
            before, after = self._links[segment]
            weights[after] += 1
            weights[before] -= 1
        return self._sum(means, weights)

    @staticmethod
    def _sum(means: Means, weights: Counter[Trial]) -> Estimate | None:
        # Metal does not time an empty pass. The first dispatch then carries the fixed cost.
        terms = {
            trial: weight
            for trial, weight in weights.items()
            if weight and (means[trial] or any(trial.pieces))
        }
        return means.sum(terms) if terms else None

    def _cut(self, place: int, depth: int) -> list[list[Trial]]:
        segments, whole = self._segments[place], self._passes[place]
        linked = links(segments, depth)
        count = segments[-1].stop if segments else 0
        ways = cuts(itertools.chain(*linked), count, empty_apart=depth >= FEWEST_FOR_PREFIXES)
        found: dict[tuple[range, bool], Trial] = {}
        for piece, first in ((piece, not at) for way in ways for at, piece in enumerate(way)):
            if (piece, first) not in found:
                found[piece, first] = replace(
                    whole.only([piece]), leading=whole.leading if first else ()
                )
        self._empties[place] = found[_EMPTY, True]
        for segment, pieces in zip(segments, linked, strict=True):
            before, after = (found.get((p, True)) or found[p, False] for p in pieces)
            self._links[place, segment] = before, after
        return [[found[piece, not at] for at, piece in enumerate(way)] for way in ways]

    def _played(self, trials: list[Trial]) -> list[Trial]:
        """Splits what one batch cannot time into playthroughs that each run the earlier first."""
        played: list[Trial] = []
        for start in range(0, len(trials), MAX_PLAYTHROUGH_TRIALS - 1):
            earlier = [commands for trial in trials[:start] for commands in (*trial.leading, trial)]
            opening = replace(self._opening, leading=earlier) if start else self._opening
            played += [opening, *trials[start : start + MAX_PLAYTHROUGH_TRIALS - 1]]
        return played


def _merged(command_lists: Sequence[CommandList]) -> list[CommandList]:
    """Joins neighbouring lists, since a runtime may write a uniform for each dispatch."""
    return [
        CommandList(on, [call for commands in alike for call in commands.source])
        for on, alike in itertools.groupby(command_lists, lambda commands: commands.on)
    ]
