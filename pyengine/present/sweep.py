"""The times of one target at each value of a parameter."""

import math

from pyengine.capture.estimate import Estimate
from pyengine.compare.gate import CPU, RUN
from pyengine.compare.sweeps import Point, Swept
from pyengine.compare.verdicts import Change
from pyengine.present import comparison
from pyengine.present.conditions import adapter
from pyengine.present.model import (
    MAX_ROWS,
    Cell,
    Line,
    Name,
    Row,
    Section,
    Table,
    Terms,
    Times,
    Tone,
)
from pyengine.present.units import counted, duration, shortened

#: Two ratios that differ by less than this share read as the same.
_AGREEING = 0.02


def headline(swept: Swept) -> str:
    """Returns a sentence with the times at the first and the last value."""
    timed = [(point, lead) for point in swept.points if (lead := _lead(swept, point))]
    if not timed:
        return "Too few rounds were played to give times. Allow more seconds."
    what = "A run takes" if swept.each == "run" else f"GPU time for a {swept.each} is"
    ends = (
        f"{duration(lead.mean_ms, lead.margin_ms)} at {_label(swept, point)}"
        for point, lead in timed[:1] + timed[1:][-1:]
    )
    failed = sum(point.error is not None for point in swept.points)
    doubt = f" {counted(failed, 'value')} gave an error." if failed else ""
    return f"{what} {', and '.join(ends)}.{doubt}"


def errors(swept: Swept) -> list[str]:
    """Returns a sentence for each value that failed."""
    return [_error(swept, point) for point in swept.points if point.error]


def about(swept: Swept) -> Section:
    """Returns the section that says what was swept, and on what."""
    terms = {
        "Adapter": adapter(swept.adapter.name, swept.adapter.software),
        "Measured": f"{counted(swept.rounds, 'round')} of shuffled turns in {swept.seconds:.0f} s",
    }
    notes = [Line(note, Tone.DOUBT) for note in (*swept.notes, *errors(swept))]
    return Section(f"{swept.target}, by {swept.parameter}", [Terms(terms.items()), *notes])


def sections(swept: Swept) -> list[Section]:
    """Returns the table of values and the table of passes."""
    note = "A change is from the value before, round by round, so that drift cancels."
    return [
        Section(f"For one {swept.each}", [_values(swept), note]),
        Section("Passes", [_passes(swept)]),
    ]


def _lead(swept: Swept, point: Point) -> Estimate | None:
    return point.times.get(RUN) if swept.each == "run" else point.total


def _label(swept: Swept, point: Point) -> str:
    return f"{shortened(swept.parameter, 30)}={shortened(point.value, 30)}"


def _error(swept: Swept, point: Point) -> str:
    outcome = "has times that leave out any rejected work" if point.passes else "was not timed"
    cause = (point.error or "").partition("\n")[0]
    return f"{_label(swept, point)} {outcome}. {cause}"


def _mean(value: Estimate | None) -> Cell:
    return Times([value.mean_ms], margin_ms=value.margin_ms) if value else Times(None)


def _change_words(change: Change, before: Estimate | None, after: Estimate | None) -> str:
    """Words the change from one value to the next.

    Where a stall has moved the means in the table, it adds the two times that it rests on.
    """
    words = comparison.in_words(change)
    if not (before and after and change.a_ms and change.b_ms):
        return words
    if math.isclose(after.mean_ms * change.a_ms, before.mean_ms * change.b_ms, rel_tol=_AGREEING):
        return words
    return f"{words}, from {duration(change.a_ms)} to {duration(change.b_ms)} without stalls"


def _values(swept: Swept) -> Table:
    leads = [_lead(swept, point) for point in swept.points]
    longest = max((lead.ci95_ms[1] for lead in leads if lead), default=0) or 1
    rows, before = [], None
    for point, lead in zip(swept.points, leads, strict=True):
        bounds = Times(lead.ci95_ms, "", True, lead.margin_ms) if lead else Times(None)
        others = [point.total] * (swept.each == "run") + [point.times.get(CPU)]
        change = _change_words(point.change, before, lead) if point.change else ""
        before = lead or before
        change = "failed" if point.error and not point.passes else change
        cells = [Name(_label(swept, point)), _mean(lead), bounds, *map(_mean, others), change]
        marks = []
        if lead:
            low, high = (max(0, end) / longest for end in lead.ci95_ms)
            marks = [("bar", 0.0, lead.mean_ms / longest), ("range", low, high)]
        rows.append(Row(cells, marks=marks))
    first, *rest = ["wall ms"] * (swept.each == "run") + ["GPU ms", "CPU ms"]
    return Table(
        ("value",), (first, "95% interval", *rest, "change"), rows, lead=first, picture=" "
    )


def _passes(swept: Swept) -> Table:
    """The costliest first."""
    most: dict[str, float] = {}
    for point in swept.points:
        for name, time in point.passes.items():
            most[name] = max(most.get(name, 0), time.mean_ms if time else 0)
    names = sorted(most, key=lambda name: -most[name])
    rows = [
        Row([Name(name), *(_mean(point.passes.get(name)) for point in swept.points)])
        for name in names[:MAX_ROWS]
    ]
    if names[MAX_ROWS:]:
        rows.append(Row([f"and {len(names) - MAX_ROWS:,} more"]))
    # A heading is given a capital, which a value must not get.
    headings = [f"at {shortened(point.value, 30)}" for point in swept.points]
    return Table(("pass",), headings, rows)
