"""Chooses which commits to compare, and says which are to blame. It builds and measures nothing."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from gpulens._bisect.repository import Commit
from gpulens._errors import Error
from pyengine.compare.gate import Gate

#: So many unclear commits mean a change at the threshold, which more of them would not settle.
_MOST_UNCLEAR = 4


class Verdict(StrEnum):
    """How a commit compares with the first of its line."""

    GOOD = "good"
    BAD = "bad"
    UNCLEAR = "unclear"
    #: It did not build, or its page did not run.
    SKIPPED = "skipped"
    UNTESTED = "untested"


_VERDICTS = {Gate.PASS: Verdict.GOOD, Gate.FAIL: Verdict.BAD, Gate.UNDECIDED: Verdict.UNCLEAR}


class Measurer(Protocol):
    """What the search asks of the builds and the browser."""

    def compare(self, a: Commit, b: Commit, *, longer: bool) -> Gate:
        """Says whether B is slower than A. Raises `Error` if either does not build or run."""
        ...

    def may_have_grown(self, base: Commit, a: Commit, b: Commit) -> bool:
        """Says whether B may be slower than A, from how each has compared with `base`."""
        ...

    def keep_only(self, commits: Collection[Commit]) -> None:
        """Frees the builds of all other commits."""
        ...

    def merged_branch(self, before: Commit, merge: Commit) -> Sequence[Commit]:
        """Returns the branch that a merge brought in, from its fork. Empty for another commit."""
        ...

    def tell(self, commit: Commit, verdict: Verdict) -> None:
        """Hears each verdict as it is reached."""
        ...


class Step(NamedTuple):
    """A slowdown, narrowed down as far as it can be."""

    before: Commit
    #: One of these made it. The last is slower, and the others were skipped or unclear.
    suspects: Sequence[Commit]


@dataclass
class Search:
    """The search of one line of commits, whose first is taken to be good."""

    line: Sequence[Commit]
    measurer: Measurer
    verdicts: dict[Commit, Verdict] = field(default_factory=dict)
    #: Why each skipped commit was skipped.
    reasons: dict[Commit, str] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    #: The searches of the branches that merges in this line brought in.
    branches: dict[Commit, "Search"] = field(default_factory=dict)

    def run(self, *, every: bool = False) -> None:
        """Finds the first slowdown, or with `every` all of them. Raises if an end cannot run."""
        first, last = self.line[0], self.line[-1]
        self.verdicts[first] = Verdict.GOOD
        self._conclude(last, _VERDICTS[self._gate(first, last)])
        if every:
            self._walk()
        elif self.verdicts[last] is Verdict.BAD:
            self._halve()

    def _halve(self) -> None:
        good, bad = 0, len(self.line) - 1
        while (at := self._next_between(good, bad)) is not None:
            self.measurer.keep_only([self.line[0], self.line[good], self.line[bad]])
            verdict = self._judge(self.line[at])
            if verdict is Verdict.GOOD:
                good = at
            elif verdict is Verdict.BAD:
                bad = at
        self._blame(good, bad)

    def _next_between(self, good: int, bad: int) -> int | None:
        """Returns the middle of the longest untested stretch, as broken commits come in runs."""
        tried = [at for at in range(good, bad + 1) if self.line[at] in self.verdicts]
        unclear = sum(self.verdicts[self.line[at]] is Verdict.UNCLEAR for at in tried)
        low, high = max(itertools.pairwise(tried), key=lambda ends: ends[1] - ends[0])
        return (low + high) // 2 if high - low > 1 and unclear < _MOST_UNCLEAR else None

    def _walk(self) -> None:
        first, before = self.line[0], 0
        for at, commit in enumerate(self.line[1:], 1):
            previous = self.line[before]
            self.measurer.keep_only([first, previous, self.line[-1]])
            verdict = self.verdicts.get(commit) or self._judge(commit)
            if verdict not in (Verdict.GOOD, Verdict.BAD):
                continue
            # Where small steps add up, the commit that crosses the threshold stands for them.
            crosses = verdict is Verdict.BAD and not self.steps
            if crosses or (before and self._is_slower_than(previous, commit)):
                self._blame(before, at)
            before = at

    def _is_slower_than(self, previous: Commit, commit: Commit) -> bool:
        if not self.measurer.may_have_grown(self.line[0], previous, commit):
            return False
        try:
            return self._gate(previous, commit) is Gate.FAIL
        except Error as error:
            self.reasons[commit] = f"It could not be compared with {previous.short}. {error}"
            return False

    def _blame(self, good: int, bad: int) -> None:
        step = Step(self.line[good], self.line[good + 1 : bad + 1])
        steps = [step]
        if bad - good == 1 and (line := self.measurer.merged_branch(step.before, self.line[bad])):
            branch = self.branches[self.line[bad]] = Search(line, self.measurer)
            try:
                branch.run()
            except Error as error:
                self.reasons[self.line[bad]] = f"Its branch could not be searched. {error}"
            # A branch that is not slower by itself leaves the blame with the merge.
            steps = branch.steps or steps
        self.steps += steps

    def _judge(self, commit: Commit) -> Verdict:
        try:
            return self._conclude(commit, _VERDICTS[self._gate(self.line[0], commit)])
        except Error as error:
            self.reasons[commit] = str(error)
            return self._conclude(commit, Verdict.SKIPPED)

    def _conclude(self, commit: Commit, verdict: Verdict) -> Verdict:
        self.verdicts[commit] = verdict
        self.measurer.tell(commit, verdict)
        return verdict

    def _gate(self, a: Commit, b: Commit) -> Gate:
        gate = self.measurer.compare(a, b, longer=False)
        return self.measurer.compare(a, b, longer=True) if gate is Gate.UNDECIDED else gate
