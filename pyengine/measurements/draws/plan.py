"""The `draws` job: a draw's time is what it adds to the replay of the draws before it."""

from collections.abc import Sequence
from dataclasses import replace

from pyengine.capture.estimate import Estimate
from pyengine.grouping import grouped
from pyengine.measurements.draws.chain import Chain
from pyengine.measurements.draws.options import DrawsOptions
from pyengine.measurements.draws.saved import DrawsResult, DrawTime, PassDraws
from pyengine.replay.executor import Executor
from pyengine.replay.naming.groups import group_name, identity_of
from pyengine.replay.outline import Facts
from pyengine.replay.picture import find_owners, take_picture
from pyengine.replay.rows import (
    MAX_SINGLE_DRAWS,
    RANGES,
    Ranges,
    Rows,
    as_ranges,
    choose_rows,
    every_draw,
)
from pyengine.replay.sampler import MIN_ROUNDS, Means
from pyengine.replay.search import survey
from pyengine.replay.session import Progress, ReplaySession, is_narrow, open_session
from pyengine.replay.trial import Trial
from pyengine.replay.variant import VariantError

_MARGIN_OF_PASS = 0.01
_PASSES_IN_DEFAULT_TIME = 3
_SEARCH_SHARE = 0.2
# Of the whole pass, for a prefix of it. More than half, since costly draws may come early.
_USUAL_TRIAL = 0.75
# A draw leaves its group if it costs this many times what the others do, on average.
_OUTLIER = 4
_MOST_LISTED = 100
# Each takes a pass and a look at every pixel of the picture.
_MOST_SLICES = {False: 2048, True: 128}


async def run(executor: Executor, asked: DrawsOptions, progress: Progress) -> DrawsResult:
    """Freezes a frame, and times its draws and dispatches."""
    async with open_session(executor, asked.seconds, progress) as session:
        chosen = session.choose_passes(asked.pass_name)
        facts = {index: session.frame.facts(index) for index in chosen}
        # Each row is one more replay in every round.
        weights = {index: 2 + _row_count(len(facts[index])) for index in chosen}
        await session.begin(
            scale=len(chosen) / _PASSES_IN_DEFAULT_TIME, weight=sum(weights.values())
        )
        passes = []
        for index, name in chosen.items():
            with session.frame.at(index) as whole:
                bare = PassDraws(
                    index, name, session.frame.passes[index].kind, None, None, (), None
                )
                passes.append(
                    await _measure(session, bare, whole, facts[index], weights[index], asked)
                )
        frame = session.frame.recorded
        return DrawsResult(frame.number, tuple(passes), session.quality, frame.stream, frame.frames)


def _row_count(draws: int) -> int:
    return draws if draws <= MAX_SINGLE_DRAWS else 2 * RANGES


async def _measure(
    session: ReplaySession,
    item: PassDraws,
    whole: Trial,
    facts: list[Facts],
    weight: int,
    asked: DrawsOptions,
) -> PassDraws:
    def precise(means: Means) -> bool:
        alone = means.of(whole)
        margin_ms = _MARGIN_OF_PASS * alone.mean_ms if alone else 0
        return all(is_narrow(means.of(trial), margin_ms) for trial in means)

    if whole.outline is None:
        means = await session.measure(item.name, weight, [whole], precise)
        return replace(item, alone=means.of(whole))
    rows, targets = every_draw(facts), session.frame.targets(item.index)
    hides = bool(targets and facts[1:]) and session.frame.recorded.adapter.tile_based
    if len(facts) > MAX_SINGLE_DRAWS:
        session.announce(f"{item.name}, looking for costly draws")
        found = await survey(session, whole, targets, _SEARCH_SHARE * session.seconds_for(weight))
        round_s = _USUAL_TRIAL * (await session.try_out([whole])).wall_ms / 1000
        trials = session.seconds_for(weight) / (MIN_ROUNDS + 1) / round_s / (1 + hides)
        rows = choose_rows(facts, found, trials, regroup=targets is not None)
    chain = Chain(whole, rows)
    if hides:
        try:
            await chain.keep_later_draws(session.frame.pipelines, facts)
        except VariantError as error:
            session.leave_out(f"what later draws hide in {item.name} ({error.reason.rstrip('.')})")
    repeats = await session.repeats_for(chain.every, weight) if facts else 1
    chain.repeat(repeats)
    # The last prefix does the same as `whole`. Sampled apart, each is a check on the other.
    unrepeated = [whole, chain.empty] * repeats if repeats > 1 else [whole]
    means = await session.measure(item.name, weight, [*unrepeated, *chain.every], precise)
    draws = tuple(
        _row(facts, indices, chain.time(means, [link]))
        for indices, link in zip(rows.ranges, chain.ranges, strict=True)
    )
    item = replace(
        item,
        alone=means.of(whole),
        fixed=means.of(chain.empty),
        draws=draws,
        total=chain.time(means, [chain.all], with_fixed=True),
        groups=_groups(facts, rows, chain, means, draws),
    )
    if not (asked.picture_side and targets and facts):
        return item
    slices = _slices(rows, _MOST_SLICES[session.frame.recorded.adapter.software])
    return replace(
        item,
        picture=await take_picture(session.frame, whole, targets, asked.picture_side),
        owners=await find_owners(session.frame, whole, targets, asked.picture_side, slices),
    )


def _groups(
    facts: list[Facts], rows: Rows, chain: Chain, means: Means, ranges: Sequence[DrawTime]
) -> tuple[DrawTime, ...]:
    places = grouped(range(len(rows.cells)), lambda place: rows.cells[place].group)
    mean_ms = [time.mean_ms if (time := chain.time(means, [link])) else 0 for link in chain.cells]
    alone = {row.first: row.time for row in ranges if row.count == 1}
    gathered = []
    for together in places.values():
        all_ms = sum(mean_ms[place] for place in together)
        others = max(1, sum(len(rows.cells[place].draws) for place in together) - 1)
        outliers = [
            place
            for place in together
            if len(rows.cells[place].draws) == 1
            and (time := alone.get(rows.cells[place].draws[0]))
            and time.ci95_ms[0] > _OUTLIER * max(0, all_ms - time.mean_ms) / others
        ]
        gathered += [[place] for place in outliers]
        gathered.append([place for place in together if place not in outliers])
    groups = []
    for together in filter(None, gathered):
        draws = sorted(draw for place in together for draw in rows.cells[place].draws)
        time = chain.time(means, [chain.cells[place] for place in together])
        listed = sorted(draws, key=lambda draw: draw not in alone)[:_MOST_LISTED]
        groups.append(
            replace(
                _row(facts, draws, time, _group_name(facts, draws)),
                members=tuple((indices.start, indices.stop) for indices in as_ranges(draws)),
                draws=tuple(_row(facts, [d], alone.get(d)) for d in sorted(listed) if draws[1:]),
            )
        )
    return tuple(sorted(groups, key=lambda group: -group.time.mean_ms if group.time else 0))


def _group_name(facts: list[Facts], draws: Sequence[int]) -> str:
    own = [facts[draw] for draw in draws]
    if len({each.pipeline_key for each in own}) > 1 and len({each.stem for each in own}) > 1:
        return f"{len(draws):,} other draws"
    return group_name(facts, draws)


def _row(
    facts: list[Facts], draws: Sequence[int], time: Estimate | None, name: str = ""
) -> DrawTime:
    own = [facts[draw] for draw in draws]
    name = name or own[0].name + (f" to {own[-1].name} ({len(own)})" if own[1:] else "")
    pipelines = len({each.pipeline_key for each in own})
    triangles, instances = (
        None if None in counts else sum(filter(None, counts))
        for counts in ([each.triangles for each in own], [each.instances for each in own])
    )
    pipeline = own[0].pipeline if pipelines == 1 else f"{pipelines} pipelines"
    row = DrawTime(name, draws[0], len(own), time, pipeline, triangles, instances)
    return replace(row, identity=identity_of(facts, draws))


def _slices(rows: Rows, most: int) -> list[Ranges]:
    """Returns the slices to time.

    There is one for each draw if there is time, or else parts of cells, so none has two groups.
    """
    count = rows.ranges[-1].stop
    if count <= most:
        return [(range(draw, draw + 1),) for draw in range(count)]
    size = -(-count // most)
    return [
        as_ranges(cell.draws[start : start + size])
        for cell in rows.cells
        for start in range(0, len(cell.draws), size)
    ]
