// Twenty boxes with shadows, then bloom, tone mapping and FXAA.

import { offerFrames } from "./frames.js";

const B = globalThis.BABYLON;
B.Logger.LogLevels = B.Logger.ErrorLogLevel;
const engine = new B.WebGPUEngine(document.querySelector("canvas"));
await engine.initAsync();
const scene = new B.Scene(engine);
const camera = new B.ArcRotateCamera("camera", 1, 1.1, 14, B.Vector3.Zero(), scene);
const sun = new B.DirectionalLight("sun", new B.Vector3(-1, -2, -1), scene);
const shadows = new B.ShadowGenerator(64, sun);
B.MeshBuilder.CreateGround("ground", { width: 12, height: 12 }, scene).receiveShadows = true;
const boxes = Array.from({ length: 20 }, (_, at) => {
  const box = B.MeshBuilder.CreateBox(`box ${at}`, {}, scene);
  box.position.set((at % 5) * 2 - 4, 1, Math.floor(at / 5) * 2 - 3);
  box.material = new B.StandardMaterial(`paint ${at}`, scene);
  shadows.addShadowCaster(box);
  return box;
});
const post = new B.DefaultRenderingPipeline("post", true, scene, [camera]);
post.bloomEnabled = post.fxaaEnabled = true;
await scene.whenReadyAsync();

function draw(time) {
  for (const box of boxes) box.rotation.y = time / 1000;
  engine.beginFrame();
  scene.render();
  engine.endFrame();
}

offerFrames(draw, engine._device.queue);
