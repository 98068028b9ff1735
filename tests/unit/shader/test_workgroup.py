"""A kernel's workgroup size is read and rewritten, however it is declared."""

import pytest

from pyengine.shader.compute.workgroup import (
    cooperates,
    declared_size,
    entries_affected,
    resized,
    shaped,
)
from pyengine.shader.syntax import parse
from pyengine.shader.tokens import WgslError


def kernel(before, size, body=""):
    module = parse(f"{before} @compute @workgroup_size({size}) fn main() {{ {body} }}")
    return module, module.entry("compute", None)


@pytest.mark.parametrize(
    ("before", "size", "constants", "expected"),
    [
        ("", "1", {}, (1, 1, 1)),
        ("const N = 4u;", "N * 2, N,", {}, (8, 4, 1)),
        ("override N = 4;", "N, 1, 2", {}, (4, 1, 2)),
        ("override N = 4;", "N * N", {"N": 3.0}, (9, 1, 1)),
        ("@id(7) override N: u32;", "N", {"7": 16}, (16, 1, 1)),
    ],
)
def test_size_is_read_and_can_be_changed(before, size, constants, expected):
    assert declared_size(*kernel(before, size), constants) == expected
    code, needed = resized(*kernel(before, size), (16, 2, 1))
    module = parse(code)
    assert declared_size(module, module.entry("compute", None), constants | needed) == (16, 2, 1)


def test_size_with_no_value_is_refused():
    with pytest.raises(WgslError, match="plain number"):
        declared_size(*kernel("override N: u32;", "N"), {})


def test_constant_that_names_the_size_follows_it():
    code, _ = resized(*kernel("const TILE = 8u;", "TILE, TILE"), (16, 16, 1))
    assert code.startswith("const TILE = 16u; @compute @workgroup_size(TILE, TILE)")


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("var<workgroup> a: f32;", "", False),
        ("var<workgroup> a: f32;", "a = 1;", True),
        ("fn wait() { storageBarrier(); }", "wait();", True),
        ("", "let quadratic = 1; _ = quadratic;", False),
    ],
)
def test_threads_cooperate_through_memory_or_barriers(before, body, expected):
    assert cooperates(kernel(before, "1", body)[1]) is expected


@pytest.mark.parametrize(
    ("extent", "size"),
    [((999, 1, 1), (64, 1, 1)), ((99, 99, 1), (8, 8, 1)), ((2, 99, 1), (2, 32, 1))],
)
def test_shape_suits_the_grid(extent, size):
    assert shaped(64, extent) == size


def test_constant_of_the_size_affects_the_other_entry_points_that_depend_on_it():
    module = parse("""
        const N = 4u; const TWICE = 2 * N; const OTHER = 4u;
        var<workgroup> tile: array<f32, N>;
        fn stride() -> u32 { return TWICE; }
        @compute @workgroup_size(N) fn main() {}
        @compute @workgroup_size(N) fn sized() {}
        @compute @workgroup_size(1) fn strided() { _ = stride(); }
        @compute @workgroup_size(1) fn tiled() { tile[0] = 1; }
        @compute @workgroup_size(OTHER) fn apart() { let N = 1; _ = N; }""")
    code, _ = resized(module, module.entry("compute", "main"), (64, 1, 1))
    assert entries_affected(module, parse(code)) == ["main", "sized", "strided", "tiled"]
    assert entries_affected(module, module) == []
