// What the shaders that compare have in common. The prelude has `CELLS`, the size of a map.

// Differences are the bits of floats, which sort as the floats do.
struct Tally {
    count: atomic<u32>,
    largest: atomic<u32>,
    cells: array<atomic<u32>>,
}

@group(0) @binding(2) var<storage, read_write> tally: Tally;

const INFINITE = 0x7f800000u;

fn note(cell: u32, difference: f32) {
    let bits = min(bitcast<u32>(difference) & 0x7fffffffu, INFINITE);
    atomicAdd(&tally.count, 1u);
    atomicMax(&tally.largest, bits);
    // Never 0, though the bits of equal values may differ.
    atomicMax(&tally.cells[cell], max(bits, 1u));
}
