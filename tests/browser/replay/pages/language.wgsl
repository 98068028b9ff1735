/* As much of WGSL as fits: /* a nested comment */ with `fn hidden() {}` in it. */
diagnostic(off, derivative_uniformity);
const_assert 1 < 2;

alias Colour = vec4<f32>;
const GROUP = 0;
const SIDES = array(1, 2, 3);
override GAIN = 1.5;

struct Ray { from_: vec3f, towards: vec3f, bounces: u32, }
struct Light { @align(16) place: vec3f, turn: mat3x3f, sizes: array<vec4<f32>, (8 >> 2)> }
struct Varying { @builtin(position) at: vec4f, @location(0) @interpolate(flat) n: i32 }

@group(GROUP) @binding(GROUP + 1) var<uniform> light: Light;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var image: texture_2d<f32>;
@group(0) @binding(4) var blend: sampler;
@group(0) @binding(5) var stored: texture_storage_2d<r32uint, write>;
@group(0) @binding(6) var depth: texture_depth_2d;
var<private> état: u32 = 7u;
var<private> tint: Colour;
var<workgroup> tile: array<array<f32, 4>, 4>;

fn random() -> f32 {
    état = (état * 747796405u + 0x1Fu) ^ (état >> 3);
    return f32(état & 0xffffu) / 0x1p16f;
}

fn bent(ray: Ray, by: f32) -> Ray {
    return Ray(ray.from_ + by, normalize(light.turn * ray.towards), ray.bounces + 1);
}

fn reach(ray: Ray) -> f32 { return length(ray.from_ - light.place) + 1.; }
fn both(x: f32) -> array<vec2f, 2> { return array(vec2(x * x), vec2(x)); }
fn is_far(point: vec3f) -> bool { return all(abs(point) > vec3(2)); }
fn tinted() -> Colour { return tint * tint.wzyx; }

fn grow(sum: ptr<function, vec2f>, by: f32) {
    *sum *= 1 + by * .5;
    (*sum).y = sin((*sum).x) + 1e-2;
}

@vertex
fn place(@builtin(instance_index) instance: u32) -> Varying {
    var out: Varying;
    let both = light.turn * transpose(light.turn);
    let wide = mat2x3(both[0], both[1]) * vec2(f32(instance), 2);
    let narrow = wide * mat2x3f(both[1], both[2]);
    out.at = vec4(narrow, determinant(both), 1);
    out.n = SIDES[instance % 3] << (instance & 1);
    return out;
}

@fragment
fn shade(in: Varying) -> @location(0) Colour {
    let uv = in.at.xy / vec2f(textureDimensions(image));
    tint = textureSample(image, blend, uv);
    let near = textureLoad(depth, vec2i(in.at.xy), 0) + textureGather(depth, blend, uv).x;
    let bright = tint.rgb >= vec3(0.5);
    let parts = modf(near * 3);
    var ray = Ray(in.at.xyz, vec3f(uv, random()), 0);
    let other = bent(Ray(tint.rgb, tint.bgr, 1), near);
    var gone = 0.0;
    loop {
        let min = reach(ray);
        gone += min * GAIN;
        if is_far(ray.from_ * gone) { break; } else if gone<1 { continue; }
        continuing { ray = bent(ray, 1); break if gone > 9; }
    }
    var sum = dpdx(uv);
    let alias_ = &sum;
    for (var i = 0; i < 3; i += 1) { grow(alias_, light.sizes[i & 1].x); (*alias_).x -= f32(i) / 2; }
    switch in.n { case 1, 2: { sum = sum.yx * sum; break; } default { sum /= fwidth(sum) + 1; } }
    { let uv = uv * select(1, 2., bright.x); sum += uv * uv; }
    let pair = both(sum.x);
    sum += pair[in.n & 1];
    _ = textureNumLevels(image) + 1;
    if tint.a < -1 { discard; }
    var bits = pack4x8unorm(tinted());
    bits >>= u32(in.n) & 3;
    return unpack4x8unorm(bits) + vec4(sum, parts.fract, other.towards.x);
}

@compute @workgroup_size(4, 4)
fn gather(@builtin(local_invocation_id) id: vec3u) {
    tile[id.y][id.x] = textureLoad(image, id.xy, 0).r * 2;
    workgroupBarrier();
    var total = 0f;
    for (var row = 0; row < 4; row++) {
        total = fma(tile[row][id.x], 2, total);
    }
    let ticket = atomicAdd(&counts[0], 1u);
    let signs = bitcast<vec2<i32>>(id.xy) - vec2(1, -1);
    atomicMax(&counts[1], u32(dot(signs, signs)));
    textureStore(stored, id.xy, vec4(ticket + u32(total)));
}
