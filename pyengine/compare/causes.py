"""Names the draw groups, kernels or phases of start-up that grew, from a result of each side."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from pyengine.capture.estimate import Estimate
from pyengine.compare.verdicts import Cause
from pyengine.measurements.draws.saved import DrawTime, PassDraws
from pyengine.measurements.kernels.saved import KernelsResult
from pyengine.measurements.startup.saved import Part, Visit

#: It stands where a draw's cause has its pass.
START = "(start-up)"
_MOST_NAMED = 3
# Of the largest growth.
_NOTABLE = 0.2

#: What may tell that two groups are one, surest first. A change can alter any of these.
_IDENTITIES: Sequence[Callable[[DrawTime], Hashable]] = (
    lambda row: row.identity.object and (row.identity.id, row.triangles),
    lambda row: row.identity.object and row.identity.id,
    lambda row: row.identity.object,
    lambda row: (row.pipeline, row.triangles, row.first),
    lambda row: (row.pipeline, row.triangles and row.triangles // row.count),
    lambda row: row.name,
    lambda row: row.pipeline,
    lambda row: (row.count, row.triangles),
    lambda row: row.first,
)


def draw_causes(a: PassDraws, b: PassDraws) -> list[Cause]:
    """Returns the few draw groups of a pass that grew most from A to B, beyond the noise."""
    pairs = _matched(a.groups or a.draws, b.groups or b.draws)
    rows = [(new.name, old.time if old else None, new.time) for old, new in pairs]
    return largest_growths(b.name, [*rows, ("load, clear and store", a.fixed, b.fixed)])


def kernel_causes(a: KernelsResult, b: KernelsResult) -> list[Cause]:
    """Returns the few kernels that grew most from A to B, whichever passes they run in."""
    before = {kernel.name: kernel.time for kernel in a.kernels}
    return largest_growths(
        None, [(each.name, before.get(each.name), each.time) for each in b.kernels]
    )


def start_causes(a: Visit, b: Visit) -> list[Cause]:
    """Returns the few phases of a start that grew most, each with what grew most in it.

    Only phases are held against each other, since a build renames its files.
    """
    before = {(each.cause.phase, each.cause.name): each for each in (*a.causes, *a.phases)}

    def growth_ms(part: Part) -> float:
        old = before.get((part.cause.phase, part.cause.name))
        return part.time.mean_ms - (old.time.mean_ms if old else 0)

    def name(phase: Part) -> str:
        inside = (each for each in b.causes if each.cause.phase is phase.cause.phase)
        lead = max(inside, key=growth_ms, default=None)
        if lead is None or growth_ms(lead) < growth_ms(phase) / 2:
            return phase.cause.phase.value
        where = f", {lead.cause.source}" if lead.cause.source else ""
        return f"{phase.cause.phase.value}: {lead.cause.name}{where}"

    def time(part: Part | None, visit: Visit) -> Estimate | None:
        if part is None or part.time.ci95_ms is None:
            return None
        return Estimate(part.time.mean_ms, part.time.ci95_ms, len(visit.loads_ms))

    return largest_growths(
        START, [(name(x), time(before.get((x.cause.phase, "")), a), time(x, b)) for x in b.phases]
    )


def _matched(
    a: Sequence[DrawTime], b: Sequence[DrawTime]
) -> Iterator[tuple[DrawTime | None, DrawTime]]:
    for identity in _IDENTITIES:
        in_a, in_b = (Counter(map(identity, side)) for side in (a, b))
        old = {key: row for row in a if in_a[key := identity(row)] == in_b[key] == 1}
        old.pop(None, None)
        yield from ((old[identity(row)], row) for row in b if identity(row) in old)
        a, b = ([row for row in side if identity(row) not in old] for side in (a, b))
    yield from ((None, row) for row in b)


def largest_growths(
    pass_name: str | None, rows: Iterable[tuple[str, Estimate | None, Estimate | None]]
) -> list[Cause]:
    """Returns the few rows that grew most beyond the noise. Each has a name and both times."""
    grown = []
    for name, old, new in rows:
        if new:
            more_ms = new.mean_ms - (old.mean_ms if old else 0)
            margin = math.hypot(new.margin_ms, old.margin_ms if old else 0)
            growth = Estimate(more_ms, (more_ms - margin, more_ms + margin), new.samples)
            grown.append(Cause(pass_name, name, old.mean_ms if old else None, new.mean_ms, growth))
    grown.sort(key=lambda cause: -cause.growth.mean_ms)
    return [
        cause
        for cause in grown[:_MOST_NAMED]
        if cause.growth.above_noise and cause.growth.mean_ms >= _NOTABLE * grown[0].growth.mean_ms
    ]
