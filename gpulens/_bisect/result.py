"""The result of `bisect`, which is also what `bisect --json` prints, and its wording."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gpulens._bisect.levels import Level
from gpulens._bisect.search import Verdict
from gpulens._compare import Comparison
from gpulens._listener import option
from gpulens._output.page.layout import Page
from gpulens._results import OpenInterval, Result, columns
from pyengine.capture.labels import first_of
from pyengine.compare.gate import Gate
from pyengine.present import comparison
from pyengine.present.model import MAX_ROWS, Block, Line, Name, Row, Section, Table, Tone
from pyengine.present.units import MISSING, counted, shortened

_TONES = {Verdict.BAD: Tone.BAD, Verdict.UNCLEAR: Tone.DOUBT, Verdict.SKIPPED: Tone.DOUBT}
_MOST_LISTED = 5
_INTERVAL = "95% interval"


@dataclass(frozen=True)
class CommitVerdict:
    """One commit, and how it compares with `against`. What was not measured is None."""

    commit: str
    subject: str
    #: "good", "bad", "unclear", "skipped" or "untested".
    verdict: str
    #: GOOD, or for a commit of a merged branch, the commit at which that forked.
    against: str | None = None
    #: The result's `figure` in this commit, in its `unit`.
    value: float | None = None
    change_pct: float | None = None
    ci95_pct: OpenInterval | None = None
    #: Why it was skipped, or what else went wrong with it.
    note: str | None = None


@dataclass(frozen=True)
class Regression:
    """One slowdown, and what changed with it."""

    #: The last commit before it.
    before: str
    #: The commit that made it. Several if those before the last were skipped or unclear.
    commits: list[str]
    files: list[str]
    #: Of `before` and the last of `commits`, with its causes. None if that comparison failed.
    comparison: Comparison | None


class _Kept(Result):
    #: The figure of each measured commit, by its hash.
    _levels: dict[str, Level]


@dataclass(frozen=True, repr=False)
class Bisection(_Kept):
    """Which commits made a page slower, and how each commit compares with the first."""

    #: Oldest first, from GOOD to BAD. A merged branch that was searched comes before its merge.
    commits: list[CommitVerdict]
    #: The `commits` of all `regressions`.
    culprits: list[str]
    regressions: list[Regression]
    #: The gating figure that grew most, such as "total", "draws" or "pass shadow".
    figure: str
    #: "ms", "count" or "bytes".
    unit: str
    #: BAD against GOOD.
    overall: Comparison

    def _columns(self) -> dict[str, list[Any]]:
        return columns(CommitVerdict, self.commits)

    def _headline(self) -> str:
        first, last = self.commits[0].commit[:8], self.commits[-1].commit[:8]
        if self.regressions[1:]:
            return f"There are {len(self.regressions)} separate slowdowns from {first} to {last}."
        if self.regressions:
            return self._blame(self.regressions[0])
        if self.overall.gate == Gate.UNDECIDED:
            return f"It is unclear whether {last} is slower than {first}, even measured for longer."
        return f"No commit is to blame: {last} passes the gate against {first}."

    def _page(self) -> Page:
        (headline, _), *parts = self._sections()
        ends = f"Commits from {self.overall.a} to {self.overall.b}"
        about = Section(ends, [comparison.conditions(self.overall._outcome)])
        return Page(about, [Line(headline, Tone.STRONG)], parts)

    def _sections(self) -> list[Section]:
        sections = [Section(self._headline(), [])]
        for each in self.regressions:
            title = self._blame(each) if self.regressions[1:] else "What changed"
            sections.append(Section(title, list(_explanation(each))))
        if not self.regressions:
            overall = self.overall._outcome.comparison
            sections.append(Section("", [comparison.headline(overall), comparison.gate(overall)]))
        return [*sections, Section("Commits, oldest first", list(self._trend()))]

    def _blame(self, regression: Regression) -> str:
        *others, last = regression.commits
        if others:
            return (
                f"One of {len(others) + 1} commits made the page slower: "
                f"{first_of([each[:8] for each in regression.commits], _MOST_LISTED)}. "
                f"Those before {last[:8]} could not be judged."
            )
        subject = next(each.subject for each in self.commits if each.commit == last)
        return f"{last[:8]} made the page slower: {shortened(subject, 100)}"

    def _trend(self) -> Iterator[Block]:
        tested = [each for each in self.commits if each.verdict != Verdict.UNTESTED]
        urgent = sorted(tested, key=lambda each: each.commit not in self.culprits)
        shown = {each.commit for each in urgent[:MAX_ROWS]}
        top = max((level.height or 0 for level in self._levels.values()), default=0) or 1
        rows = [self._row(each, top) for each in tested if each.commit in shown]
        figures = (shortened(self.figure, 30), "change", _INTERVAL)
        words = ("commit", "verdict")
        table = Table(words, figures, rows, lead="change", picture="trend", is_waterfall=True)
        if self.unit == "ms":
            yield table._replace(minor=_INTERVAL)
            yield "The change and the trend are against the first commit, measured side by side."
        else:
            yield table.without(_INTERVAL)
        if len(tested) > MAX_ROWS:
            yield f"{MAX_ROWS} of {len(tested):,} commits are shown; JSON has all."
        if untested := len(self.commits) - len(tested):
            yield f"{counted(untested, 'other commit')} went unmeasured."
        notes = (Line(each.note, Tone.DOUBT) for each in self.commits if each.note)
        yield from itertools.islice(notes, _MOST_LISTED)

    def _row(self, commit: CommitVerdict, top: float) -> Row:
        level = self._levels.get(commit.commit)
        share = max(0, level.height or 0) / top if level else 0
        is_culprit = any(each.commits == [commit.commit] for each in self.regressions)
        verdict = "culprit" if is_culprit else commit.verdict
        interval = " to ".join(map(comparison.signed, commit.ci95_pct or [None]))
        cells = [
            level.texts[1] if level else MISSING,
            comparison.signed(commit.change_pct),
            interval,
        ]
        return Row(
            [Name(f"{commit.commit[:8]} {shortened(commit.subject, 40)}"), verdict, *cells],
            _TONES.get(Verdict(commit.verdict), Tone.PLAIN),
            [("bar", 0, share)] if share else [],
        )


def _explanation(regression: Regression) -> Iterator[Block]:
    if regression.comparison:
        outcome = regression.comparison._outcome
        found = outcome.comparison
        yield comparison.gate(found)
        if found.gate is Gate.PASS:
            yield Line(
                "It passes against the commit before it, so the slowdown may have built up over "
                f"several commits. {option('all', True)} charts them.",
                Tone.DOUBT,
            )
        yield comparison.headline(found).text
        yield f"A is {outcome.a} and B is {outcome.b}, on {comparison.conditions(outcome)}."
        yield comparison.table(found)
        yield from comparison.more_tables(found)
        yield from found.notes
    yield f"Files changed: {first_of(regression.files, _MOST_LISTED) or 'none'}"
