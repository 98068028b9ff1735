"""Counts and memory of a whole page: of every device, in its documents and its workers."""

import bisect
import dataclasses
from collections.abc import Iterator, Sequence

from pyengine.analysis.run_summary import by_shape
from pyengine.analysis.runs import Run, find_runs
from pyengine.analysis.stream_history import StreamHistory
from pyengine.analysis.usage import counts
from pyengine.analysis.usage.counts import Counts
from pyengine.analysis.usage.devices import Stretch, beside, sessions, stretches_of
from pyengine.analysis.usage.memory import Memory, memory_of
from pyengine.capture.model import RawFrame
from pyengine.capture.tracks import Track
from pyengine.capture.usage import Usage


def other_devices(
    counted: Sequence[RawFrame], streams: Sequence[StreamHistory]
) -> list[list[Stretch]]:
    """Returns the devices that worked beside these frames, as `devices.beside` groups them."""
    if len(streams) < 2:
        return []
    wanted = set(map(id, counted))
    own = [
        Stretch(stream, frames)
        for stream in streams
        if (frames := [each.raw for each in stream.frames if id(each.raw) in wanted])
    ]
    return beside(own, streams)


def with_other_devices(own: Counts, others: Sequence[Sequence[Stretch]]) -> Counts:
    """Returns `own` plus a usual frame or run of each other device, whatever their rates.

    Devices that follow one another count as one device.
    """
    return counts.added([own, *(counts.typical(_units(lane)) for lane in others)])


def _units(lane: Sequence[Stretch]) -> list[list[RawFrame]]:
    if runs := find_runs([each.stream for each in lane]):
        return [run.frames for run in by_shape(runs[1:] or runs)[0]]
    return [[frame] for each in lane for frame in each.frames]


def passes_of_other_devices(others: Sequence[Sequence[Stretch]]) -> dict[str, Counts]:
    """Returns the counts of other devices' passes, named as in `blur (worker-2)`."""
    return {
        f"{name} ({lane[0].stream.info.id})": own
        for lane in others
        for name, own in counts.by_pass(f for each in lane for f in each.frames).items()
    }


def page_memory(
    main: StreamHistory,
    streams: Sequence[StreamHistory],
    runs: Sequence[Run] = (),
    tracks: Sequence[Track] = (),
    *,
    other_sessions: bool = True,
) -> Memory | None:
    """Returns the memory over `main`'s session, with the peaks and leaks of the others."""
    by_length = sorted(streams, key=lambda each: (each is not main, -len(each.frames)))
    stretches = stretches_of(by_length)
    own, elsewhere = None, []
    for session in sessions(stretches):
        if any(part.stream is main for part in session):
            own = _of_session(session, stretches, runs)
        elif other_sessions:
            elsewhere.append(_of_session(session, stretches, runs))
    if own is None:
        return None
    # In an older capture, each stream has the memory of its own device only.
    for lane in beside(stretches[:1], streams):
        elsewhere += [memory_of(e.frames) for e in lane if not e.stream.info.has_page_memory]
    for other in filter(None, elsewhere):
        own.include(other)
    own.take_tracks(tracks)
    return own


def _of_session(
    session: list[Stretch], stretches: list[Stretch], runs: Sequence[Run]
) -> Memory | None:
    frames: list[RawFrame] = []
    numbers: list[int] = []
    usages: list[Usage] = []
    for part in session:
        offset = numbers[-1] + 1 - part.frames[0].number if numbers else 0
        for frame, usage in _page_usages(part, stretches):
            frames.append(frame)
            numbers.append(frame.number + offset)
            usages.append(usage)
    return Memory(numbers, usages, _run_ends(frames, runs)) if usages else None


def _run_ends(frames: list[RawFrame], runs: Sequence[Run]) -> list[int] | None:
    """Returns the rows of the frames that end runs.

    It returns None if the page has no runs, or went on for long without one.
    """
    lasts = {id(run.submits[-1].frame.raw) for run in runs}
    rows = [row for row, frame in enumerate(frames) if id(frame) in lasts]
    if not rows or len(frames) - rows[-1] > rows[-1] - rows[0] + 2 * len(runs[-1].submits):
        return None
    return rows


def _page_usages(part: Stretch, stretches: list[Stretch]) -> Iterator[tuple[RawFrame, Usage]]:
    """Yields each frame with the whole page's usage.

    For an older capture, this adds what the devices that worked beside it last held.
    """
    others = []
    if not part.stream.info.has_page_memory:
        others = [
            e for e in stretches if e.stream is not part.stream and e.span.overlaps(part.span)
        ]
    for frame in part.frames:
        if usage := frame.usage:
            for other in others:
                done = bisect.bisect_right(other.frames, part.time_ms(frame), key=other.time_ms)
                if done and (theirs := other.frames[done - 1].usage):
                    usage = dataclasses.replace(
                        usage,
                        live_bytes=usage.live_bytes + theirs.live_bytes,
                        peak_bytes=usage.peak_bytes + theirs.peak_bytes,
                        holdings=usage.holdings + theirs.holdings,
                    )
            yield frame, usage
