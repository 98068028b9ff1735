"""Times changes that reach over many passes, by replaying the whole frame with and without them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyengine.measurements.kernels.playthroughs import PrefixTrials
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.program import MARKER
from pyengine.replay.timer import MAX_PLAYTHROUGH_TRIALS
from pyengine.replay.trial import Trial
from pyengine.replay.variant import VariantError

#: A pass or a part of one, and whether its time adds to the saving (1), lessens it (-1) or neither.
Piece = tuple[Trial, int]


class Change(NamedTuple):
    """An experiment on several passes of a frame."""

    kind: Kind
    #: The pass that it is listed under, and the kernel, if it is of one.
    pass_index: int
    draw: str | None
    evidence: Evidence
    #: The passes whose unchanged time adds to the saving.
    passes: Sequence[int]
    #: By index, what runs in a pass's place. With none, the saving is all that the passes take.
    pieces: Mapping[int, Sequence[Piece]]
    #: As in `Experiment`.
    outputs: tuple[int, ...] = ()
    draws: Sequence[int] = ()


def replacing(trials: Mapping[int, Trial | None]) -> dict[int, list[Piece]]:
    """Returns the pieces that put one trial, or nothing, in the place of each of these passes."""
    return {index: [(trial, -1)] if trial else [] for index, trial in trials.items()}


class Playthroughs:
    """The trials of one round: the frame as it is, and once more for each change."""

    def __init__(self, frame: FrozenFrame) -> None:
        self._frame = frame
        self._marker = frame.programs.dispatch(MARKER, [], 1)
        self._indices = {frame.place(index): index for index in range(len(frame.steps))}
        self.trials: list[Trial] = []
        #: By index, each pass of the unchanged frame.
        self.unchanged: dict[int, Trial] = {}

    async def add(self, change: Change) -> Counter[Trial]:
        """Plans a change, and returns each trial's weight in its saving. Raises `VariantError`."""
        # An invalid pass would else end the whole job.
        self._frame.executor.seek([trial for _, trial, _ in self._rows(change.pieces)])
        await self._frame.pipelines.check_fit()
        if not self.trials:
            self.unchanged = {index: trial for index, trial, _ in self._play({})}
        weights = Counter(self.unchanged[index] for index in change.passes)
        for _, trial, weight in self._play(change.pieces) if change.pieces else ():
            weights[trial] += weight
        return weights

    def _rows(self, pieces: Mapping[int, Sequence[Piece]]) -> list[tuple[int, Trial, int]]:
        """Returns the frame's work with these pieces, each with its pass's index and its weight."""
        return [
            (index, trial, weight)
            for place, whole in enumerate(self._frame.command_lists)
            for index in [self._indices.get(place, -1)]
            for trial, weight in pieces.get(index, [(whole, 0)])
        ]

    def _play(self, pieces: Mapping[int, Sequence[Piece]]) -> list[tuple[int, Trial, int]]:
        rows = self._rows(pieces)
        passes = [at for at, row in enumerate(rows) if row[1].outline]
        if len(passes) >= MAX_PLAYTHROUGH_TRIALS:
            raise VariantError(f"It would take {len(passes):,} passes.")
        played = PrefixTrials([row[1] for row in rows], {passes[-1]: []}, self._marker).uncut
        self.trials += played
        return [(rows[at][0], t, rows[at][2]) for at, t in zip(passes, played[1:], strict=True)]
