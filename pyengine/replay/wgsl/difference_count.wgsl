// What the shaders that compare have in common. The prelude has `CELLS`, the size of a map.

// Differences are the bits of floats, which sort as the floats do.
struct DifferenceCount {
    count: atomic<u32>,
    largest: atomic<u32>,
    not_finite: atomic<u32>,
    cells: array<atomic<u32>>,
}

@group(0) @binding(2) var<storage, read_write> counted: DifferenceCount;

const INFINITE = 0x7f800000u;

// A float is NaN or infinite if all the bits of its exponent are set.
fn not_finite(bits: vec4u, exponent: u32) -> vec4<bool> {
    return (bits & vec4u(exponent)) == vec4u(exponent);
}

// Notes one texel or word that differs. `now` and `before` say which of its channels are NaN or
// infinite. They come from the bits, since arithmetic such as `max` may drop a NaN.
fn note(cell: u32, changed: vec4<bool>, apart: vec4f, now: vec4<bool>, before: vec4<bool>) {
    let finite = min(bitcast<vec4u>(apart) & vec4u(0x7fffffffu), vec4u(INFINITE));
    let each = select(vec4u(), select(finite, vec4u(INFINITE), now | before), changed);
    let bits = max(max(each.x, each.y), max(each.z, each.w));
    atomicAdd(&counted.count, 1u);
    if (any(now & !before)) {
        atomicAdd(&counted.not_finite, 1u);
    }
    atomicMax(&counted.largest, bits);
    // Never 0, though the bits of equal values may differ.
    atomicMax(&counted.cells[cell], max(bits, 1u));
}
