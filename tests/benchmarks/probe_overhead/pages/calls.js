// Each object has a write, a bind group and a draw, with next to no JavaScript around them.

import { offerFrames } from "./frames.js";

const OBJECTS = 5000;
const format = "rgba8unorm";
const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const { queue } = device;
const context = document.querySelector("canvas").getContext("webgpu");
context.configure({ device, format });
const module = device.createShaderModule({ code: await (await fetch("calls.wgsl")).text() });
const pipeline = device.createRenderPipeline({
  layout: "auto",
  vertex: { module },
  fragment: { module, targets: [{ format }] },
});
const layout = pipeline.getBindGroupLayout(0);
const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
const objects = Array.from({ length: OBJECTS }, () => {
  const buffer = device.createBuffer({ size: 16, usage });
  const group = device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer } }] });
  return { buffer, group };
});
const place = new Float32Array(4);

function draw(time) {
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ colorAttachments });
  pass.setPipeline(pipeline);
  for (let at = 0; at < OBJECTS; at++) {
    place[0] = ((at * 0.618 + time / 1000) % 2) - 1;
    queue.writeBuffer(objects[at].buffer, 0, place);
    pass.setBindGroup(0, objects[at].group);
    pass.draw(3);
  }
  pass.end();
  queue.submit([encoder.finish()]);
}

offerFrames(draw, queue);
