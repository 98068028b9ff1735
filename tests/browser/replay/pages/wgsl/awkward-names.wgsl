// Names that hide those which a variant needs, and memory of every kind behind calls and pointers.
enable subgroups;
alias vec4 = vec4f;
const array = 2;
override min = 1.5;
struct Sums { count: atomic<u32>, last: vec2f }
@group(0) @binding(array * 3 % 4) var<storage, read_write> sums: Sums;
@group(0) @binding(vec2(0, 1 << 2).y) var layers: texture_storage_2d_array<rgba8sint, write>;
@group(0) @binding(max(0, 1)) var<storage> bitcast: mat2x2f;
var<workgroup> largest: atomic<i32>;
var<workgroup> turns: u32;
var<private> state: vec2u;

fn next() -> f32 { state = state.yx * 3u + 1u; return f32(state.x); }
fn put(to: ptr<storage, vec2f, read_write>, by: ptr<storage, mat2x2f>) { *to = *by * *to; }
fn paint(image: texture_storage_2d_array<rgba8sint, write>, bool: i32) {
    textureStore(image, vec2(bool), 0, vec4i(bool * 2));
}

@diagnostic(error, subgroup_uniformity)
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) u32: u32, @builtin(num_workgroups) groups: vec3u) {
    let state = next() * min;
    let parts = frexp(state);
    var colour = vec4(parts.fract * 2, --state, next(), subgroupAdd(1.0));
    {
        const array = array + 1;
        let last = &sums.last;
        let sums = colour[u32 % array];
        switch parts.exp { case array { put(last, &bitcast); } default { last.x = sums * 2; } }
    }
    let image = layers;
    paint(image, atomicMax(&largest, i32(colour.x)));
    let swapped = atomicCompareExchangeWeak(&sums.count, u32, 2);
    colour.xy = colour.zw * select(1, 2., swapped.exchanged);
    turns = groups.x + u32;
    var limit = workgroupUniformLoad(&turns);
    if groups.y * 2 > 3 { limit += groups.z / 2; }
    for (var i = 0u; i < limit; i++) { colour *= subgroupShuffleXor(colour, i & 3); storageBarrier(); }
    sums.last += colour.xy + colour.zw;
}
