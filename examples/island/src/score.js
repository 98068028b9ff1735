// The score, written on a canvas that a sprite shows.

import * as THREE from "three/webgpu";
import { isMended } from "./mended.js";

/** @param {THREE.PerspectiveCamera} camera @param {{score: number}} boat */
export function createScore(camera, boat) {
  const canvas = new OffscreenCanvas(256, 64);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  Object.assign(pen, { font: "bold 44px sans-serif", fillStyle: "#fff4e6" });
  const map = new THREE.CanvasTexture(canvas);
  const sign = new THREE.Sprite(new THREE.SpriteNodeMaterial({ map }));
  sign.name = "Score";
  sign.scale.set(0.2, 0.05, 1);
  camera.add(sign);
  return {
    update() {
      sign.position.set(0.125 - 0.364 * camera.aspect, 0.32, -1);
      pen.clearRect(0, 0, canvas.width, canvas.height);
      pen.fillText(`${Math.round(boat.score)} pts`, 0, 48);
      if (isMended("score")) map.needsUpdate = true;
      // Fault (memory, leak): nothing disposes of the texture that this one replaces.
      else sign.material.map = new THREE.CanvasTexture(canvas);
    },
  };
}
