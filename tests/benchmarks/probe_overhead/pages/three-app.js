import { build } from "./three-scene.js";

/** The three.js scene of 17 passes, with no animation loop of its own. */
export async function buildApp(options) {
  const { renderer, frame } = await build(options);
  // Few pixels make the same calls, and keep a software GPU from crowding the CPU.
  renderer.setSize(32, 32);
  renderer._animation.stop();
  function draw(time) {
    renderer.info.reset();
    renderer._nodes.nodeFrame.update();
    renderer.info.frame = renderer._nodes.nodeFrame.frameId;
    frame(time);
    if (!options?.trackTimestamp) return;
    renderer.resolveTimestampsAsync("compute");
    renderer.resolveTimestampsAsync("render");
  }
  return { draw, queue: renderer.backend.device.queue };
}
