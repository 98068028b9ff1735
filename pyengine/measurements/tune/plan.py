"""The `tune` job: other workgroup sizes and constants for one kernel, on the frozen frame."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyengine.measurements.edit.hangs import HangWatch
from pyengine.measurements.kernels.plan import Kind, divide
from pyengine.measurements.lines.shaders import choices
from pyengine.measurements.lines.subject import Subject, choose_subject
from pyengine.measurements.tune.candidates import candidates
from pyengine.measurements.tune.dispatch import held
from pyengine.measurements.tune.limits import bandwidth_gb_s, find_limit
from pyengine.measurements.tune.options import TuneOptions, constant_values
from pyengine.measurements.tune.saved import Candidate, TuneResult
from pyengine.measurements.tune.search import Entrant, confirm, difference, rank, search
from pyengine.replay.executor import Executor, OptionError, ReplayError, Wanted
from pyengine.replay.frame import COMPUTE
from pyengine.replay.naming.groups import identity_of
from pyengine.replay.rewrites.outputs import compared
from pyengine.replay.rewrites.workgroups import Kernel, rescaled
from pyengine.replay.session import Progress, ReplaySession, open_session
from pyengine.replay.timer import now_ms
from pyengine.replay.variant import VariantError, entry_of, parsed
from pyengine.shader.compute.workgroup import Size, entries_affected, with_defaults

_TIME_SCALE = 3
#: The shares of the job's time.
_CHOOSING, _SEARCH, _CONFIRMING, _LIMIT, _BANDWIDTH = 0.05, 0.6, 0.23, 0.14, 0.03


async def run(executor: Executor, asked: TuneOptions, progress: Progress) -> TuneResult:
    """Freezes a frame, and searches for a faster version of one of its kernels."""
    values, tolerance = constant_values(asked.constant or ()), asked.tolerance or 0
    executor.wanted = Wanted(asked.run, asked.dispatches)
    watch = HangWatch("The kernel", asked.timeout_s, progress)
    async with open_session(executor, asked.seconds, watch.progress) as session:
        frame, start_ms, remarks = session.frame, now_ms(), list[str]()
        await session.begin(scale=_TIME_SCALE, weight=1)
        subject, kind = await _choose(session, asked.kernel)
        try:
            kernel = await Kernel.read(frame, subject.pipeline)
        except VariantError as error:
            raise ReplayError(f"'{kind.name[:80]}' cannot be tuned. {error.reason}") from None
        extents = [each for own in kernel.extents.values() for each in own.values()]
        extent = None if None in extents else kernel.extents[subject.index][subject.draws[0]]
        if extent is None:
            remarks.append("It has an indirect dispatch, so no other workgroup size was tried.")
        listed = candidates(kernel, extent, values)
        async with watch.running((now_ms() - start_ms) / 1000):
            async with held(session, kernel, subject) as dispatch:
                again = await dispatch.compare(dispatch.own)
                if not again.is_within(tolerance):
                    remarks.append(
                        f"The kernel disagrees with itself: {difference(frame, again)} "
                        "A candidate can only count with a tolerance above that."
                    )
                is_idle = (await dispatch.compare(dispatch.floor)).is_within(tolerance)
                entrants, original = await search(dispatch, listed, tolerance, _SEARCH, watch)
            winner = await _first_that_holds(session, kernel, entrants, tolerance)
            async with held(session, kernel, subject) as dispatch:
                best = await confirm(dispatch, winner, _CONFIRMING) if winner else None
                size = best.workgroup_size if best else kernel.size
                variant = (best and winner and winner.variant) or await kernel.resized(size)
                limits = await find_limit(dispatch, variant, size, _LIMIT, remarks.append)
        bandwidth = await bandwidth_gb_s(session, _BANDWIDTH)
        code = variant.original.shaders["compute"].code
        if best:
            code = with_defaults(parsed(code), best.constants)
            remarks += _doubts(kernel, best, code, is_idle=is_idle)

        def dispatched(candidate: Candidate) -> Candidate:
            return replace(candidate, workgroups=_workgroups(extent, candidate))

        return TuneResult(
            frame.recorded.number,
            kind.name,
            session.choose_passes(None)[subject.index],
            kernel.size,
            kind.workgroups,
            original,
            len(extents),
            best and dispatched(best),
            tuple(sorted((dispatched(each.candidate) for each in entrants), key=rank)),
            len(listed) - len(entrants),
            replace(limits, bound_bytes=kind.bound_bytes, bandwidth_gb_s=bandwidth),
            code,
            tuple(remarks),
            tolerance,
            session.quality,
            frame.recorded.stream,
            frame.recorded.frames,
            session.seconds,
            identity_of(frame.facts(subject.index), subject.draws),
        )


async def _choose(session: ReplaySession, name: str | None) -> tuple[Subject, Kind]:
    """Returns the costliest dispatch of the named kernel, or of the costliest one."""
    frame, (_, kernels) = session.frame, divide(session.frame)
    if not kernels:
        raise OptionError(
            "What was replayed dispatches nothing in a compute pass, so it has no kernel to tune. "
            "For a render pass's shader, use `gpulens lines`."
        )
    session.announce("choosing the kernel")
    passes = [index for index, step in enumerate(frame.steps) if step.on == COMPUTE]
    seconds = session.seconds_for(_CHOOSING)

    async def among(names: Sequence[str], draw: str | None = None) -> Subject:
        pipelines = {kind.pipeline for each in names for kind in kernels[each]}
        return await choose_subject(session, passes, draw, seconds, pipelines)

    if name is None or name in kernels:
        subject = await among([name] if name else [])
    else:
        try:
            subject = await among([], name)
        except OptionError:
            alike = [each for each in kernels if name.strip().casefold() in each.casefold()]
            if len(alike) != 1:
                cause = f"Several kernels have '{name}' in their" if alike else "No kernel has the"
                cause += " names" if alike else f" name '{name}'"
                raise OptionError(f"{cause}. {choices(alike or list(kernels))}") from None
            subject = await among(alike)
    place, (at,) = frame.place(subject.index), subject.draws
    return subject, next(
        kind
        for kinds in kernels.values()
        for kind, calls in kinds.items()
        if any(own == place and at in segment for own, segment in calls)
    )


async def _first_that_holds(
    session: ReplaySession, kernel: Kernel, entrants: Sequence[Entrant], tolerance: float
) -> Entrant | None:
    """Returns the fastest gain that also writes the same in every dispatch of the frame."""
    for each in entrants:
        change_pct = each.candidate.change_pct
        if not each.variant or each.candidate.error or change_pct is None or change_pct >= 0:
            break
        session.announce("checking the whole frame")
        trials = await kernel.passes_with(each.variant, each.candidate.workgroup_size)
        async with compared(session.frame, trials) as found:
            if found.is_within(tolerance):
                return each
        each.fail(f"In the whole frame, {difference(session.frame, found)}", same_output=False)
    return None


def _doubts(kernel: Kernel, best: Candidate, code: str, *, is_idle: bool) -> Iterator[str]:
    """Yields what the check of the output could not show, for the user to make sure of.

    `is_idle` means that an empty kernel passes that check too.
    """
    if is_idle:
        yield (
            "An empty kernel gives the same output here, so a broken version would pass too. "
            "Tune it again on real data, or with a smaller tolerance."
        )
    elif kernel.cooperates and best.workgroup_size != kernel.size:
        yield (
            "Its threads work together, and the output was compared on this frame's data only. "
            "Check that no array or loop in it still assumes the old size."
        )
    module, entry = entry_of(kernel.original, "compute")
    if others := [name for name in entries_affected(module, parsed(code)) if name != entry.name]:
        yield (
            f"A constant that changes is also used by {', '.join(others)[:200]}, which was not "
            "checked. Give this kernel a constant of its own."
        )


def _workgroups(extent: Size | None, candidate: Candidate) -> Size | None:
    ran = candidate.same_output is not None
    return rescaled(extent, candidate.workgroup_size) if extent and ran else None
