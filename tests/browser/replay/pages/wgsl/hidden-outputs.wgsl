// Names that hide those with which a trivial fragment shader is written.
alias vec4f = vec3<f32>;
struct Out { @location(0) colour: vec4<f32>, @builtin(frag_depth) depth: f32 }
@group(0) @binding(0) var<uniform> gpulens_out: vec4f;

fn shade(at: vec4<f32>) -> Out { return Out(vec4(gpulens_out * at.x, 1), at.z * 0.5); }

@fragment
fn main(@builtin(position) Out: vec4<f32>) -> Out {
    let gpulens_out = shade(Out * 2);
    return gpulens_out;
}
