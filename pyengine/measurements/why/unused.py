"""Passes and stores whose output nothing reads. In any doubt, an output counts as read."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from pyengine.measurements.why.bench import Bench, Experiment
from pyengine.measurements.why.saved import Evidence, Kind
from pyengine.protocol import Uses
from pyengine.replay.executor import Executor
from pyengine.replay.frame import RENDER
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.proof.verify import resource_name
from pyengine.replay.targets import STORES, Members, Targets
from pyengine.replay.timer import now_ms

#: Two seconds at 60 Hz, and a little more, so that a read on every 120th or 128th is seen.
FEWEST_FRAMES = 130

_ENOUGH_FRAMES = 310
_LONGEST_WATCH_MS = 15_000
_STALLED_MS = 2000
_POLL_S = 0.05

#: What one pass writes, or a part of that.
Outputs = tuple[int, ...]


def is_unread(outputs: Outputs, uses: Mapping[int, Uses]) -> bool:
    """Returns whether nothing reads the outputs. They may feed each other, as a simulation's do."""
    own = [uses.get(output) for output in outputs]
    return bool(own) and all(u and not u.read and set(u.feeds) <= set(outputs) for u in own)


def outputs_of(frame: FrozenFrame, index: int) -> Outputs:
    """Returns what a pass leaves behind: its storage, and its stored or resolved targets."""
    stored = frame.executor.stored_by(frame.place(index), frame.steps[index])
    if not (targets := frame.targets(index)):
        return tuple(stored)
    resolves = filter(None, (each.get("resolveTarget") for each in targets))
    resolved = (frame.recorded.views[view.handle].texture for view in resolves)
    return (*stored, *_stored(targets), *resolved)


def _stored(targets: Targets) -> list[int]:
    return [targets.view(each).texture for each in targets if "store" in map(each.get, STORES)]


def unused(bench: Bench, uses: Mapping[int, Uses]) -> list[Experiment]:
    """Returns the experiments that leave out the pass, or a store, whose output is unread."""
    frame, recorded = bench.frame, bench.frame.recorded
    outputs = outputs_of(frame, bench.index)
    size = bench.size if bench.whole.on == RENDER else None

    def experiment(unread: Outputs, without: Members | None = None) -> list[Experiment]:
        names = tuple(resource_name(recorded.resources[output]) for output in unread)
        evidence = Evidence(size=size, unread=names, store_only=without is not None)
        saving = (bench.whole, replace(bench.whole, descriptor=without) if without else None)
        found = Experiment(Kind.UNUSED, None, saving, evidence, outputs=unread)
        return [found] if is_unread(unread, uses) else []

    if size is None:
        return experiment(outputs)
    targets = bench.targets
    if "occlusionQuerySet" not in targets.descriptor and (whole := experiment(outputs)):
        return whole
    wasted = tuple(t for t in _stored(targets) if is_unread((t,), uses) and not uses[t].feeds)

    def discarded(attachment: Members) -> Members:
        members = STORES if targets.view(attachment).texture in wasted else ()
        return attachment | {member: "discard" for member in members if attachment.get(member)}

    return experiment(wasted, targets.changed(discarded).descriptor)


async def watch(
    executor: Executor, doubted: Iterable[Outputs], progress: Callable[[float], None]
) -> dict[Outputs, int]:
    """Lets the source run. Returns how many frames wrote each output that is still unread."""
    start_ms = moved_ms = now_ms()
    frames = dict.fromkeys(doubted, 0)
    while frames:
        before, uses = frames, await executor.uses(sorted(set().union(*frames)))
        frames = {o: min(uses[each].frames for each in o) for o in before if is_unread(o, uses)}
        fewest = min(frames.values(), default=_ENOUGH_FRAMES)
        moved_ms = moved_ms if frames == before else now_ms()
        done = max(fewest / _ENOUGH_FRAMES, (now_ms() - start_ms) / _LONGEST_WATCH_MS)
        if done >= 1 or now_ms() - moved_ms > _STALLED_MS:
            await executor.uses([])
            break
        progress(done)
        await asyncio.sleep(_POLL_S)
    return frames
