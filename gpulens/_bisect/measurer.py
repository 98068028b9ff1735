"""Builds and compares the commits that a search asks about, and keeps the outcomes."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from gpulens._bisect.builds import BuildError, Builds
from gpulens._bisect.levels import may_have_grown
from gpulens._bisect.repository import Commit, Repository
from gpulens._bisect.search import Verdict
from gpulens._compare import Comparison, compare, comparison_of
from gpulens._listener import note
from gpulens._options import DEFAULT_SECONDS
from pyengine.compare.gate import Gate

#: How many times as long a comparison may take after one that was undecided.
_LONGER = 3


class BuildMeasurer:
    """The search's `Measurer` for a real repository."""

    def __init__(
        self, repository: Repository, builds: Builds, arguments: Mapping[str, Any]
    ) -> None:
        """`arguments` are those of `compare`."""
        self._repository, self._builds, self._arguments = repository, builds, arguments
        #: The latest of each pair.
        self.comparisons: dict[tuple[Commit, Commit], Comparison] = {}
        self._doubted: set[Commit] = set()

    def compare(self, a: Commit, b: Commit, *, longer: bool) -> Gate:
        """Says whether B is slower than A. With `longer`, it measures for longer."""
        if longer:
            note(f"{b.short} is in doubt, so it is measured for longer.")
            self._doubted.add(b)
        return Gate(self._comparison(a, b, longer=longer).gate or Gate.UNDECIDED)

    def explain(self, a: Commit, b: Commit) -> None:
        """Compares the commits for as long as B's verdict took, and asks what grew."""
        note(f"Finding out why {b.short} is slower.")
        self._comparison(a, b, longer=b in self._doubted, why=True)

    def _comparison(self, a: Commit, b: Commit, *, longer: bool, why: bool = False) -> Comparison:
        """Builds both commits if need be, and returns their comparison."""
        seconds = (self._arguments["seconds"] or DEFAULT_SECONDS) * (_LONGER if longer else 1)
        arguments = {**self._arguments, "seconds": seconds, "why": why}
        found = compare(self._page_of(a), self._page_of(b), **arguments)
        # The worktrees' paths will mean nothing once they are deleted.
        outcome = dataclasses.replace(found._outcome, a=a.short, b=b.short)
        events = [each for each in found.notes if each not in outcome.comparison.notes]
        self.comparisons[a, b] = comparison_of(outcome, gating=True, notes=events)
        return self.comparisons[a, b]

    def may_have_grown(self, base: Commit, a: Commit, b: Commit) -> bool:
        """Says whether B may be slower than A, from how each has compared with `base`."""
        return may_have_grown(*(self.comparisons[base, c]._outcome.comparison for c in (a, b)))

    def keep_only(self, commits: Collection[Commit]) -> None:
        """Frees the builds of all other commits."""
        self._builds.keep_only(commits)

    def merged_branch(self, before: Commit, merge: Commit) -> Sequence[Commit]:
        """Returns the branch that a merge brought in, or nothing for another commit."""
        return self._repository.merged_branch(before, merge)

    def tell(self, commit: Commit, verdict: Verdict) -> None:
        """Notes a commit's verdict for the user."""
        note(f"{commit.short} is {verdict}: {commit.subject[:70]}")

    def _page_of(self, commit: Commit) -> str:
        try:
            return self._builds.page_of(commit)
        except BuildError as error:
            raise BuildError(f"{commit.short} gave no page. {error}") from None
