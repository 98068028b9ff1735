"""What every executor must do. Each check gets one that has frozen the awkward frame.

It runs wherever the planner does, so it imports no engine and no pytest.
"""

import struct

from pyengine.gpu.flags import BufferUsage
from pyengine.replay.executor import CommandList, ReplayError, Timed
from pyengine.replay.frame import COMPUTE, ENCODER, QUEUE, RENDER, Ref
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.variant import VariantError

COPIED = BufferUsage.COPY_SRC | BufferUsage.COPY_DST
CHECKS = {}


def check(function):
    CHECKS[function.__name__] = function
    return function


async def run_check(name, executor):
    try:
        await CHECKS[name](executor, FrozenFrame(executor, await executor.freeze()))
    finally:
        await executor.thaw()


def labelled(frame, label):
    (handle,) = (h for h, each in frame.recorded.resources.items() if each.label == label)
    return Ref(handle)


def index_of(frame, name):
    return [info.name for info in frame.passes].index(name)


def new_buffer(executor, size, usage=COPIED):
    return executor.create("createBuffer", {"size": size, "usage": usage})


async def read(executor, buffer, layout="<I"):
    size = struct.calcsize(layout)
    readback = new_buffer(executor, size, BufferUsage.MAP_READ | BufferUsage.COPY_DST)
    executor.run([CommandList(ENCODER, [("copyBufferToBuffer", (buffer, 0, readback, 0, size))])])
    return struct.unpack(layout, (await executor.read(readback, size)).data)


async def green_of_trail(executor, frame):
    pixel, source = new_buffer(executor, 4), {"texture": labelled(frame, "trail")}
    executor.run(
        [CommandList(ENCODER, [("copyTextureToBuffer", (source, {"buffer": pixel}, [1, 1]))])]
    )
    return (await read(executor, pixel, "4B"))[1]


@check
async def frame_lists_its_passes_with_their_targets(executor, frame):
    simulate, trail = (frame.steps[index_of(frame, name)] for name in ("simulate", "trail"))
    assert (simulate.on, trail.on) == (COMPUTE, RENDER)
    assert [call[0] for call in simulate.calls].count("dispatchWorkgroups") == 2
    assert labelled(frame, "count").handle in simulate.storage
    targets = frame.targets(index_of(frame, "trail"))
    assert targets.textures(loaded_only=True) == [labelled(frame, "trail").handle]
    assert frame.recorded.resources[labelled(frame, "trail").handle].size(0) == [50, 23, 1]


@check
async def seek_starts_again_from_what_the_frame_began_with(executor, frame):
    count = labelled(frame, "count")
    executor.seek([])
    (start,) = await read(executor, count)
    executor.run(frame.command_lists * 2)
    assert await read(executor, count) == (start + 202,)
    executor.seek(frame.command_lists)
    assert await read(executor, count) == (start + 101,)


@check
async def script_runs_only_its_ranges_and_its_own_calls(executor, frame):
    count = labelled(frame, "count")
    with frame.at(index_of(frame, "simulate")) as whole:
        (start,) = await read(executor, count)
        parts = [*whole.prefix(1).pieces, ("dispatchWorkgroups", (1,))]
        executor.run([CommandList(COMPUTE, whole.source, whole.descriptor, parts)])
        assert await read(executor, count) == (start + 2,)


@check
async def every_trial_blends_onto_the_same_loaded_target(executor, frame):
    with frame.at(index_of(frame, "trail")) as whole:
        before = await green_of_trail(executor, frame)
        executor.run([whole.restoring, whole] * 3)
        assert await green_of_trail(executor, frame) == before + 10


@check
async def timestamps_go_to_the_queries_asked_for_and_to_no_others(executor, frame):
    queries = executor.create("createQuerySet", {"type": "timestamp", "count": 6})
    resolved = new_buffer(executor, 48, BufferUsage.QUERY_RESOLVE | BufferUsage.COPY_SRC)
    with frame.at(index_of(frame, "simulate")) as whole:
        resolve = CommandList(ENCODER, [("resolveQuerySet", (queries, 0, 6, resolved, 0))])
        executor.run([Timed(whole, 0, 1), Timed(whole, 2), whole, Timed(whole, None, 5)], queries)
        executor.run([resolve])
        stamps = await read(executor, resolved, "<6Q")
    assert 0 < stamps[0] <= stamps[1] <= stamps[2] < stamps[5]
    assert stamps[3:5] == (0, 0)


@check
async def reads_in_flight_each_see_the_work_before_them(executor, frame):
    count, usage = labelled(frame, "count"), BufferUsage.MAP_READ | BufferUsage.COPY_DST
    executor.seek([])
    replies = []
    for _ in range(executor.pace.in_flight):
        readback = new_buffer(executor, 4, usage)
        copy = CommandList(ENCODER, [("copyBufferToBuffer", (count, 0, readback, 0, 4))])
        executor.run([copy, *frame.command_lists, CommandList(QUEUE, [])])
        replies.append(executor.read(readback, 4))
    counts = [struct.unpack("<I", (await reply).data)[0] for reply in replies]
    assert counts == [counts[0] + 101 * turn for turn in range(len(counts))]


@check
async def refused_work_raises_with_the_cause_and_the_executor_goes_on(executor, frame):
    small = new_buffer(executor, 4)
    executor.run([CommandList(ENCODER, [("clearBuffer", (small, 0, 64))])])
    try:
        await executor.read()
    except ReplayError as error:
        assert "size" in str(error)
    else:
        raise AssertionError("It did not raise.")
    assert await read(executor, small) == (0,)


async def original_of(frame, name, draw=0):
    return await frame.pipelines.read(frame.facts(index_of(frame, name))[draw].pipeline_key)


async def refusal(pending):
    try:
        await pending
    except VariantError as error:
        return error
    raise AssertionError("It did not raise.")


@check
async def pipeline_tells_its_descriptor_and_its_code(executor, frame):
    glow = await original_of(frame, "trail")
    assert (glow.descriptor["layout"], glow.entry_point("fragment")) == ("auto", "glow")
    assert glow.descriptor["fragment"]["targets"][0]["blend"]["color"]["dstFactor"] == "one"
    assert glow.shaders["vertex"] == glow.shaders["fragment"]
    assert glow.shaders["vertex"].code.startswith("// `seen` is made behind")


@check
async def variant_takes_the_place_of_one_pipeline_with_the_frames_own_resources(executor, frame):
    count, add = labelled(frame, "count"), await original_of(frame, "simulate")
    code = add.shaders["compute"].code.replace("count += 1u", "count += 7u")
    variant = await frame.pipelines.vary(add, {"compute": code})
    with frame.at(index_of(frame, "simulate")) as whole:
        (start,) = await read(executor, count)
        for draws, added in ((None, 107), ([1], 101)):
            executor.run([whole.restoring, await frame.pipelines.swapped(whole, [variant], draws)])
            assert await read(executor, count) == (start + added,)


@check
async def buffer_that_the_frame_writes_is_kept_as_what_it_is(executor, frame):
    count, simulate = labelled(frame, "count"), index_of(frame, "simulate")
    before = dict(frame.recorded.resources), frame.steps[simulate]
    await frame.let_write(simulate, [count])
    assert (frame.recorded.resources, frame.steps[simulate]) == before


@check
async def variant_may_drop_a_binding_and_change_its_descriptor(executor, frame):
    glow = await original_of(frame, "trail")
    code = "@fragment fn glow() -> @location(0) vec4f { let seen = 0.2; return vec4f(seen); }"
    fragment = {**glow.descriptor["fragment"], "targets": [{"format": "rgba8unorm"}]}
    variant = await frame.pipelines.vary(glow, {"fragment": code}, {"fragment": fragment})
    with frame.at(index_of(frame, "trail")) as whole:
        trial = await frame.pipelines.swapped(whole.scissored((0, 0, 4, 4)), [variant])
        executor.run([whole.restoring, trial, trial])
        assert await green_of_trail(executor, frame) == 51


@check
async def invalid_variant_says_where_and_why_and_the_executor_goes_on(executor, frame):
    add = await original_of(frame, "simulate")
    code = add.shaders["compute"].code

    def edited(old, new):
        return frame.pipelines.vary(add, {"compute": code.replace(old, new)})

    error = await refusal(edited("count += 1u", "count += nothing"))
    assert (error.line, error.column, "nothing" in error.reason) == (14, 14, True)
    assert "add_one" in (await refusal(edited("fn add_one", "fn other"))).reason
    unbound = await edited("count += 1u", "count += atomicLoad(&seen.pixels)")
    with frame.at(index_of(frame, "simulate")) as whole:
        assert "'seen'" in (await refusal(frame.pipelines.swapped(whole, [unbound]))).reason
        executor.run([whole])
        await executor.read()
