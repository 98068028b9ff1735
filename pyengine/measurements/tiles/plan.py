"""The `tiles` job: a bin's time is the pass scissored to it, less the pass scissored to nothing."""

from collections import Counter
from dataclasses import replace

from pyengine.capture.model import WorkKind
from pyengine.measurements.tiles.grid import Split, splits
from pyengine.measurements.tiles.options import TilesOptions
from pyengine.measurements.tiles.saved import (
    Bin,
    Grid,
    Overdraw,
    StageTime,
    StageType,
    Surface,
    TilesResult,
)
from pyengine.measurements.tiles.stages import without_each_stage
from pyengine.measurements.why.bench import Bench
from pyengine.measurements.why.layers import count_layers
from pyengine.replay.executor import Executor, OptionError
from pyengine.replay.means import combine
from pyengine.replay.picture import take_picture
from pyengine.replay.sampler import Means
from pyengine.replay.session import Progress, ReplaySession, is_narrow, open_session
from pyengine.replay.targets import Targets
from pyengine.replay.trial import NO_PIXELS, Trial
from pyengine.replay.variant import VariantError

# The finest grid gets this many times the time of any other measurement.
_FINEST_WEIGHT = 8
_PASSES_IN_DEFAULT_TIME = 8
_LONGER_ON_A_COARSE_CLOCK = 2
_MARGIN_OF_PASS = 0.01
_MARGIN_OF_BIN = 0.03
# A coarse grid is a preview, and the next one is waiting.
_MARGIN_OF_COARSE_BIN = 0.1


async def run(executor: Executor, asked: TilesOptions, progress: Progress) -> TilesResult:
    """Freezes a frame, and times the tiles of its render passes."""
    async with open_session(executor, asked.seconds, progress) as session:
        return await _trace(session, asked)


async def _trace(session: ReplaySession, asked: TilesOptions) -> TilesResult:
    chosen, infos = session.choose_passes(asked.pass_name), session.frame.passes
    to_split = {
        index: splits(target.width, target.height, *asked.grid)
        for index in chosen
        for target in infos[index].attachments[:1]
    }
    if not to_split:
        what = "This frame has no" if asked.pass_name is None else f"'{asked.pass_name}' is not a"
        raise OptionError(f"{what} render pass, so it has no tiles. Time its draws instead.")
    weight = len(chosen) + sum(len(grids) - 1 + _FINEST_WEIGHT for grids in to_split.values())
    scale = len(to_split) / _PASSES_IN_DEFAULT_TIME
    await session.begin(scale=scale, weight=weight, coarse_scale=_LONGER_ON_A_COARSE_CLOCK)
    surfaces: dict[int, Surface] = {}

    def result() -> TilesResult:
        frame = session.frame.recorded
        return TilesResult(frame.number, tuple(surfaces.values()), session.quality, frame.stream)

    async def refine(index: int, finest_weight: float) -> None:
        split = to_split[index].pop(0)
        finest = not to_split[index]
        grid = await _grid(
            session, surfaces[index], split, finest_weight if finest else 1, finest=finest
        )
        surfaces[index] = replace(surfaces[index], grids=(*surfaces[index].grids, grid))
        if asked.previews and any(to_split.values()):
            session.show(result())

    ids = _surface_ids(session, len(infos))
    for index, name in chosen.items():
        info = infos[index]
        bare = Surface(index, name, info.kind, None, (), ids[index])
        bare = replace(bare, first=index == ids.index(0), attachments=info.attachments)
        if targets := session.frame.targets(index):
            surfaces[index] = await _render_pass(session, bare, targets, asked)
            await refine(index, _FINEST_WEIGHT)
        else:
            surfaces[index] = await _other_work(session, bare)
    weights = _finest_weights([surfaces[index] for index in to_split if to_split[index]])
    while any(to_split.values()):
        for index in filter(to_split.get, weights):
            await refine(index, weights[index])
    # Last, so that no compiling takes time from the tiles.
    for index in to_split if asked.overdraw else ():
        session.announce(f"{chosen[index]}, counting layers")
        surfaces[index] = replace(surfaces[index], overdraw=await _overdraw(session, index))
    return result()


async def _overdraw(session: ReplaySession, index: int) -> Overdraw:
    if not (facts := session.frame.facts(index)):
        return Overdraw(reason="It draws nothing.")
    with session.frame.at(index) as whole:
        try:
            found = await count_layers(Bench(session.frame, index, whole, facts), range(len(facts)))
        except VariantError as error:
            return Overdraw(reason=error.reason)
    return Overdraw(found.coverage, found.map)


def _finest_weights(surfaces: list[Surface]) -> dict[int, float]:
    """Returns each pass's share of the job's time for its finest grid, the costliest first.

    Most of the time goes to the passes where the frame's time goes.
    """
    costs = {s.index: s.alone.mean_ms if s.alone else 0 for s in surfaces}
    usual_ms = sum(costs.values()) / max(1, len(costs))
    return {
        index: _FINEST_WEIGHT * (0.25 + 0.75 * (costs[index] / usual_ms if usual_ms else 1))
        for index in sorted(costs, key=lambda index: -costs[index])
    }


def _surface_ids(session: ReplaySession, steps: int) -> list[int | None]:
    known: dict[tuple[int, ...], int] = {}
    ids: list[int | None] = []
    for targets in map(session.frame.targets, range(steps)):
        textures = tuple(targets.textures(loaded_only=False)) if targets else ()
        ids.append(known.setdefault(textures, len(known)) if textures else None)
    return ids


def _all_within_a_share_of_the_pass(means: Means) -> bool:
    longest_ms = max((mean.value_ns / 1e6 for mean in means.values() if mean), default=0)
    return all(is_narrow(means.of(trial), _MARGIN_OF_PASS * longest_ms) for trial in means)


async def _other_work(session: ReplaySession, surface: Surface) -> Surface:
    with session.frame.at(surface.index) as whole:
        means = await session.measure(surface.name, 1, [whole], _all_within_a_share_of_the_pass)
    stage = StageType.COMPUTE if surface.kind is WorkKind.COMPUTE else StageType.BLIT
    return replace(surface, alone=means.of(whole), stages=(StageTime(stage, means.of(whole)),))


async def _render_pass(
    session: ReplaySession, surface: Surface, targets: Targets, asked: TilesOptions
) -> Surface:
    with session.frame.at(surface.index, every_target=True) as whole:
        picture = await take_picture(session.frame, whole, targets, asked.picture_side)
        empty = whole.scissored(NO_PIXELS)
        without = without_each_stage(empty, targets)
        if session.frame.recorded.adapter.tile_based:
            # They are timed under an empty scissor, where such a GPU may skip tiles and varyings.
            session.leave_out("a pass's binning, loads, clears, stores and resolves")
            without = {}
        means = await session.measure(
            f"{surface.name}, stages",
            1,
            [whole, empty, empty, *without.values()],
            _all_within_a_share_of_the_pass,
        )
    return replace(
        surface,
        alone=means.of(whole),
        stages=tuple(StageTime(stage, means.of(empty, less=t)) for stage, t in without.items()),
        layer=targets.view(next(iter(targets))).layer,
        picture=picture,
    )


def _without_dear_clears(session: ReplaySession, surface: Surface, whole: Trial) -> Trial:
    """Returns the trial with its colour loaded and not cleared, if the clear has a cost.

    A clear can cost as much as 30 small tiles, and would leave no time to repeat them.
    """
    targets = session.frame.targets(surface.index)
    clear = next((stage.time for stage in surface.stages if stage.type is StageType.CLEAR), None)
    if not (targets and clear and clear.above_noise):
        return whole
    # Depth is still cleared, since it decides what is drawn.
    return replace(whole, descriptor=targets.swapped(("loadOp",), "clear", "load").descriptor)


async def _grid(
    session: ReplaySession, surface: Surface, split: Split, weight: float, *, finest: bool
) -> Grid:
    with session.frame.at(surface.index) as whole:
        fixed = whole.scissored(NO_PIXELS)
        lean = _without_dear_clears(session, surface, whole) if session.clock_is_coarse else whole
        empty = fixed if lean is whole else lean.scissored(NO_PIXELS)
        tiles = [lean.scissored(rectangle) for rectangle, _ in split.bins]
        # The fixed cost is taken from every bin, so its error counts that many times in the sum.
        turns = 1 + len(tiles) // 4
        repeats = await session.repeats_for([*[empty] * turns, *tiles], weight)
        empty, *tiles = (trial.repeated(repeats) for trial in (empty, *tiles))

        def precise(means: Means) -> bool:
            times = list(filter(None, (means.of(tile, less=empty) for tile in tiles)))
            usual_ms = sum(time.mean_ms for time in times) / len(tiles)
            margin = _MARGIN_OF_BIN if finest else _MARGIN_OF_COARSE_BIN
            return all(is_narrow(time, margin * max(time.mean_ms, usual_ms)) for time in times)

        unrepeated = [whole, *[whole, fixed, fixed] * (0 if empty is fixed else 1 + repeats // 4)]
        what = f"{surface.name}, {split.columns}x{split.rows}"
        means = await session.measure(
            what, weight, [*unrepeated, *[empty] * turns, *tiles], precise
        )
    bins = tuple(
        Bin(*rectangle, base_tiles, means.of(tile, less=empty))
        for (rectangle, base_tiles), tile in zip(split.bins, tiles, strict=True)
    )
    weights = Counter([fixed, *tiles])
    weights[empty] -= len(tiles)
    total = combine((weight, means[trial]) for trial, weight in weights.items() if weight)
    return Grid(split.columns, split.rows, bins, means.of(fixed), total, means.of(whole))
