// One pipeline with no label draws from three lines, one of them in a bundle and one in a group.

const device = await (await navigator.gpu.requestAdapter()).requestDevice();
const context = document.querySelector("canvas").getContext("webgpu");
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });
const module = device.createShaderModule({ code: await (await fetch("flat.wgsl")).text() });
const stages = { vertex: { module }, fragment: { module, targets: [{ format }] } };
const pipeline = device.createRenderPipeline({ layout: "auto", ...stages });

const bundling = device.createRenderBundleEncoder({ colorFormats: [format] });
bundling.setPipeline(pipeline);
bundling.draw(9);
const bundle = bundling.finish();

function drawGround(pass) {
  pass.draw(3);
}

for (window.drawn = 0; ; window.drawn++) {
  await new Promise(requestAnimationFrame);
  const encoder = device.createCommandEncoder();
  const view = context.getCurrentTexture().createView();
  const colorAttachments = [{ view, loadOp: "clear", storeOp: "store" }];
  const pass = encoder.beginRenderPass({ colorAttachments });
  pass.setPipeline(pipeline);
  drawGround(pass);
  pass.pushDebugGroup("Sky");
  pass.draw(6);
  pass.popDebugGroup();
  pass.executeBundles([bundle]);
  pass.end();
  device.queue.submit([encoder.finish()]);
  await device.queue.onSubmittedWorkDone();
}
