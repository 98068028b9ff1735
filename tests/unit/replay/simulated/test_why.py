"""`why` names the fault that a frame was given, with what it costs, and invents none."""

import math

import pytest
from pytest import approx

from pyengine.measurements.why.options import WhyOptions
from pyengine.measurements.why.saved import WHY
from pyengine.measurements.why.unused import FEWEST_FRAMES
from tests.unit.replay.simulated.costs import LAUNCH_NS, OPERATION_NS, QUAD, RESOLVE_NS
from tests.unit.replay.simulated.frames import PIXELS, SIZE, Draw, Frame

QUARTER = PIXELS // 4
NEVER = math.inf


@pytest.fixture
def why(replay):
    return lambda frame: replay(WHY, frame, WhyOptions())


def quarters(frame, fragment=2, size=SIZE):
    """Returns draws called "a" to "d", each over a quarter of the target."""
    width, height = size[0] // 2, size[1] // 2
    return [
        Draw(frame.painter(name, fragment), (at % 2 * width, at // 2 * height, width, height))
        for at, name in enumerate("abcd")
    ]


def with_odd_quarter(fragment=2, vertex=0, triangles=2, times=1, *, software=False):
    frame = Frame(software=software)
    a, b, c, d = quarters(frame)
    odd = Draw(frame.painter("c", fragment, vertex), c.area, triangles)
    frame.render("one", [a, b, *[odd] * times, d])
    return frame


def with_second_pass(first_read, *, scale=1, fragment=12):
    frame, size = with_odd_quarter(), (scale * SIZE[0], scale * SIZE[1])
    frame.render("two", quarters(frame, fragment, size), size=size, canvas=False)
    frame.first_read["two"] = first_read
    return frame


def with_compute_pass(dispatches, workgroups, thread_ns, first_read=0):
    frame = with_odd_quarter()
    frame.compute("two", [(frame.kernel("step", thread_ns), workgroups)] * dispatches)
    frame.first_read["two"] = first_read
    return frame


def named(result):
    return [(each.kind, each.pass_name, each.evidence.first) for each in result.findings]


def savings(result, kind):
    return [each for each in (*result.findings, *result.trade_offs) if each.kind == kind]


def about(ns):
    """The job stops repeating once it knows a saving to 5%."""
    return approx(ns / 1e6, rel=0.05)


@pytest.mark.parametrize("software", [False, True])
def test_heavy_shader_is_a_fragment_finding_that_explains_the_resolution(why, software):
    result = why(with_odd_quarter(100, software=software))
    assert named(result) == [("fragment", "one", 2)]
    (finding,) = result.findings
    assert (finding.draw, finding.saving_ms) == ("c", about(100 * QUARTER))
    assert 0 < finding.saving.ci95_ms[0] < finding.saving_ms < finding.saving.ci95_ms[1]
    assert result.share(finding) == approx(0.886, abs=0.02)
    assert savings(result, "resolution")[0].saving_ms == approx(0.75 * result.gpu_ms, rel=0.03)


def test_heavy_shader_that_discards_is_a_fragment_finding(why):
    result = why(with_odd_quarter("if seed.y < 0 { discard; }\nreturn costs_100(seed);"))
    assert named(result) == [("fragment", "one", 2)]
    assert result.findings[0].saving_ms == about(100 * QUARTER)


def test_dense_mesh_is_a_vertex_finding_with_the_filling_of_its_tiny_triangles(why):
    result = why(with_odd_quarter(vertex=19, triangles=80_000))
    assert named(result) == [("vertex", "one", 2)]
    (finding,) = result.findings
    filling_ns = 3 * (QUAD * 80_000 - QUARTER)
    assert finding.evidence.filling_ms == approx(filling_ns / 1e6, rel=0.1)
    assert finding.saving_ms == about(20 * 3 * 80_000 + filling_ns)


@pytest.mark.parametrize("fragment", [None, "if seed.y < 0 { discard; }\nreturn seed;"])
def test_dense_mesh_in_a_pass_with_no_colour_is_a_vertex_finding(why, fragment):
    frame = Frame()
    mesh = Draw(frame.painter("a", fragment, vertex=19), (0, 0, 160, 96), 28_800)
    frame.render("one", [mesh], canvas=False, colour=False, depth="discard")
    result = why(frame)
    assert (named(result), result.untold) == ([("vertex", "one", 0)], ())
    assert result.findings[0].saving_ms == about((20 * 3 + QUAD) * 28_800 - 160 * 96)


def test_stack_of_draws_is_overdraw(why):
    result = why(with_odd_quarter(times=60))
    assert named(result) == [("overdraw", "one", 2)]
    (finding,) = result.findings
    assert (finding.evidence.count, finding.evidence.coverage.layers) == (60, 60)
    assert finding.saving_ms == about(59 * 3 * QUARTER)


def test_pass_that_nothing_reads_is_unused(why):
    result = why(with_second_pass(NEVER))
    assert named(result) == [("unused", "two", None)]
    (finding,) = result.findings
    assert finding.saving_ms == about(PIXELS * (13 + OPERATION_NS["clear"] + OPERATION_NS["store"]))
    assert finding.evidence.frames >= FEWEST_FRAMES


@pytest.mark.parametrize("first_read", [0, 120])
def test_pass_that_a_later_frame_reads_is_not_unused(why, first_read):
    result = why(with_second_pass(first_read))
    assert "two" in [each.pass_name for each in savings(result, "resolution")]
    assert (named(result), savings(result, "unused")) == ([], [])


@pytest.mark.parametrize(("first_read", "unread"), [(NEVER, [("two",)]), (120, [])])
def test_kernel_is_a_finding_whether_or_not_its_buffer_is_read(why, first_read, unread):
    result = why(with_compute_pass(1, 1000, 100, first_read))
    assert ("kernel", "two", 0) in named(result)
    assert [each.evidence.unread for each in savings(result, "unused")] == unread
    assert result.untold == ()


def test_depth_that_nothing_reads_is_a_store_to_discard(why):
    frame = Frame()
    frame.render("one", quarters(frame), depth="store")
    frame.first_read["depth"] = NEVER
    (finding,) = why(frame).findings
    assert (finding.kind, finding.evidence.store_only) == ("unused", True)
    assert finding.saving_ms == approx(PIXELS * OPERATION_NS["store"] / 1e6, rel=0.2)


def test_target_far_larger_than_the_canvas_is_a_resolution_finding(why):
    result = why(with_second_pass(0, scale=4, fragment=2))
    assert named(result) == [("resolution", "two", None)]
    pixel_ns = 3 + OPERATION_NS["clear"] + OPERATION_NS["store"]
    assert result.findings[0].saving_ms == about(0.75 * 16 * PIXELS * pixel_ns)


def test_four_samples_for_next_to_nothing_are_an_msaa_finding(why):
    frame = Frame()
    frame.render("one", quarters(frame, size=(16, 16)), size=(3200, 1920), samples=4)
    result = why(frame)
    four_ns = 4 * (OPERATION_NS["clear"] + RESOLVE_NS)
    one_ns = OPERATION_NS["clear"] + OPERATION_NS["store"]
    assert named(result) == [("msaa", "one", None)]
    assert result.findings[0].saving_ms == about(3200 * 1920 * (four_ns - one_ns))
    assert result.share(result.findings[0]) == approx(1 - one_ns / four_ns, abs=0.02)


@pytest.mark.parametrize(
    ("load", "kind", "saving_ns"),
    [((500, 1, 1), "dispatches", 499 * (LAUNCH_NS + 64)), ((1, 1000, 100), "kernel", 6_400_000)],
)
def test_many_tiny_dispatches_are_told_from_a_heavy_kernel(why, load, kind, saving_ns):
    result = why(with_compute_pass(*load))
    assert named(result) == [(kind, "two", 0)]
    assert result.findings[0].saving_ms == about(saving_ns)


@pytest.mark.parametrize("software", [False, True])
@pytest.mark.parametrize("fragment", [2, 50])
def test_even_load_has_nothing_that_stands_out_whatever_the_noise(replay, fragment, software):
    pixel_ns = 1 + fragment + OPERATION_NS["clear"] + OPERATION_NS["store"]
    for seed in range(5):
        frame = Frame(software=software)
        frame.render("one", quarters(frame, fragment))
        result = replay(WHY, frame, WhyOptions(), seed)
        assert (named(result), result.gpu_ms) == ([], approx(PIXELS * pixel_ns / 1e6, rel=0.06))


def test_heavy_material_and_dense_mesh_are_found_among_hundreds_of_boxes(why):
    frame = Frame()
    plain = frame.painter("plain", 3, vertex=19)
    draws = [Draw(plain, (at % 20 * 32, at // 20 * 24, 24, 24), 12) for at in range(300)]
    draws[100] = Draw(plain, (0, 0, 128, 128), 39_600)
    draws[200] = Draw(frame.painter("heavy", 199), (256, 0, 256, 128))
    frame.render("game", draws)
    found = [(each.kind, each.evidence.triangles) for each in why(frame).findings]
    assert found == [("fragment", 2), ("vertex", 39_600)]
