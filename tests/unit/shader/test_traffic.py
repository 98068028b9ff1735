"""A kernel without its memory traffic keeps its arithmetic, and every load that steers."""

import pytest

from pyengine.shader.bindings import overwritten_bindings
from pyengine.shader.compute.traffic import without_traffic
from pyengine.shader.compute.workgroup import with_defaults
from pyengine.shader.syntax import parse

HEAD = """
@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<storage> counts: array<u32>;
fn turns(n: u32) -> f32 { var x = 0.5; for (var k = 0u; k < n; k++) { x = sin(x); } return x; }
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {"""


def kernel(body):
    module = parse(f"{HEAD}{body}}}")
    return module, module.entry("compute", None)


def test_load_goes_and_the_stored_value_is_still_worked_out():
    code, complete = without_traffic(*kernel("b[i] = cos(a[i + 1]);"))
    before, _, guarded = code.partition("let gpulens_stored0")[2].partition("if")
    assert complete and "a[i + 1]" not in code
    assert "cos(" in before and "i + 1" in before and "b[i] =" in guarded
    parse(code)


@pytest.mark.parametrize(
    ("body", "complete"),
    [
        ("b[i] = turns(counts[i]);", True),
        ("let n = counts[i]; if n > 3 { b[i] = 1; }", False),
        ("for (var k = 0u; k < counts[i]; k++) { b[i] = 1; }", False),
    ],
)
def test_load_that_steers_stays(body, complete):
    stripped = without_traffic(*kernel(body))
    assert ("counts[i]" in stripped.code, stripped.complete) == (True, complete)


@pytest.mark.parametrize(
    ("body", "bindings"),
    [
        ("if i < arrayLength(&b) { b[i] = a[i]; }", [1]),
        ("a[i] = 1; b[u32(a[0])] = 1;", [1]),
        ("a[i] += 1; b[i] = b[i + 1];", []),
    ],
)
def test_only_outputs_that_are_never_read_may_be_cleared(body, bindings):
    assert sorted(binding for _, binding in overwritten_bindings(*kernel(body))) == bindings


def test_new_defaults_keep_their_types():
    module = parse("override A = 1u; override B = 1.0; override C: bool = false; override D: i32;")
    assert with_defaults(module, {"A": 4.0, "B": 2.0, "C": 1.0, "D": 3.0}) == (
        "override A = 4u; override B = 2.0; override C: bool = true; override D: i32;"
    )
