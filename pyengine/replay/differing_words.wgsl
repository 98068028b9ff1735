// Notes the 32-bit words in which parts of two buffers differ. The prelude has the type `Word`,
// whether that holds two `HALVES`, the place of the part's `FIRST` word, and `WORDS_PER_CELL`.

@group(0) @binding(0) var<storage> a: array<u32>;
@group(0) @binding(1) var<storage> b: array<u32>;

fn apart(one: u32, other: u32) -> f32 {
    if (HALVES) {
        let both = abs(unpack2x16float(one) - unpack2x16float(other));
        return max(both.x, both.y);
    }
    let pair = bitcast<vec2<Word>>(vec2u(one, other));
    return select(f32(pair.y - pair.x), f32(pair.x - pair.y), pair.x > pair.y);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var word = id.x; word < arrayLength(&a); word += 64u * groups.x) {
        if (a[word] != b[word]) {
            note((FIRST + word) / WORDS_PER_CELL, apart(a[word], b[word]));
        }
    }
}
