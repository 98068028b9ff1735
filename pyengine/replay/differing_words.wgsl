// Notes the 32-bit words in which parts of two buffers differ. The prelude has the type `Word`,
// whether that holds two `HALVES`, the place of the part's `FIRST` word, and `WORDS_PER_CELL`.

@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;

const FLOATS = Word(1) / Word(2) != Word(0);
const HALF_EXPONENT = 0x7c00u;

fn note_word(cell: u32, one: u32, other: u32) {
    if (HALVES) {
        let now = vec4u(one & 0xffffu, one >> 16u, 0, 0);
        let before = vec4u(other & 0xffffu, other >> 16u, 0, 0);
        let apart = vec4f(unpack2x16float(one) - unpack2x16float(other), 0, 0);
        let was = not_finite(before, HALF_EXPONENT);
        note(cell, now != before, apart, not_finite(now, HALF_EXPONENT), was);
        return;
    }
    let pair = bitcast<vec2<Word>>(vec2u(one, other));
    let apart = select(f32(pair.y - pair.x), f32(pair.x - pair.y), pair.x > pair.y);
    let now = not_finite(vec4u(one), INFINITE) & vec4(FLOATS);
    let before = not_finite(vec4u(other), INFINITE) & vec4(FLOATS);
    note(cell, vec4(true), vec4f(apart), now, before);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var word = id.x; word < arrayLength(&a); word += 64u * groups.x) {
        if (a[word] != b[word]) {
            note_word((FIRST + word) / WORDS_PER_CELL, a[word], b[word]);
        }
    }
}
