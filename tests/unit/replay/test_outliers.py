"""Which savings of a 10 ms frame are findings."""

import pytest

from pyengine.capture.estimate import Estimate
from pyengine.measurements.why.outliers import least_ms, select_outliers
from pyengine.measurements.why.saved import Coverage, Evidence, Finding, Kind

SIZE, PIXELS = (100, 100), 10_000


def saving(kind, ms, draw="a", covered=1, **facts):
    coverage = Coverage(int(covered * PIXELS), PIXELS)
    evidence = Evidence(**{"count": 1, "size": SIZE, "coverage": coverage, **facts})
    return Finding("main", draw, Kind(kind), Estimate(ms, (ms - 0.1, ms + 0.1), 20), evidence)


def kinds(*savings):
    return [each.kind for each in select_outliers(savings, savings, 10, PIXELS)]


@pytest.mark.parametrize(
    ("ms", "covered", "rest_ms", "found"),
    [
        (2, 1, 0.3, False),
        (2, 0.05, 0.3, True),
        (5, 1, 1, True),
        (2, 1, 0.05, True),
        (5, 1, 3, False),
    ],
)
def test_shader_is_judged_by_the_rest_of_its_draw_and_its_pixels(ms, covered, rest_ms, found):
    assert kinds(saving("fragment", ms, covered=covered, rest_ms=rest_ms)) == ["fragment"] * found


def test_heavy_material_is_found_at_under_a_tenth_of_the_frame_beside_a_larger_fault():
    mesh = saving("vertex", 5, "statue", covered=0.01, triangles=2_000_000, rest_ms=1)
    material = saving("fragment", 0.9, "water", covered=0.15, rest_ms=0.1)
    assert least_ms(10, software=False) < material.saving_ms
    assert kinds(mesh, material) == ["vertex", "fragment"]
    assert kinds(material) == []


@pytest.mark.parametrize(("ms", "rest_ms", "found"), [(0.6, 0.02, 1), (0.6, 0.1, 0), (0.25, 0, 0)])
def test_small_saving_needs_a_plainer_fault_and_a_narrower_interval(ms, rest_ms, found):
    assert kinds(saving("fragment", ms, covered=0.01, rest_ms=rest_ms)) == ["fragment"] * found


def test_hundreds_of_small_meshes_are_no_fault_but_thousands_are():
    assert kinds(saving("vertex", 5, count=300, triangles=3600, rest_ms=1)) == []
    assert kinds(saving("vertex", 5, count=3000, triangles=36_000, rest_ms=1)) == ["vertex"]


def test_msaa_stands_out_only_if_it_is_most_of_the_frame_and_no_draw_explains_it():
    assert kinds(saving("msaa", 3, None)) == []
    assert kinds(saving("msaa", 6, None)) == ["msaa"]
    assert kinds(saving("msaa", 6, None), saving("overdraw", 5)) == ["overdraw"]


def test_unused_pass_hides_the_faults_inside_it_and_an_unused_store_does_not():
    shader = saving("fragment", 5, rest_ms=0.1)
    assert kinds(saving("unused", 6, None), shader) == ["unused"]
    assert kinds(shader, saving("unused", 2, None, store_only=True)) == ["fragment", "unused"]


def test_unused_output_does_not_hide_its_kernel():
    assert kinds(saving("unused", 7, None), saving("kernel", 6)) == ["unused", "kernel"]


def test_even_load_is_no_finding_though_noise_hides_a_part_of_it():
    shaders = [saving("fragment", 2.4, draw, covered=0.25, rest_ms=0.05) for draw in "abcd"]
    assert select_outliers(shaders[:3], shaders, 10, PIXELS) == []
    assert kinds(*shaders[:3]) == ["fragment"] * 3
