"""Plans the experiments of each costly pass, times them in turns, and ranks what they save."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyengine.capture.estimate import Estimate, is_impossible
from pyengine.measurements.why import outliers, settings, shading, unused
from pyengine.measurements.why.bench import MOST_PIPELINES, Bench, Experiment, Pair
from pyengine.measurements.why.calls.pricing import price_calls
from pyengine.measurements.why.calls.saved import CallPrices
from pyengine.measurements.why.layers import Layers, count_layers
from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.picture import Draws, frame_picture
from pyengine.measurements.why.saved import MORE_SECONDS, Finding, FramePicture, Kind, WhyResult
from pyengine.measurements.why.suspects import pass_times_ns, suspects
from pyengine.measurements.why.waste import frame_wide, mipmaps, unchanged
from pyengine.replay.executor import Executor, ReplayError, Wanted
from pyengine.replay.frame import COMPUTE, RENDER
from pyengine.replay.means import combine
from pyengine.replay.naming.groups import identity_of
from pyengine.replay.rewrites.limits import limit_of
from pyengine.replay.sampler import Means
from pyengine.replay.search import survey
from pyengine.replay.session import Progress, ReplaySession, is_narrow, open_session
from pyengine.replay.trial import Trial
from pyengine.replay.variant import VariantError

_TIME_SCALE = 1.5
_PLAYTHROUGH_SHARE = 0.1
_SEARCH_SHARE = 0.2
# Of the least saving that matters: rough times may be that much too low, and intervals that wide.
_ROUGHNESS = 0.7
_MARGIN = 0.2
# Of the frame, whose own time has noise too. A larger saving is not that of one change.
_MOST_SAVED = 1.25
_NO_TIME = "The GPU gave no time for it."


class _Measured(NamedTuple):
    finding: Finding
    #: As in `Experiment`.
    outputs: tuple[int, ...]
    draws: Draws


async def run(executor: Executor, asked: WhyOptions, progress: Progress) -> WhyResult:
    """Freezes a frame, and finds what each experiment on it saves."""
    executor.wanted = Wanted(dispatches=asked.dispatches, calls=True)
    async with open_session(executor, asked.seconds, progress) as session:
        inquiry = _Inquiry(session)
        await inquiry.measure()
        watch = unchanged.Watch(session.frame)
        await watch.begin(inquiry.doubted(Kind.UNCHANGED))
        calls, untold = await price_calls(session, inquiry.gpu_ms, asked.seconds)
        picture = await inquiry.picture(asked, calls)
    executor.wanted = replace(executor.wanted, calls=False)
    # Only now does the source run again, and so get the chance to read what it has not yet.
    sameness = await watch.finish(
        inquiry.gpu_ms, lambda done: progress(done, "watching what changes", None)
    )
    # Last, since the frames of every watch before it count too.
    frames = await unused.watch(
        executor,
        inquiry.doubted(Kind.UNUSED),
        lambda done: progress(done, "watching what is read", None),
    )
    result = inquiry.result(frames, sameness)
    return replace(result, calls=calls, picture=picture, untold=(*result.untold, *untold))


class _Inquiry:
    def __init__(self, session: ReplaySession) -> None:
        self._session, self._frame = session, session.frame
        if not self._frame.passes:
            raise ReplayError("The frame has no render or compute pass to replay.")
        self._names = session.choose_passes(None)
        self._pass_ms: list[float] = []
        self._untold: list[str] = []
        self.measured: list[_Measured] = []

    @property
    def gpu_ms(self) -> float:
        return sum(self._pass_ms)

    @property
    def _least_ms(self) -> float:
        software = self._frame.recorded.adapter.software
        return outliers.least_ms(self.gpu_ms, software=software)

    def matters(self, finding: Finding) -> bool:
        return finding.saving.above_noise and finding.saving_ms >= self._least_ms

    def doubted(self, kind: Kind) -> list[unused.Outputs]:
        """Returns the outputs that have to be watched, before savings of this kind can be told."""
        own = (each for each in self.measured if each.finding.kind is kind)
        return [outputs for finding, outputs, _ in own if self.matters(finding)]

    async def measure(self) -> None:
        session, frame = self._session, self._frame
        await session.begin(scale=_TIME_SCALE, weight=1)
        session.announce("looking for costly passes")
        self._pass_ms = [
            ns / 1e6 for ns in await pass_times_ns(session, session.seconds_for(_PLAYTHROUGH_SHARE))
        ]
        uses = await frame.executor.uses(list(frame.recorded.resources))
        costly = {
            index: ms
            for index, ms in enumerate(self._pass_ms)
            if ms >= _ROUGHNESS * self._least_ms and frame.steps[index].on in (RENDER, COMPUTE)
        }
        wide = frame_wide.FrameWide(frame, self._pass_ms, _ROUGHNESS * self._least_ms)
        for index, ms in costly.items():
            weight = ms / sum(costly.values())
            with frame.at(index) as whole, contextlib.ExitStack() as cleanup:
                bench = Bench(frame, index, whole, frame.facts(index))
                session.announce(f"{self._names[index]}, preparing experiments")
                groups = await self._suspects(bench, weight, wide)
                if whole.on == RENDER:
                    experiments = await self._of_render_pass(bench, groups, cleanup)
                else:
                    experiments = await self._of_compute_pass(bench, groups)
                experiments += [*unused.unused(bench, uses), *unchanged.of_pass(bench)]
                await self._time(bench, experiments, weight)
        with contextlib.ExitStack() as cleanup:
            changes = await wide.changes(cleanup, self._noting)
            timed = await frame_wide.time_changes(session, changes, self._is_precise, self._noting)
        self._keep_frame_wide(timed)

    def _keep_frame_wide(self, timed: frame_wide.Times) -> None:
        for index, ms in timed.pass_ms.items():
            self._pass_ms[index] = ms
        for change, saving in timed.savings:
            kind, name = change.kind, self._names[change.pass_index]
            if saving is None:
                self._untold.append(f"{kind} of {change.draw or name}: {_NO_TIME}")
                continue
            # A canvas's size is not set where it is drawn to.
            facts = [] if kind is Kind.CANVAS else self._frame.facts(change.pass_index)
            identity = identity_of(facts, change.draws)
            finding = Finding(name, change.draw, kind, saving, change.evidence, None, identity)
            self.measured.append(
                _Measured(finding, change.outputs, {change.pass_index: change.draws})
            )

    def result(
        self, unread_frames: dict[unused.Outputs, int], sameness: unchanged.Sameness
    ) -> WhyResult:
        savings, gpu_ms = [], self.gpu_ms
        for finding, outputs, _ in self.measured:
            if finding.kind is Kind.UNCHANGED:
                if outputs in sameness.steady and self.matters(finding):
                    seen = replace(finding.evidence, frames=sameness.frames)
                    savings.append(replace(finding, evidence=seen))
                continue
            where = f"{finding.kind} of {finding.draw or finding.pass_name}"
            frames = unread_frames.get(outputs, -1) if outputs else None
            if not self.matters(finding):
                if finding.saving_ms >= self._least_ms:
                    self._untold.append(f"{where}: The saving is within noise. {MORE_SECONDS}")
            elif is_impossible(finding.saving, gpu_ms, _MOST_SAVED * gpu_ms):
                self._untold.append(
                    f"{where}: It saved more than the frame takes, so it changed other work too."
                )
            elif frames is None or frames >= unused.FEWEST_FRAMES:
                savings.append(replace(finding, evidence=replace(finding.evidence, frames=frames)))
            elif frames >= 0:
                self._untold.append(f"{where}: Unread so far, but {frames} frames are too few.")
        savings.sort(key=lambda each: -each.saving_ms)
        frame, recorded, findings = self._frame, self._frame.recorded, self._outliers(savings)
        timed = zip(frame.steps, self._pass_ms, strict=True)
        return WhyResult(
            recorded.number,
            gpu_ms,
            sum(ms for step, ms in timed if step.on == COMPUTE),
            tuple(findings),
            tuple(each for each in savings if each not in findings),
            tuple(self._untold),
            self._session.quality,
            recorded.stream,
            recorded.frames,
            seconds=self._session.seconds,
        )

    def _outliers(self, savings: Sequence[Finding]) -> list[Finding]:
        canvases = [
            a.width * a.height for p in self._frame.passes for a in p.attachments if a.canvas
        ]
        measured = [each.finding for each in self.measured]
        return outliers.select_outliers(savings, measured, self.gpu_ms, max(canvases, default=0))

    async def picture(self, asked: WhyOptions, calls: CallPrices | None) -> FramePicture | None:
        """Returns the frame's picture, with the objects that are likely to become problems."""
        if not asked.picture_side:
            return None
        drawn = [each for each in self.measured if each.finding.draw and self.matters(each.finding)]
        drawn.sort(key=lambda each: -each.finding.saving_ms)
        likely = self._outliers([each.finding for each in drawn])
        objects: dict[str, Draws] = {}
        for finding, _, draws in drawn:
            if finding in likely:
                objects.setdefault(finding.object, draws)
        priced = (each.subject.name for each in calls.fixes) if calls else ()
        for name in filter(None, (*priced, *asked.objects)):
            objects.setdefault(name, {})
        try:
            return await frame_picture(self._session, objects, asked.picture_side)
        except ReplayError as error:
            self._untold.append(f"the frame's picture: {error}")
            return None

    async def _suspects(
        self, bench: Bench, weight: float, wide: frame_wide.FrameWide
    ) -> list[list[int]]:
        if len(bench.facts) < 2:
            return [[0]] if bench.facts else []
        seconds = _SEARCH_SHARE * self._session.seconds_for(weight)
        found = await survey(self._session, bench.whole, self._frame.targets(bench.index), seconds)
        assert bench.whole.outline
        if bench.whole.on == COMPUTE:
            # Each slice has a pass's overhead, which the frame does not pay.
            scale = self._pass_ms[bench.index] / (sum(found.rough_ns) or 1)
            wide.dispatch_ms[bench.index] = [ns * scale for ns in found.rough_ns]
        least_ns = 1e6 * _ROUGHNESS * self._least_ms
        return suspects(bench.whole.outline, bench.facts, found.rough_ns, least_ns)

    @contextlib.contextmanager
    def _noting(self, what: str, where: str) -> Iterator[None]:
        try:
            yield
        except VariantError as error:
            self._untold.append(f"{what} of {where}: {error.reason}")

    def _trying(
        self, what: str, bench: Bench, draws: Sequence[int] = ()
    ) -> contextlib.AbstractContextManager[None]:
        return self._noting(what, bench.name(draws) if draws else self._names[bench.index])

    def _is_precise(self, saving: Estimate) -> bool:
        least_ms = self._least_ms
        margin_ms = _MARGIN * max(least_ms, saving.mean_ms / 4)
        return saving.ci95_ms[1] < least_ms or is_narrow(saving, margin_ms)

    async def _vertex(
        self, bench: Bench, draws: Sequence[int], layers: Layers | None
    ) -> list[Experiment]:
        if self._frame.recorded.adapter.tile_based:
            self._session.leave_out("vertex shaders, except in dense meshes and floods of draws")
            with self._trying("vertex", bench, draws):
                return await shading.geometry(bench, draws, layers)
            return []
        found = shading.vertex(bench, draws, layers)
        with self._trying("tiny triangles", bench, draws):
            found = await shading.coarsened(bench, draws, found)
        return [found]

    async def _layers(self, bench: Bench, draws: Sequence[int]) -> Layers | None:
        with self._trying("layers", bench, draws):
            return await count_layers(bench, draws)
        return None

    async def _of_render_pass(
        self, bench: Bench, groups: list[list[int]], cleanup: contextlib.ExitStack
    ) -> list[Experiment]:
        found, layered = [], []
        for draws in groups:
            layers = await self._layers(bench, draws)
            found += await self._vertex(bench, draws, layers)
            layered += await shading.overdraw(bench, draws, layers)
            with self._trying("mipmaps", bench, draws):
                found += await mipmaps.mipmaps(bench, draws, cleanup)
            with self._trying("fragment", bench, draws):
                found += await shading.fragment(bench, draws, layers)
        if not layered and 1 < len({each.pipeline_key for each in bench.facts}) <= MOST_PIPELINES:
            every = range(len(bench.facts))
            layered = await shading.overdraw(bench, every, await self._layers(bench, every))
        with self._trying("msaa", bench):
            found += await settings.msaa(bench, cleanup)
        return [*found, *layered, *settings.resolution(bench, cleanup)]

    async def _of_compute_pass(self, bench: Bench, groups: list[list[int]]) -> list[Experiment]:
        found = []
        for draws in groups:
            with self._trying("kernel", bench, draws):
                found.append(emptied := await shading.kernel(bench, draws))
                # Without it, the finding only lacks its limit, and `tune` gives the reason.
                with contextlib.suppress(VariantError):
                    found[-1] = await shading.with_limit(bench, emptied)
                found += await unchanged.of_kernel(bench, draws, emptied)
        with self._trying("dispatches", bench):
            found += await shading.dispatches(bench)
        return found

    async def _time(self, bench: Bench, experiments: list[Experiment], weight: float) -> None:
        session, name = self._session, self._names[bench.index]
        pairs = [pair for e in experiments for pair in (e.saving, e.also, e.rest, e.memory) if pair]
        trials = list(dict.fromkeys([bench.whole, *(t for pair in pairs for t in pair if t)]))
        repeats = await session.repeats_for(trials, weight)
        repeated: dict[Trial, Trial] = {trial: trial.repeated(repeats) for trial in trials}

        def time(means: Means, *parts: Pair | None) -> Estimate | None:
            weights = Counter[Trial]()
            for more, less in filter(None, parts):
                weights[repeated[more] if less else more] += 1
                # Metal does not time an empty pass. The draws then carry the fixed cost.
                if less and (less is not bench.empty or means[repeated[less]]):
                    weights[repeated[less]] -= 1
            terms = [(weight, means[trial]) for trial, weight in weights.items() if weight]
            return combine(terms) if terms else None

        def precise(means: Means) -> bool:
            savings = filter(None, (time(means, each.saving, each.also) for each in experiments))
            return all(map(self._is_precise, savings))

        listed = list(dict.fromkeys([bench.whole, *repeated.values()]))
        means = await session.measure(name, weight, listed, precise)
        if alone := means.of(bench.whole):
            self._pass_ms[bench.index] = alone.mean_ms
        for each in experiments:
            kind, draw, pair, evidence, rest_pair, outputs, layers, also, draws, *_ = each
            if (saving := time(means, pair, also)) is None:
                self._untold.append(f"{kind} of {draw or name}: {_NO_TIME}")
                continue
            rest, filling = time(means, rest_pair), time(means, also)
            shown = replace(evidence, rest_ms=rest.mean_ms if rest else None)
            shown = replace(shown, filling_ms=filling.mean_ms if filling else None)
            if memory := time(means, each.memory):
                limit = limit_of(rest, saving, memory, complete=each.memory_is_complete)
                shown = replace(shown, limit=limit, memory_ms=memory.mean_ms)
            identity = identity_of(bench.facts, draws)
            finding = Finding(name, draw, kind, saving, shown, layers, identity)
            self.measured.append(_Measured(finding, outputs, {bench.index: draws}))
