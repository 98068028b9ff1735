"""Passes and stores whose output nothing reads. In any doubt, an output counts as read."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from pyengine.capture.why import Evidence, Kind
from pyengine.replay.executor import Executor
from pyengine.replay.targets import STORES, Members
from pyengine.replay.timer import now_ms
from pyengine.replay.why.bench import Bench, Experiment

#: Two seconds at 60 Hz, and a little more, so that a read on every 120th or 128th is seen.
FEWEST_FRAMES = 130

_ENOUGH_FRAMES = 310
_LONGEST_WATCH_MS = 15_000
_STALLED_MS = 2000
_POLL_S = 0.2


async def unread_so_far(executor: Executor, textures: Sequence[int]) -> set[int]:
    return {texture for texture, uses in (await executor.uses(textures)).items() if not uses.read}


def unused(bench: Bench, unread: set[int]) -> list[Experiment]:
    targets, recorded = bench.targets, bench.frame.recorded
    stored = [targets.view(each).texture for each in targets if "store" in map(each.get, STORES)]
    resolves = filter(None, (each.get("resolveTarget") for each in targets))
    outputs = [*stored, *(recorded.views[view.handle].texture for view in resolves)]

    def experiment(textures: list[int], without: Members | None) -> list[Experiment]:
        resources = (recorded.resources[texture] for texture in textures)
        names = tuple(each.label or each.format for each in resources)
        evidence = Evidence(size=bench.size, unread=names, store_only=without is not None)
        saving = (bench.whole, replace(bench.whole, descriptor=without) if without else None)
        found = Experiment(Kind.UNUSED, None, saving, evidence, textures=tuple(textures))
        return [found] if textures else []

    def discarded(attachment: Members) -> Members:
        wasted = targets.view(attachment).texture in unread
        return attachment | {m: "discard" for m in STORES if wasted and attachment.get(m)}

    has_effects = (
        bench.frame.steps[bench.index].storage or "occlusionQuerySet" in targets.descriptor
    )
    if unread.issuperset(outputs) and not has_effects:
        return experiment(outputs, None)
    return experiment([t for t in stored if t in unread], targets.changed(discarded).descriptor)


async def watch(
    executor: Executor, textures: set[int], progress: Callable[[float], None]
) -> dict[int, int]:
    """While the source runs again. By texture that nothing has read, the frames that drew to it."""
    start_ms = moved_ms = now_ms()
    frames: dict[int, int] = {}
    while textures:
        uses = await executor.uses(sorted(textures))
        before, frames = frames, {t: each.frames for t, each in uses.items() if not each.read}
        fewest = min(frames.values(), default=_ENOUGH_FRAMES)
        moved_ms = moved_ms if frames == before else now_ms()
        done = max(fewest / _ENOUGH_FRAMES, (now_ms() - start_ms) / _LONGEST_WATCH_MS)
        if done >= 1 or now_ms() - moved_ms > _STALLED_MS:
            break
        progress(done)
        await asyncio.sleep(_POLL_S)
    return frames
