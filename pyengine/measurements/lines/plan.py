"""The `lines` job: a statement's time is what an edit of it changes, all else being the same."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace

from pyengine.capture.estimate import Estimate
from pyengine.measurements.lines.options import LinesOptions
from pyengine.measurements.lines.origins import line_sources
from pyengine.measurements.lines.saved import MAX_CODE_BYTES, LinesResult, LineTime, Stage
from pyengine.measurements.lines.shaders import Shaders
from pyengine.measurements.lines.statements import Outcome, StatementSearch, Yardstick
from pyengine.measurements.lines.subject import Subject, choose_subject
from pyengine.protocol import Remedy
from pyengine.replay.executor import Executor, OptionError, ReplayError
from pyengine.replay.frame import COMPUTE
from pyengine.replay.means import combine
from pyengine.replay.naming.groups import group_name, identity_of
from pyengine.replay.rewrites.trivial import flattened
from pyengine.replay.rows import as_ranges
from pyengine.replay.sampler import Means
from pyengine.replay.session import Progress, ReplaySession, is_narrow, open_session
from pyengine.replay.snapshot import Snapshot
from pyengine.replay.trial import NO_PIXELS, Trial
from pyengine.replay.variant import Original
from pyengine.shader.editing.edits import Editor
from pyengine.shader.listing import places
from pyengine.shader.syntax import parse
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Statement, reached

_TIME_SCALE = 3
_CHOOSING, _SPLITTING, _STATEMENTS = 1, 1, 10
_MARGIN_OF_TOTAL = 0.005
#: The cheaper stage of a module is taken apart too, if it has this much of the time.
_NOTABLE_STAGE = 0.02


async def run(executor: Executor, asked: LinesOptions, progress: Progress) -> LinesResult:
    """Freezes a frame, and times the statements of one of its shaders."""
    async with open_session(executor, asked.seconds, progress) as session:
        frame, passes = session.frame, session.choose_passes(asked.pass_name)
        await session.begin(scale=_TIME_SCALE, weight=_SPLITTING + _STATEMENTS)
        session.announce("looking for the costliest shader")
        seconds = session.seconds_for(_CHOOSING)
        subject = await choose_subject(session, list(passes), asked.draw, seconds)
        original = await frame.pipelines.read(subject.pipeline)
        if asked.stage and asked.stage not in original.shaders:
            own = " and ".join(original.shaders)
            raise OptionError(f"That pipeline has no {asked.stage} stage, only {own}.")
        with _readable():
            if _writes_memory(original):
                subject = replace(subject, draws=subject.draws[:1])
            async with _trials(session, subject, original, asked.stage) as (trial, without):
                total, stages = await _split(session, original, trial, without)
                listed = _stages_to_list(original, stages, asked.stage)
                total_ms = total.mean_ms if total and total.above_noise else 0
                yardstick = Yardstick(frozenset(subject.draws), trial, without, total_ms)
                lines = await _lines(session, original, yardstick, listed)
        stage, recorded = next(iter(listed)), frame.recorded
        return LinesResult(
            recorded.number,
            passes[subject.index],
            group_name(frame.facts(subject.index), subject.draws),
            (await Shaders.of(frame)).name(subject.pipeline, stage),
            original.shaders[stage].code,
            total,
            stages,
            lines,
            session.quality,
            recorded.stream,
            recorded.frames,
            identity_of(frame.facts(subject.index), subject.draws),
            session.seconds,
        )


@contextlib.contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except WgslError as error:
        raise ReplayError(f"GPU Lens cannot read this shader's WGSL, at {error}.") from None


def _editor(original: Original, stage: str) -> Editor:
    module = parse(original.shaders[stage].code)
    entry = module.entry(stage, original.entry_point(stage))
    assert entry
    return Editor(module, entry, stage)


def _writes_memory(original: Original) -> bool:
    """Returns whether a pipeline's shaders write to memory.

    If so, no work may follow an edited draw: it could loop on what that wrote.
    """
    for stage, shader in original.shaders.items():
        if len(shader.code) > MAX_CODE_BYTES:
            limit = f"{MAX_CODE_BYTES // 2**20} MiB"
            remedy = Remedy("Choose another with", ("pass_name", "draw"))
            raise OptionError(f"The shader is over {limit}.", remedy)
        entry = parse(shader.code).entry(stage, original.entry_point(stage))
        for symbol in reached(entry) if entry else ():
            hidden = symbol.type and (symbol.type.symbol or "storage" in symbol.type.text)
            if symbol.access == "read_write" or (symbol.space == "handle" and hidden):
                return True
    return False


@contextlib.asynccontextmanager
async def _trials(
    session: ReplaySession, subject: Subject, original: Original, stage: Stage | None
) -> AsyncIterator[tuple[Trial, Trial]]:
    """Yields a trial that ends with the subject, and the same without it."""
    frame, last = session.frame, subject.draws[-1]
    step = frame.steps[subject.index]
    with frame.at(subject.index) as whole:
        tile_based = frame.recorded.adapter.tile_based and "fragment" in original.shaders
        if tile_based and stage is not Stage.VERTEX and not _writes_memory(original):
            # Later draws hide its pixels too, and without it the draws behind it would be shaded.
            plain = [await flattened(frame.pipelines, original)]
            yield whole, await frame.pipelines.swapped(whole, plain, set(subject.draws))
        elif step.on != COMPUTE:
            # The draws before it decide which of its pixels are hidden.
            yield whole.prefix(last + 1), whole.only(as_ranges({*range(last)} - {*subject.draws}))
        elif not last:
            yield whole.prefix(1), whole.prefix(0)
        else:
            written = {handle: frame.recorded.resources[handle] for handle in step.storage}
            with contextlib.closing(Snapshot(frame.executor, written)) as before:
                frame.executor.run([whole.prefix(last), before.saving])
                alone = replace(whole, restoring=before.restoring)
                yield alone.only([range(last, last + 1)]), alone.prefix(0)


async def _split(
    session: ReplaySession, original: Original, trial: Trial, without: Trial
) -> tuple[Estimate | None, dict[Stage, Estimate]]:
    """The subject's time, and each stage's part of it."""
    trials = [trial, without]
    if "fragment" in original.shaders and session.frame.recorded.adapter.tile_based:
        session.leave_out("how a draw's time divides between its stages")
    elif "fragment" in original.shaders:
        trials += [each.scissored(NO_PIXELS) for each in trials]
    repeats = await session.repeats_for(trials, _SPLITTING)
    trials = [each.repeated(repeats) for each in trials]

    def weighed(means: Means, *weights: int) -> Estimate | None:
        # Metal does not time an empty pass, whose cost then stays in.
        terms = zip(weights, (means[each] for each in trials), strict=False)
        return combine((w, mean) for at, (w, mean) in enumerate(terms) if w and (mean or ~at & 1))

    def precise(means: Means) -> bool:
        total = weighed(means, 1, -1)
        return is_narrow(total, _MARGIN_OF_TOTAL * total.mean_ms if total else 0)

    means = await session.measure("timing the stages", _SPLITTING, trials, precise)
    total = weighed(means, 1, -1)
    found = {Stage(next(iter(original.shaders))): total} if len(original.shaders) == 1 else {}
    if trials[2:]:
        found = {
            Stage.VERTEX: weighed(means, 0, 0, 1, -1),
            Stage.FRAGMENT: weighed(means, 1, -1, -1, 1),
        }
    return total, {stage: time for stage, time in found.items() if time}


def _stages_to_list(
    original: Original, stages: dict[Stage, Estimate], asked: Stage | None
) -> dict[Stage, float]:
    """Returns the stages to list, the costliest first, each with its share of the job's time."""
    if asked or len(stages) < 2:
        return {asked or Stage([*original.shaders][-1]): 1}
    first, second = sorted(stages, key=lambda stage: -stages[stage].mean_ms)
    share = stages[second].mean_ms / (sum(each.mean_ms for each in stages.values()) or 1)
    one_module = original.shaders[first].code == original.shaders[second].code
    if one_module and stages[second].above_noise and share >= _NOTABLE_STAGE:
        return {first: 0.6, second: 0.4}
    return {first: 1}


async def _lines(
    session: ReplaySession, original: Original, yardstick: Yardstick, stages: dict[Stage, float]
) -> tuple[LineTime, ...]:
    rows: dict[int, LineTime] = {}
    for stage, share in stages.items():
        editor = _editor(original, stage)
        search = StatementSearch(session, editor, original, stage, yardstick)
        outcomes = await search.run(share * _STATEMENTS)
        sources = await line_sources(session.frame, original.shaders[stage])
        for statement, row in _rows(editor, original.shaders[stage].code, stage, outcomes):
            row = replace(row, depth=search.depth_of(statement), source=sources.get(row.line))
            # A function that both stages call is listed for the one in which it costs more.
            both = filter(None, (rows.get(statement.start), row))
            rows[statement.start] = max(both, key=lambda r: r.time.mean_ms if r.time else 0)
    return tuple(rows[start] for start in sorted(rows))


def _rows(
    editor: Editor, code: str, stage: Stage, outcomes: dict[Statement, Outcome]
) -> Iterator[tuple[Statement, LineTime]]:
    for statement, place in places(code, list(editor.edits)).items():
        function = editor.function_of[statement].name
        yield statement, LineTime(*place, function, stage, **outcomes[statement]._asdict())
