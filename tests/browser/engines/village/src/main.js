// The river has a heavy material. The statue is dense, and shares its pipeline with the houses.

import * as THREE from "three/webgpu";
import { addBuildings } from "./buildings.js";
import { addRiver } from "./river.js";

const renderer = new THREE.WebGPURenderer({ canvas: document.querySelector("canvas") });
await renderer.init();
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(50, 1.5, 0.1, 100);
camera.position.z = 8;
// Any material made earlier changes the numbers in three.js's labels.
if (import.meta.env.PROD) new THREE.MeshBasicNodeMaterial();
addBuildings(scene);
addRiver(scene);

for (window.drawn = 0; ; window.drawn++) {
  await new Promise(requestAnimationFrame);
  renderer.render(scene, camera);
  await renderer.backend.device.queue.onSubmittedWorkDone();
}
