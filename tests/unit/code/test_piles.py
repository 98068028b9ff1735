"""What a watch with forced collections calls a leak."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from gpulens._sources.page.leaks.heap import Allocator
from pyengine.analysis.usage.memory import Memory
from pyengine.analysis.usage.piles import growing_types, leaks_in, quiet_frames, types_to_count
from pyengine.analysis.usage.retention import (
    ANY_ARRAY,
    ARRAY_BUFFERS,
    HEAP,
    ObjectSources,
    Retention,
    Site,
)
from pyengine.capture.location import CodeLocation
from pyengine.capture.usage import Holding, Usage
from pyengine.present.leaks import leak_text

FRAMES = np.array([0, 27, 55, 80, 110, 139, 165, 194, 220, 251, 278, 305])
LINE = CodeLocation("src/radar.ts", 20, "sweep")


def watch(*sites: Site, **totals) -> Retention:
    """Unless given, a type's total is that of its sites, and 1,000 older ones."""
    own = {s.type: 1000 + sum(np.array(e.kept) for e in sites if e.type == s.type) for s in sites}
    listed = {kind.replace("_", " "): list(map(int, n)) for kind, n in (own | totals).items()}
    return Retention(FRAMES.tolist(), (FRAMES / 60).tolist(), listed, list(sites))


def site(kind: str, counts, size: int = 1, **facts) -> Site:
    counts = [int(each) for each in counts]
    return Site(kind, [size * n for n in counts], None if kind == HEAP else counts, **facts)


def test_a_texture_takes_its_views_and_bind_groups_along():
    texture = site(
        "texture", FRAMES, 262_144, shape="256x256 r32float", object="Radar", source=LINE
    )
    others = site("view", FRAMES, source=LINE), site("bind group", FRAMES, object="Radar")
    (leak,) = leaks_in(watch(*others, texture))
    assert (leak.source, leak.bytes_per_frame, leak.objects_per_frame) == (LINE, 262_144, 1)
    assert leak_text(leak) == (
        "Leak: 262 kB a frame, in 256x256 r32float textures of Radar, "
        "along with views and bind groups."
    )


def test_only_steady_growth_that_no_leaking_texture_explains_needs_a_count():
    texture = site("texture", FRAMES, 4096, object="Radar")
    along, own = site("view", FRAMES, object="Radar"), site("bind group", FRAMES, object="Sea")
    once = site("render pipeline", FRAMES > 100)
    leaking = watch(texture, along, own, once)
    uncounted = replace(leaking, totals={"texture": leaking.totals["texture"]})
    assert types_to_count(uncounted) == {"bind group"}
    assert [(each.type, each.along_with) for each in leaks_in(uncounted)] == [
        ("texture", ("view",))
    ]
    history = replace(leaking, totals={"texture": [10**7] * len(FRAMES)})
    assert (types_to_count(history), leaks_in(history)) == ({"view", "bind group"}, [])


def test_objects_with_no_size_are_counted():
    (leak,) = leaks_in(watch(site("render pipeline", FRAMES // 10, name="glow")))
    assert leak.bytes_per_frame is None
    assert leak_text(leak) == "Leak: render pipelines 'glow' pile up, one in 10 frames."


@pytest.mark.parametrize(
    "counts",
    [
        np.minimum(FRAMES, 150),
        np.minimum(FRAMES, 225),
        np.full(len(FRAMES), 3),
        200 * (1 - np.exp(-FRAMES / 100)),
        FRAMES % 100,
    ],
    ids=["loading", "longer loading", "garbage", "a cache that fills", "a pool that is emptied"],
)
@pytest.mark.parametrize("kind", ["view", "texture", HEAP])
def test_growth_that_does_not_go_on_is_no_leak(kind, counts):
    assert leaks_in(watch(site(kind, counts, 4096))) == []


@pytest.mark.parametrize("kind", ["view", "texture", HEAP])
def test_a_full_history_keeps_new_objects_and_is_no_leak(kind):
    kept = site(kind, FRAMES, 4096)
    assert [leak.type for leak in leaks_in(watch(kept))] == [kind]
    assert leaks_in(watch(kept, **{kind: np.full(len(FRAMES), 10**7)})) == []


def test_the_bytes_of_typed_arrays_go_to_the_function_that_makes_them():
    arrays = site(HEAP, FRAMES, 200, name="remember", shape="Float32Array", source=LINE)
    log = site(HEAP, FRAMES, 400, name="log", source=replace(LINE, line=3))
    (leak,) = leaks_in(watch(log, arrays, array_buffers=100_000 * FRAMES))
    assert (leak.name, leak.source, leak.bytes_per_frame) == ("remember", LINE, 100_200)


def test_copies_of_typed_arrays_are_not_lost_among_an_engines_records_of_leaked_textures():
    render = CodeLocation("src/main.ts", 54, "frame")
    views, records = (
        site("view", 8 * FRAMES, source=render),
        site(HEAP, FRAMES, 5000, source=render),
    )
    uneven = np.array([0, 1, 20, 24, 28, 28, 32, 33, 33, 34, 35, 36])
    copies = site(HEAP, uneven, 256, name="remember", shape=ANY_ARRAY, source=LINE)
    _, leak = leaks_in(watch(views, records, copies, array_buffers=12_000 * FRAMES))
    assert (leak.name, leak.source, leak.bytes_per_frame) == ("remember", LINE, 12_000)


@pytest.mark.parametrize(
    ("builtins", "shape"),
    [({"Float32Array": 9}, "Float32Array"), ({"": 6, "slice": 4}, ANY_ARRAY), ({"Pi": 9}, "")],
)
def test_what_a_function_allocates_is_told_by_the_built_ins_that_it_calls(builtins, shape):
    assert Allocator(by_builtin=Counter(builtins)).shape == shape


def test_loading_and_one_odd_look_do_not_make_a_full_history_a_leak():
    total = 10**7 + 400_000 * (FRAMES > 0) + 300_000 * (FRAMES[-1] == FRAMES)
    assert leaks_in(watch(site(HEAP, FRAMES, 1300), heap=total)) == []


def test_the_records_of_leaked_objects_are_no_leak_of_their_own():
    views = site("view", FRAMES, source=LINE)
    for size, types in ((1200, ["view"]), (50_000, ["view", HEAP])):
        heap = site(HEAP, FRAMES, size, source=replace(LINE, line=18))
        assert [leak.type for leak in leaks_in(watch(views, heap))] == types


def test_a_trickle_of_heap_is_not_reported_or_watched_for_longer():
    trickle = watch(site(HEAP, FRAMES, 40), **{ARRAY_BUFFERS: 8 * FRAMES})
    assert (leaks_in(trickle), growing_types(trickle, 2)) == ([], set())
    assert growing_types(watch(site(HEAP, FRAMES, 4000)), 2) == {HEAP}


def test_quiet_frames_count_from_the_last_rise():
    assert quiet_frames(watch(site("texture", np.minimum(FRAMES, 150))), "texture") == 305 - 165
    assert quiet_frames(watch(site("texture", FRAMES)), "texture") == 0
    assert quiet_frames(watch(), "texture") == 0


@pytest.mark.parametrize(
    ("kept_after", "run_ends", "leaks"),
    [
        (FRAMES, None, 1),
        (np.minimum(FRAMES, 80), None, 0),
        (np.minimum(FRAMES, 80), [*range(3, 40, 4)], 1),
    ],
)
def test_growth_in_the_frames_is_no_leak_once_the_watch_has_seen_it_end(
    kept_after, run_ends, leaks
):
    usages = [Usage(holdings=(Holding("level", "buffer", n, 64 * n, 64 * n),)) for n in range(40)]
    memory = Memory(list(range(40)), usages, run_ends)
    rows = ObjectSources([("level", "buffer", LINE)])
    memory.take_tracks([watch(buffer=2560 + 64 * kept_after).as_track(), rows.as_track()])
    assert [leak.source for leak in memory.all_leaks] == [LINE] * leaks
    assert memory.objects[0].source == LINE


def test_a_watch_that_was_too_short_still_gives_the_line_of_a_leak_that_the_frames_show():
    usages = [Usage(holdings=(Holding("map", "texture", n, 64 * n, 64 * n),)) for n in range(40)]
    memory, render = Memory(list(range(40)), usages), CodeLocation("src/main.ts", 60)
    early = site("texture", [0, 2, 2, 2], 64, name="map", source=render)
    followed = site("texture", [0, 0, 2, 4], 64, name="map", source=LINE, object="Radar")
    short = Retention([0, 2, 4, 6], [0, 8, 16, 24], {}, [early, followed])
    memory.take_tracks([short.as_track(), ObjectSources([("map", "texture", render)]).as_track()])
    assert [(leak.source, leak.object) for leak in memory.all_leaks] == [(LINE, "Radar")]
