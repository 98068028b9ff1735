import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyengine.capture.model import LostReason, PassInfo
from pyengine.frames.timeline import align, assign_lanes, event_tree, walk
from pyengine.frames.validity import Validator
from tests.unit.analysis.synthetic import MS, frame, record


def test_regions_nest_and_have_their_own_times():
    paths = [(), ("post", "bloom"), ("post", "bloom"), ("post",), (), ("post",)]
    passes = tuple(PassInfo(name, regions=path) for name, path in zip("abcdef", paths, strict=True))
    spans = [(0, 1), (2, 3), (4, 6), (6, 7), (7, 8), (9, 8)]
    nodes = list(walk(event_tree(Validator().check(frame(spans, passes=passes)))))
    assert [" " * depth + node.name for depth, node in nodes] == [
        *("a", "post", " bloom", "  b", "  c", " d", "e", "post", " f")
    ]
    bloom = nodes[2][1].times
    assert (bloom.duration_ns, bloom.cost_ns, bloom.eop_to_eop_ns) == (4 * MS, 3 * MS, 5 * MS)
    (_, region), (_, lost) = nodes[-2:]
    assert (region.times, region.complete, lost.lost) == (None, False, LostReason.REVERSED)


def test_absurdly_deep_regions_still_show_their_pass():
    raw = frame([(0, 1)], passes=(PassInfo("deep", regions=("r",) * 5000),))
    assert list(walk(event_tree(Validator().check(raw))))[-1][1].name == "deep"


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9)), min_size=1, max_size=10))
def test_lanes_hold_no_overlap_and_are_as_few_as_can_be(pairs):
    spans = [(begin, begin + length) for begin, length in pairs]
    *lanes, missing = assign_lanes([*spans, None])
    for (a, lane_a), (b, lane_b) in itertools.combinations(zip(spans, lanes, strict=True), 2):
        assert lane_a != lane_b or a[1] <= b[0] or b[1] <= a[0]
    assert max(lanes) + 1 == max(sum(b <= tick < e for b, e in spans) for tick in range(30))
    assert missing is None


def test_alignment_puts_no_work_before_its_submit_or_after_its_readback():
    frames = [
        frame([(start, start + 2)], n, cpu_submit_ms=n * 100 + 1, cpu_read_ms=n * 100 + 9)
        for n, start in enumerate([4, 2, 5])
    ]
    checked = record(frames).main.frames
    alignment = align(checked)
    assert [alignment.cpu_ms(f.spans[0][0]) for f in checked] == pytest.approx([3, 101, 204])
    room_ms = [f.raw.cpu_read_ms - alignment.cpu_ms(f.spans[0][1]) for f in checked]
    assert min(room_ms) == pytest.approx(3)
    assert align([]) is None
