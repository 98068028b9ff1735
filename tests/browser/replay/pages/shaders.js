// Shaders whose statements have known costs, and shaders that are hard to take apart.

const { UNIFORM, STORAGE } = GPUBufferUsage;

const drawing = (pipeline, group, vertices) => (pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.draw(vertices);
};

/** A pass for each stage. The fragment stage's is the costliest, and its draw is in a bundle. */
export function known(kit, { rounds = 10 }) {
  kit.module.label = "known";
  const pixels = kit.size[0] * kit.size[1];
  const [canvas, target] = [kit.canvas(), kit.texture("target")];
  const uniform = kit.filled(UNIFORM, new Uint32Array([rounds]));
  const paint = kit.painter("paint");
  const scatter = kit.painter("red", { vertex: { entryPoint: "scatter" } });
  const march = kit.computer("march");
  const workgroups = Math.ceil(pixels / 4 / 64);
  const values = kit.buffer("values", STORAGE, workgroups * 64 * 16);
  const marching = [march, kit.bind(march, { 0: uniform, 1: values }), workgroups];
  const scattering = drawing(scatter, kit.bind(scatter, { 0: uniform }), pixels / 4);
  const encoder = kit.device.createRenderBundleEncoder({ colorFormats: ["rgba8unorm"] });
  drawing(paint, kit.bind(paint, { 0: uniform }), 3)(encoder);
  const bundle = encoder.finish();
  return () => {
    kit.compute("compute", marching);
    kit.render("vertex", target, scattering);
    kit.render("fragment", canvas.getCurrentTexture(), (pass) => pass.executeBundles([bundle]));
  };
}

/** Each frame adds what a table holds, which is 3, to the count. */
export function lookup(kit) {
  kit.code = `
    @group(0) @binding(0) var<storage, read> table: u32;
    @group(0) @binding(1) var<storage, read_write> count: u32;
    @compute @workgroup_size(1) fn add() { count += table; }`;
  const module = kit.device.createShaderModule({ label: "lookup", code: kit.code });
  const add = kit.device.createComputePipeline({ layout: "auto", compute: { module } });
  const table = Object.assign(kit.filled(STORAGE, new Uint32Array([3])), { label: "table" });
  const group = kit.bind(add, { 0: table, 1: kit.count });
  return () => kit.compute("add", [add, group]);
}

/** As a material graph writes it: of 2,000 statements `v1234` is costly, and of 200 `v123`. */
export async function generated(kit, { rounds = 4000, statements: count = 2000 }) {
  const costly = Math.floor(0.617 * count);
  const statements = Array.from({ length: count }, (_, at) => {
    const before = at % 50 ? `v${at - 1}` : "seed";
    return `let v${at} = ${at === costly ? `work(${before}, rounds)` : `${before} * 0.99 + 1e-3`};`;
  });
  const sum = Array.from({ length: count / 50 }, (_, at) => `v${50 * at + 49}`).join(" + ");
  const code = `${await (await fetch("shaders.wgsl")).text()}
    @fragment fn graph(@builtin(position) seed: vec4f) -> @location(0) vec4f {
    ${statements.join("\n")}
    return fract(${sum});\n}`;
  const module = kit.device.createShaderModule({ code });
  const pipeline = kit.painter("graph", {
    fragment: { module, entryPoint: "graph", targets: [{ format: "rgba8unorm" }] },
  });
  const group = kit.bind(pipeline, { 0: kit.filled(UNIFORM, new Uint32Array([rounds])) });
  const target = kit.texture("target");
  return () => kit.render("graph", target, drawing(pipeline, group, 3));
}
