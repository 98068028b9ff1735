"""Sizes, the running account, and what is called a leak."""

import dataclasses
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyengine.analysis.usage.memory import memory_of
from pyengine.capture.block import decode_block, encode_block
from pyengine.capture.codec import DecodeError
from pyengine.capture.file import from_bytes, to_bytes
from pyengine.capture.usage import MOST_HOLDINGS, OTHERS
from pyengine.gpu.formats import FORMATS
from pyengine.gpu.ledger import MemoryLedger
from pyengine.gpu.resource import Resource
from pyengine.probe.allocations import Allocations, made_at
from tests.node_packages import node_package
from tests.unit.analysis.synthetic import frame, record

DEPTH_BYTES = {
    "stencil8": 1,
    "depth16unorm": 2,
    "depth24plus": 4,
    "depth24plus-stencil8": 4,
    "depth32float": 4,
    "depth32float-stencil8": 5,
}
FOUR_BITS_A_TEXEL = ("bc1", "bc4", "etc2-rgb8", "eac-r11")


def spec_formats():
    types = (node_package("@webgpu/types") / "dist/index.d.ts").read_text(encoding="utf-8")
    return re.findall(r'"(.+?)"', re.search(r"type GPUTextureFormat =(.*?);", types, re.S)[1])


def bytes_of_120_by_120(name):
    """From the format's name alone. Every block's sides divide 120."""
    texels = 120 * 120
    if name in DEPTH_BYTES:
        return texels * DEPTH_BYTES[name]
    if block := re.match(r"astc-(\d+)x(\d+)", name):
        return texels // (int(block[1]) * int(block[2])) * 16
    if re.match("bc|etc2|eac", name):
        return texels // 2 if name.startswith(FOUR_BITS_A_TEXEL) else texels
    channels = re.findall(r"([rgbae]+)(\d+)", name)
    return texels * sum(len(letters) * int(bits) for letters, bits in channels) // 8


def test_every_format_of_the_spec_has_its_size():
    names = spec_formats()
    assert len(names) > 100 and set(names) == set(FORMATS)
    sizes = {name: Resource("", 0, 120, 120, 1, name).size_bytes for name in names}
    assert sizes == {name: bytes_of_120_by_120(name) for name in names}


def test_the_small_levels_of_a_compressed_texture_take_whole_blocks():
    assert Resource("", 0, 16, 8, 1, "bc1-rgba-unorm", 5).size_bytes == 8 * (8 + 2 + 1 + 1 + 1)
    assert Resource("", 0, 24, 10, 2, "astc-12x10-unorm", 3).size_bytes == 16 * 2 * (2 + 1 + 1)


def frames_of(step, count):
    ledger, frames = MemoryLedger(), []
    for number in range(count):
        step(ledger, number)
        frames.append(frame([(0, 1)], number, usage=ledger.end_frame()))
    return frames


def holding(live_at, count=60):
    return memory_of(frames_of(lambda t, n: t.add("one", "buffer", "x", live_at(n)), count))


@pytest.mark.parametrize(
    ("live_at", "growth"),
    [
        pytest.param(lambda n: 1000 * n, 1000, id="every frame"),
        pytest.param(lambda n: 1000 * (n // 10), 100, id="every tenth frame"),
        pytest.param(lambda n: 10**6 * min(n, 12) + 4 * n, 4, id="a small leak after loading"),
        pytest.param(lambda n: 64 * max(0, n - 20), 64, id="from a click on"),
        pytest.param(lambda n: 1000 * (n % 7) + 8 * n, 8, id="beside a pool that is emptied"),
        pytest.param(lambda n: 1000, 0, id="steady"),
        pytest.param(lambda n: 10**6 * min(n, 9) + 1000 * (n % 8), 0, id="loading, then a pool"),
        pytest.param(lambda n: 1000 * min(n, 20), 0, id="loading"),
        pytest.param(lambda n: 1000 * min(n, 55), 0, id="loading that ends late"),
        pytest.param(lambda n: 1000 * (1 + (n > 40)), 0, id="one resize"),
        pytest.param(lambda n: 1000 * (n % 7), 0, id="a pool that is emptied"),
        pytest.param(lambda n: 1000 * ((n + 25) % 45), 0, id="a pool that is emptied rarely"),
    ],
)
def test_only_steady_growth_is_a_leak(live_at, growth):
    assert holding(live_at).growth_bytes_per_frame == growth


def test_too_few_frames_say_nothing_of_leaks():
    assert holding(lambda n: 1000 * n, count=7).growth_bytes_per_frame is None


def test_numbered_labels_share_a_row_from_their_first_frame_on():
    frames = frames_of(lambda ledger, n: ledger.add(n, "texture", f"tile {n}", 100), 20)
    (leak,) = memory_of(frames).objects
    assert (leak.name, leak.count, leak.growth_bytes_per_frame) == ("tile #", 20, 100)


def test_a_leak_s_line_is_not_that_of_the_loader_or_of_short_lived_objects():
    def step(ledger, number):
        for index in range(0 if number else 50):
            ledger.add(("level", index), "buffer", "", 10**6, "load.js:1")
        ledger.add(number, "buffer", "", 16, "leak.js:2")
        ledger.add("scratch", "buffer", "", 10**5, "scratch.js:3")

    (leak,) = memory_of(frames_of(step, 20)).leaks
    assert (leak.made_at, leak.growth_bytes_per_frame) == ("leak.js:2", 16)


def test_endless_labels_take_a_bounded_number_of_rows_and_lose_no_byte():
    ledger = MemoryLedger()
    for index in range(5000):
        ledger.add(index, "buffer", "".join(chr(ord("g") + int(d)) for d in str(index)), 8)
    usage = ledger.end_frame()
    names = [each.name for each in usage.holdings]
    assert len(names) == MOST_HOLDINGS + 1 and OTHERS in names
    assert sum(each.bytes for each in usage.holdings) == usage.live_bytes == 40_000


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9)), max_size=12),
        min_size=1,
        max_size=12,
    )
)
def test_any_history_adds_up_and_comes_back_from_a_file(steps):
    live, totals = {}, []

    def step(ledger, number):
        for key, size in steps[number]:
            ledger.add(key, "buffer", f"b{key}", size) if size else ledger.remove(key)
            live[key] = size
        totals.append(sum(live.values()))

    frames = frames_of(step, len(steps))
    (stream,) = from_bytes(to_bytes(record(frames).capture())).streams
    assert [each.usage for each in stream.frames] == [each.usage for each in frames]
    memory = memory_of(stream.frames)
    series = [memory.series(each.name, each.type) for each in memory.objects]
    assert [sum(each[row] for each in series) for row in range(len(steps))] == totals


def test_a_rolling_history_still_holds_what_was_made_before_it():
    frames = frames_of(lambda ledger, n: n or ledger.add(0, "texture", "sky", 4096), 30)
    (stream,) = from_bytes(to_bytes(record(frames, max_frames=5).capture())).streams
    assert [(each.name, each.bytes) for each in memory_of(stream.frames).objects] == [("sky", 4096)]


@pytest.mark.parametrize(
    "damage", [{"rows": 10**9}, {"changed": []}, {"counts": [-1] * 6}, {"changed": [[0, 7]]}]
)
def test_a_damaged_row_of_usage_is_refused_with_its_place(damage):
    block = json.loads(
        json.dumps(encode_block(frames_of(lambda t, _: t.add(0, "buffer", "", 1), 1)))
    )
    block["frames"][0]["usage"] |= damage
    with pytest.raises(DecodeError, match=r"frames\[0\]\.usage"):
        decode_block(block, "frames")


@pytest.mark.parametrize(
    "event", [7, ["made", 1, "buffer", "", "", "big"], ["frame", 0, -1, 0, 0], ["label", [], ""]]
)
def test_a_probe_s_entry_of_no_known_form_is_refused(event):
    with pytest.raises(DecodeError):
        Allocations().take([event])


def test_a_texture_that_cannot_exist_takes_no_memory_and_no_time():
    allocations, raw = Allocations(), dataclasses.replace(frame([(0, 1)]))
    made = ["made", 1, "texture", "", "", 4, 4, 1, "r8unorm", 2**32 - 1, 1, "2d"]
    allocations.take([made, ["frame", 0, 0, 0, 0]])
    allocations.attach([raw])
    assert raw.usage.live_bytes == 0


def test_a_line_inside_an_engine_comes_with_the_page_s_own():
    stack = """Error
    at GPUDevice.createBuffer (<anonymous>:1:999)
    at Backend.create (http://localhost:5173/deps/three.js?v=1f:7012:20)
    at Attributes.update (http://localhost:5173/deps/three.js?v=1f:310:9)
    at Renderer.render (http://localhost:5173/deps/three.js?v=1f:99:9)
    at http://localhost:5173/:42:7"""
    assert made_at(stack) == "three.js:7012, from three.js:310, from index.html:42"
    assert made_at("tick@http://localhost/main.js:3:1") == "main.js:3"
