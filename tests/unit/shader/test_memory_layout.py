"""The type at each byte of a storage buffer."""

import pytest

from pyengine.shader.memory_layout import RAW_WORDS, layout_of, lookup_by_offset
from pyengine.shader.syntax import parse


def layout(members):
    code = f"struct S {{ {members} }} var<storage> s: S; struct Pair {{ a: f16, b: atomic<i32> }}"
    return layout_of(parse(code).symbols["s"])


@pytest.mark.parametrize(
    ("members", "offset"),
    [
        ("a: vec3f, last: u32", 12),
        ("a: f32, last: vec3u", 16),
        ("a: mat3x3f, last: u32", 48),
        ("a: mat3x2<f16>, last: u32", 12),
        ("a: array<vec3f, 2>, last: u32", 32),
        ("@size(20) a: f32, @align(8) last: u32", 24),
        ("a: array<Pair, 3>, last: array<u32>", 24),
    ],
)
def test_member_lies_where_wgsl_puts_it(members, offset):
    assert layout(members).lookup.startswith(
        f"if at >= {offset}u {{ at -= {offset}u; return U32; }}"
    )


def test_parts_of_one_type_need_no_offsets():
    floats = layout("a: f32, b: array<mat2x2f>")
    assert lookup_by_offset({256: floats, 512: floats}) == "return F32;"


def test_type_of_unknown_size_is_read_as_whole_numbers():
    assert layout("a: array<f32, u32(exp2(3))>, b: f32") == RAW_WORDS
