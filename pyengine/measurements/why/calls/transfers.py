"""Plans the fixes to what a frame uploads and makes: merged writes, no repeats, kept objects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pyengine.gpu.flags import BufferUsage, TextureUsage
from pyengine.grouping import grouped
from pyengine.measurements.why.calls.change import Change, most_ms, summed, tally, usual_name
from pyengine.measurements.why.calls.saved import Fix, Subject
from pyengine.replay.call_log import UPLOADS, WRITE_BUFFER, WRITE_TEXTURE, CallLog, LoggedCall
from pyengine.replay.executor import Executor
from pyengine.replay.frame import Call

# Beyond this, a write's bytes cost more than its call.
_SMALL_BYTES = 16_384
_FEWEST_MERGED = 16
# A uniform buffer's bindings start on multiples of this, so merged data has gaps.
_ALIGNMENT = 256
_ROW_TEXELS = 2048
_LARGEST_WRITE = 4 * _ROW_TEXELS**2
# A layout is fetched for the sake of a bind group, and users count only that.
_UNCOUNTED = "getBindGroupLayout"


def changes(log: CallLog) -> Iterator[Change]:
    """Yields each fix that applies to these calls."""
    yield from _merged(log)
    yield from _uploaded_once(log)
    yield from _kept(log)


def _merged(log: CallLog) -> Iterator[Change]:
    made = {call.target for call in log.calls if call.creates}
    small = [
        at
        for at, call in enumerate(log.calls)
        if call.method in (WRITE_BUFFER, WRITE_TEXTURE)
        and call.size <= _SMALL_BYTES
        and call.target not in made
    ]
    if len(small) < _FEWEST_MERGED:
        return
    calls = [log.calls[at] for at in small]
    buffers = grouped((c for c in calls if c.method == WRITE_BUFFER), lambda call: call.target)
    buffer_bytes = sum(map(_merged_size, buffers.values()))
    texel_bytes = sum(call.size for call in calls if call.method == WRITE_TEXTURE)
    yield replace(
        _without(log, Fix.MERGED, small, small),
        added=lambda executor: [
            *_buffer_writes(executor, [buffer_bytes]),
            *_texture_writes(executor, texel_bytes),
        ],
    )


def _merged_size(writes: Sequence[LoggedCall]) -> int:
    """Returns the bytes of one write that stands for these, which are to one buffer."""
    span = max(call.place + call.size for call in writes) - min(call.place for call in writes)
    packed = sum(_aligned(call.size) for call in writes)
    return _aligned(max(sum(call.size for call in writes), min(span, packed)))


def _uploaded_once(log: CallLog) -> Iterator[Change]:
    earlier = [call for call in log.earlier or () if call.method in UPLOADS]
    uploads = [call for call in log.calls if call.method in UPLOADS]
    repeated = set(map(_content, earlier))
    for writes in grouped([*earlier, *uploads], lambda call: call.target).values():
        repeated -= _overlapped(writes)
    same = [
        at
        for at, call in enumerate(log.calls)
        if _content(call) in repeated and call.target not in log.overwritten
    ]
    if same:
        yield _without(log, Fix.UPLOADED_ONCE, same, same)


def _content(call: LoggedCall) -> LoggedCall:
    return LoggedCall(call.method, call.target, call.place, call.size, call.digest)


def _overlapped(writes: Iterable[LoggedCall]) -> set[LoggedCall]:
    """Returns the contents that another write to the same target replaces, whole or in part."""
    found: set[LoggedCall] = set()
    furthest, end = None, 0
    for call in sorted(set(map(_content, writes)), key=lambda call: call.place):
        if furthest and call.place < end:
            found |= {furthest, call}
        stop = call.place + (call.size if call.method == WRITE_BUFFER else 1)
        if not furthest or stop > end:
            furthest, end = call, stop
    return found


def _kept(log: CallLog) -> Iterator[Change]:
    # A frame that loads something is no rule. The run that is frozen is known to be a usual one.
    earlier = log.earlier if log.earlier is not None else [] if log.animated else log.calls
    before = Counter(call.method for call in earlier if call.creates)
    now = Counter(call.method for call in log.calls if call.creates)
    habitual = {method for method, count in now.items() if 2 * before[method] >= count}
    made = [at for at, call in enumerate(log.calls) if call.method in habitual]
    counted = [at for at in made if log.calls[at].method != _UNCOUNTED]
    if not counted:
        return
    targets = {log.calls[at].target for at in made}
    known = {call.digest for call in log.earlier or ()} | {0}
    fillings = [
        at
        for at, call in enumerate(log.calls)
        if call.method in UPLOADS and call.target in targets and call.digest in known
    ]
    # A buffer that is kept needs a write for the new data that it was made with.
    sizes = [log.calls[at].size for at in made if log.calls[at].digest not in known]
    yield replace(
        _without(log, Fix.KEPT, [*made, *fillings], counted),
        added=lambda executor: _buffer_writes(executor, sizes),
    )


def _without(log: CallLog, fix: Fix, dropped: list[int], counted: list[int]) -> Change:
    """Returns the change that leaves out `dropped`, and whose subject is `counted`."""
    calls, labels = [log.calls[at] for at in counted], dict(log.labels)
    weights = [most_ms(call.method, 1, call.size) for call in calls]
    weighted = list(zip(calls, weights, strict=True))
    name = usual_name([(labels.get(call.target, ""), weight) for call, weight in weighted])
    counts = tally([call.method for call in calls])
    subject = Subject(
        dict(sorted(counts.items(), key=lambda each: -most_ms(*each))),
        sum(log.calls[at].size for at in dropped),
        name,
        len({call.target for call in calls}),
    )
    causes = summed([(call.cause, call.stands_for * weight) for call, weight in weighted])
    return Change(fix, subject, causes, frozenset(dropped))


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


def _pieces(size: int) -> list[int]:
    return [min(_LARGEST_WRITE, size - start) for start in range(0, size, _LARGEST_WRITE)]


def _buffer_writes(executor: Executor, sizes: Sequence[int]) -> list[Call]:
    """Returns writes of these sizes, to a buffer of replay's own."""
    if not (pieces := [piece for size in sizes for piece in _pieces(size)]):
        return []
    usage = BufferUsage.COPY_DST | BufferUsage.UNIFORM
    buffer = executor.create("createBuffer", {"size": max(pieces), "usage": usage})
    data = executor.filler(max(pieces))
    return [(WRITE_BUFFER, (buffer, 0, data, 0, size)) for size in pieces]


def _texture_writes(executor: Executor, size: int) -> list[Call]:
    """Returns as few writes as hold that many bytes, to a texture of replay's own."""
    row_bytes = 4 * _ROW_TEXELS
    if not (heights := [-(-piece // row_bytes) for piece in _pieces(size)]):
        return []
    usage = TextureUsage.COPY_DST | TextureUsage.TEXTURE_BINDING
    descriptor = {"size": (_ROW_TEXELS, heights[0]), "format": "rgba8unorm", "usage": usage}
    to = {"texture": executor.create("createTexture", descriptor)}
    data, layout = executor.filler(heights[0] * row_bytes), {"bytesPerRow": row_bytes}
    return [(WRITE_TEXTURE, (to, data, layout, (_ROW_TEXELS, rows))) for rows in heights]
