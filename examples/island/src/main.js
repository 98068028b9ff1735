// Lantern Island: sail round the island with the arrow keys, and keep off the shore.

import * as THREE from "three/webgpu";
import { createBoat } from "./boat.js";
import { createChart } from "./chart.js";
import { createFireflies } from "./fireflies.js";
import { createFlock } from "./flock.js";
import { plantForest } from "./forest.js";
import { createIsland } from "./island.js";
import { createLanterns } from "./lanterns.js";
import { recordMoment } from "./rewind.js";
import { createScore } from "./score.js";
import { createSea } from "./sea.js";
import { createSky } from "./sky.js";
import { createSonar } from "./sonar.js";

const renderer = new THREE.WebGPURenderer({ canvas: document.querySelector("canvas") });
renderer.toneMapping = THREE.NeutralToneMapping;
await renderer.init();

const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(40, 1, 0.5, 4000);
scene.add(camera);
createSky(scene);
createSea(scene);
const island = createIsland(scene);
plantForest(scene, island);
const boat = createBoat(scene);
const sonar = createSonar(renderer, island, boat.model);
const flock = createFlock(scene);
const parts = [
  boat,
  flock,
  createFireflies(scene),
  createLanterns(scene, boat.model),
  createChart(camera, boat.model),
  createScore(camera, boat),
];

function resize() {
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}

function follow() {
  camera.position.copy(boat.model.position).multiplyScalar(2.05).setY(25);
  camera.lookAt(0, 9, 0);
}

let before = 0;

/** @param {number} now */
async function frame(now) {
  const seconds = Math.min((now - before) / 1000, 0.05);
  before = now;
  for (const part of parts) part.update(seconds, now / 1000);
  recordMoment(boat.model, flock.positions);
  follow();
  renderer.render(scene, camera);
  boat.isNearLand = await sonar.findsLand();
  requestAnimationFrame(frame);
}

resize();
addEventListener("resize", resize);
for (const part of parts) part.update(0, 0);
follow();
await renderer.compileAsync(scene, camera);
requestAnimationFrame(frame);
