"""The trials that time a pass's rows, and the sums that turn their means into times."""

from collections import Counter
from collections.abc import Iterable

from pyengine.capture.estimate import Estimate
from pyengine.replay.means import combine
from pyengine.replay.rows import Rows, Runs, as_runs
from pyengine.replay.sampler import Means
from pyengine.replay.trial import Trial

#: The draws of two trials. What the second adds to the first is a time.
Link = tuple[Runs, Runs]


class Chain:
    """Each trial makes the draws of the one before it and some more, in the pass's own order."""

    def __init__(self, whole: Trial, rows: Rows) -> None:
        self.runs: list[Link] = [(_first(run.start), _first(run.stop)) for run in rows.runs]
        self.cells: list[Link] = []
        so_far: Runs = ()
        for cell in rows.cells:
            before, so_far = so_far, _joined([*so_far, *as_runs(cell.draws)])
            self.cells.append((before, so_far))
        self.all: Link = ((), _first(rows.runs[-1].stop if rows.runs else 0))
        wanted = dict.fromkeys(
            runs for link in (self.all, *self.runs, *self.cells) for runs in link
        )
        self.trials = {runs: whole.only(runs) for runs in wanted}
        #: The pass with no draws, never repeated.
        self.empty = self.trials[()]

    def repeat(self, repeats: int) -> None:
        self.trials = {runs: trial.repeated(repeats) for runs, trial in self.trials.items()}

    def time(
        self, means: Means, links: Iterable[Link], *, with_fixed: bool = False
    ) -> Estimate | None:
        weights = Counter({self.empty: int(with_fixed)})
        for before, after in links:
            weights[self.trials[after]] += 1
            weights[self.trials[before]] -= 1
        if means[self.empty] is None and self.all[1]:
            # Metal does not time an empty pass. The first draw then carries the fixed cost.
            del weights[self.empty]
        return combine((weight, means[trial]) for trial, weight in weights.items() if weight)


def _first(count: int) -> Runs:
    return (range(count),) if count else ()


def _joined(runs: list[range]) -> Runs:
    joined: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        touches = bool(joined) and joined[-1].stop == run.start
        joined.append(range(joined.pop().start, run.stop) if touches else run)
    return tuple(joined)
