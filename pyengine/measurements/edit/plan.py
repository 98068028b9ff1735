"""The `try` job: an edited shader against the original, on the same frame and in turns."""

from collections.abc import Sequence
from dataclasses import replace

from pyengine.measurements.edit.changes import changes
from pyengine.measurements.edit.copies import across_copies, added_time, compile_copies
from pyengine.measurements.edit.difference import changed_lines
from pyengine.measurements.edit.hangs import HangWatch
from pyengine.measurements.edit.options import TryOptions
from pyengine.measurements.edit.saved import TryResult
from pyengine.measurements.lines.saved import MAX_CODE_BYTES
from pyengine.measurements.lines.shaders import Shaders, Use
from pyengine.replay.executor import Executor, OptionError
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.means import Mean, combine
from pyengine.replay.sampler import Means
from pyengine.replay.session import Progress, ReplaySession, is_narrow, open_session
from pyengine.replay.timer import now_ms
from pyengine.replay.trial import Trial
from pyengine.replay.variant import Variant, VariantError

_TIME_SCALE = 2
_MARGIN_OF_PASS = 0.002
_LEAST_CHANGE_PCT = 1
_SAME_WITHIN_PCT = 5
# From a 95% interval to one of about 99.7%, so that noise is very seldom called a change.
_WIDER = 1.5
# Fewer samples than this may all have missed the slow ones, and then understate the noise.
_FEW = 10

#: A pass's time, and what the edit adds to it.
Pair = tuple[Mean | None, Mean | None]


async def run(executor: Executor, asked: TryOptions, progress: Progress) -> TryResult:
    """Freezes a frame, and runs it with the edited shader and with the original."""
    if len(asked.code) > MAX_CODE_BYTES:
        raise OptionError(f"{asked.file} is over {MAX_CODE_BYTES // 2**20} MiB.")
    watch = HangWatch(asked.file, asked.timeout_s, progress)
    async with open_session(executor, asked.seconds, watch.progress) as session:
        frame, names = session.frame, session.choose_passes(None)
        uses = (await Shaders.of(frame)).find(asked.shader)
        progress(0, "compiling", None)
        # The original is compiled again too, so that both are bound in the same way.
        unedited = [
            await _trials(frame, c) for c in await compile_copies(frame, uses, uses[0].code)
        ]
        try:
            copies = await compile_copies(frame, uses, asked.code)
            every_edited = [await _trials(frame, copy) for copy in copies]
        except VariantError as error:
            raise OptionError(_complaint(asked, error)) from None
        if not (edited := every_edited[0]):
            raise OptionError(f"The frame sets '{asked.shader}', but never draws with it.")
        await _let_write(frame, uses, asked.code, copies[0])
        start_ms = now_ms()
        await session.begin(scale=_TIME_SCALE, weight=len(edited))
        async with watch.running((now_ms() - start_ms) / 1000):
            session.announce("running the edit")
            sides = list(zip(unedited, every_edited, strict=True))
            pairs = [
                await _time(session, i, names[i], [(a[i], b[i]) for a, b in sides]) for i in edited
            ]
            session.announce("comparing the outputs")
            outputs, picture = await changes(frame, edited, asked.picture_side)
        before, added = (combine((1, pair[side]) for pair in pairs) for side in (0, 1))
        after = combine((1, mean) for pair in pairs for mean in pair)
        change_pct = ci95_pct = None
        if before and added and before.above_noise:
            scale = 100 / before.mean_ms
            change_pct = scale * added.mean_ms
            ci95_pct = scale * added.ci95_ms[0], scale * added.ci95_ms[1]
        return TryResult(
            frame.recorded.number,
            asked.shader,
            tuple(names[index] for index in edited),
            before,
            after,
            change_pct,
            ci95_pct,
            verdict(ci95_pct, added.samples if added else 0),
            outputs,
            picture,
            session.quality,
            frame.recorded.stream,
            frame.recorded.frames,
            changed_lines(uses[0].code, asked.code),
        )


def _complaint(asked: TryOptions, error: VariantError) -> str:
    if not error.line:
        return f"{asked.file}: {error}"
    text = "".join(asked.code.split("\n")[error.line - 1 : error.line])
    return f"{asked.file}, {error}, in `{text[max(0, error.column - 61) :][:120].strip()}`"


def verdict(ci95_pct: tuple[float, float] | None, samples: int) -> str:
    """Returns "faster", "slower", "same" or "unclear" for the interval of a change."""
    if ci95_pct is None:
        return "unclear"
    low, high = ci95_pct
    change, margin = (low + high) / 2, (high - low) / 2
    if abs(change) >= max(_LEAST_CHANGE_PCT, (_WIDER if samples >= _FEW else 2 * _WIDER) * margin):
        return "slower" if change > 0 else "faster"
    return "same" if max(-low, high) <= _SAME_WITHIN_PCT else "unclear"


async def _trials(frame: FrozenFrame, variants: list[Variant]) -> dict[int, Trial]:
    """Returns a trial with the variants swapped in, for each pass that uses one of them."""
    handles = {variant.original.handle for variant in variants}
    return {
        index: await frame.pipelines.swapped(frame.command_lists[frame.place(index)], variants)
        for index in range(len(frame.steps))
        if any(each.pipeline_key in handles for each in frame.facts(index))
    }


async def _let_write(
    frame: FrozenFrame, uses: Sequence[Use], code: str, variants: list[Variant]
) -> None:
    """Has the frame put back whatever the edited code may write.

    An edit may write to what the original only reads, which then has to be put back too.
    """
    for variant in variants:
        stages = {use.stage: code for use in uses if use.original is variant.original}
        written = frame.pipelines.written_by(variant, stages)
        for index in range(len(frame.steps)) if written else ():
            if any(each.pipeline_key == variant.original.handle for each in frame.facts(index)):
                await frame.let_write(index, written)


async def _time(
    session: ReplaySession, index: int, name: str, copies: Sequence[tuple[Trial, Trial]]
) -> Pair:
    """Times one pass with the original and with the edit.

    `copies` has the pass with each copy of the original, and with one of the edit.
    """
    with session.frame.at(index) as whole:
        trials = [replace(each, restoring=whole.restoring) for pair in copies for each in pair]
        repeats = await session.repeats_for(trials, 1)
        trials = [each.repeated(repeats) for each in trials]
        pairs = list(zip(trials[::2], trials[1::2], strict=True))

        def pair_of(means: Means) -> Pair:
            added = [added_time(means, *pair, session.step_ns) for pair in pairs]
            before, after = ([means[each] for each in trials[side::2]] for side in (0, 1))
            return across_copies(before), across_copies(added, before, after)

        def precise(means: Means) -> bool:
            own, added = (combine([(1, mean)]) for mean in pair_of(means))
            return is_narrow(added, _MARGIN_OF_PASS * own.mean_ms if own else 0)

        return pair_of(await session.measure(name, 1, trials, precise))
