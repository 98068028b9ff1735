// Notes the 32-bit words in which parts of two buffers differ. The prelude has the place of the
// part's `FIRST` word, `WORDS_PER_CELL`, and `type_at`, which gives the type at a byte offset.

@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;

const U32 = 0;
const I32 = 1;
const F32 = 2;
const F16 = 3;
const HALF_EXPONENT = 0x7c00u;

fn note_word(word: u32, one: u32, other: u32) {
    let cell = word / WORDS_PER_CELL;
    let kind = type_at(4u * word);
    if (kind == F16) {
        let now = vec4u(one & 0xffffu, one >> 16u, 0, 0);
        let before = vec4u(other & 0xffffu, other >> 16u, 0, 0);
        let apart = vec4f(unpack2x16float(one) - unpack2x16float(other), 0, 0);
        let was = not_finite(before, HALF_EXPONENT);
        note(cell, now != before, apart, not_finite(now, HALF_EXPONENT), was);
        return;
    }
    let greater = select(one > other, bitcast<i32>(one) > bitcast<i32>(other), kind == I32);
    let steps = f32(select(other - one, one - other, greater));
    let apart = select(steps, bitcast<f32>(one) - bitcast<f32>(other), kind == F32);
    let now = not_finite(vec4u(one), INFINITE) & vec4(kind == F32);
    let before = not_finite(vec4u(other), INFINITE) & vec4(kind == F32);
    note(cell, vec4(true), vec4f(apart), now, before);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var word = id.x; word < arrayLength(&a); word += 64u * groups.x) {
        if (a[word] != b[word]) {
            note_word(FIRST + word, a[word], b[word]);
        }
    }
}
