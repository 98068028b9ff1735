@group(0) @binding(0) var smoothly: sampler;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var bloom: texture_2d<f32>;

// Whether the scene's picture went through `pack_light`.
override PACKED = true;

fn scene_light(stored: vec3f) -> vec3f {
    return select(stored, unpack_light(stored), PACKED);
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, smoothly, uv, 0.0).rgb;
}

// Four filtered taps, each `reach` texels away on a diagonal.
fn taps(uv: vec2f, reach: f32) -> array<vec3f, 4> {
    let d = reach / vec2f(textureDimensions(source));
    return array(tap(uv + d), tap(uv - d), tap(uv + vec2f(d.x, -d.y)), tap(uv - vec2f(d.x, -d.y)));
}

fn blurred(uv: vec2f, reach: f32) -> vec3f {
    let t = taps(uv, reach);
    return (t[0] + t[1] + t[2] + t[3]) * 0.25;
}

@fragment
fn bright(in: ScreenPoint) -> @location(0) vec4f {
    let t = taps(in.uv, 1.0);
    let sum = scene_light(t[0]) + scene_light(t[1]) + scene_light(t[2]) + scene_light(t[3]);
    let light = sum * 0.25;
    return vec4f(light * smoothstep(0.4, 1.6, max(light.r, max(light.g, light.b))), 1.0);
}

@fragment
fn down(in: ScreenPoint) -> @location(0) vec4f {
    return vec4f(blurred(in.uv, 1.0), 1.0);
}

// Blended over the larger level, so that more levels make the glow wider but no brighter.
@fragment
fn up(in: ScreenPoint) -> @location(0) vec4f {
    return vec4f(blurred(in.uv, 0.75), 0.65);
}

@fragment
fn tone_map(in: ScreenPoint) -> @location(0) vec4f {
    let glow = textureSampleLevel(bloom, smoothly, in.uv, 0.0).rgb;
    let centred = in.uv - 0.5;
    let vignette = 1.0 - dot(centred, centred) * 0.9;
    let stored = textureLoad(source, vec2u(in.position.xy), 0).rgb;
    let x = (scene_light(stored) + glow * 0.55) * vignette;
    // Narkowicz's fit of the ACES curve, then a gamma of 2.
    let shown = sqrt(saturate(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)));
    // Dither hides the bands in dark gradients.
    let dither = fract(dot(in.position.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(shown + dither / 255.0, 1.0);
}

@fragment
fn upscale(in: ScreenPoint) -> @location(0) vec4f {
    return vec4f(tap(in.uv), 1.0);
}
