// Warns the boat of the shore: it draws the land around the boat from above, and reads that back.

import * as THREE from "three/webgpu";
import { isMended } from "./mended.js";

const SIDE = 64;
const BEAMS = 16;

/** @param {THREE.WebGPURenderer} renderer @param {THREE.Mesh} island @param {THREE.Group} boat */
export function createSonar(renderer, island, boat) {
  const land = new THREE.Mesh(island.geometry, new THREE.MeshBasicNodeMaterial());
  land.name = "Shore";
  const scene = new THREE.Scene().add(land);
  scene.name = "Sonar";
  // It sees down to the level of the sea, and no deeper.
  const camera = new THREE.OrthographicCamera(-5, 5, 5, -5, 0, 50).rotateX(-Math.PI / 2);
  const target = new THREE.RenderTarget(SIDE, SIDE);
  target.texture.name = "Sonar";
  let [isLand, isReading] = [false, false];

  function draw() {
    camera.position.copy(boat.position).setY(50);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.setRenderTarget(null);
  }

  // Fault (wait, readback): the frame stands still for one answer after another.
  async function soundEachBeam() {
    draw();
    for (let beam = 0; beam < BEAMS; beam++) {
      const angle = (2 * Math.PI * beam) / BEAMS;
      const [x, y] = [Math.cos, Math.sin].map((f) => Math.round((SIDE / 2 - 1) * (1 + f(angle))));
      const pixel = await renderer.readRenderTargetPixelsAsync(target, x, y, 1, 1);
      if (pixel[0]) return true;
    }
    return false;
  }

  // The fix asks once, and goes on with the last answer until the next has come.
  function soundInBackground() {
    if (isReading) return isLand;
    isReading = true;
    draw();
    renderer.readRenderTargetPixelsAsync(target, 0, 0, SIDE, SIDE).then((pixels) => {
      isLand = pixels.some((value, i) => i % 4 === 0 && value > 0);
      isReading = false;
    });
    return isLand;
  }

  return { findsLand: isMended("sonar") ? soundInBackground : soundEachBeam };
}
