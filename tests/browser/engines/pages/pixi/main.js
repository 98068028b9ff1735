// The river has a heavy filter. The statue is dense, and the houses are drawn as one batch.

import * as PIXI from "../node_modules/pixi.js/dist/pixi.min.mjs";

const heavy = await (await fetch("../heavy.wgsl")).text();
const app = new PIXI.Application();
const canvas = document.querySelector("canvas");
await app.init({ canvas, width: 96, height: 64, preference: "webgpu", autoStart: false });

const texture = PIXI.Texture.WHITE;
const sprite = (label, x, y, width, height) =>
  new PIXI.Sprite({ label, texture, x, y, width, height, tint: 0xcc8844 });
for (let index = 0; index < 4; index++) {
  app.stage.addChild(sprite(`House_${index}`, 10 + 12 * index, 8, 6, 6));
}
const statue = new PIXI.MeshPlane({ texture, verticesX: 150, verticesY: 150, label: "Statue" });
statue.scale.set(10);
statue.position.set(75, 6);
app.stage.addChild(statue);

const source = `${heavy}
  @group(0) @binding(0) var<uniform> gfu: mat4x4f;
  @group(0) @binding(1) var uTexture: texture_2d<f32>;
  @group(0) @binding(2) var uSampler: sampler;
  @vertex fn mainVertex(@location(0) aPosition: vec2f) -> @builtin(position) vec4f {
    return vec4f(aPosition * vec2f(1.2, -0.8) - vec2f(0.6, 0.0), 0.0, 1.0);
  }
  @fragment fn mainFragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(heavy(at.xy / 96.0), 1.0);
  }`;
const gpuProgram = PIXI.GpuProgram.from({
  name: "water",
  vertex: { source, entryPoint: "mainVertex" },
  fragment: { source, entryPoint: "mainFragment" },
});
const river = sprite("River", 20, 32, 56, 26);
river.filters = [new PIXI.Filter({ gpuProgram })];
app.stage.addChild(river);

for (window.drawn = 0; ; window.drawn++) {
  await new Promise(requestAnimationFrame);
  app.render();
  await app.renderer.gpu.device.queue.onSubmittedWorkDone();
}
