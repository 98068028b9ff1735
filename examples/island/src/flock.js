// A flock of starlings. Each keeps its distance from its neighbours, and follows a common goal.

import * as THREE from "three/webgpu";
import { isMended } from "./mended.js";

const BIRDS = 1800;
/** The corners of a bird's one triangle. */
const SHAPE = [-0.3, 0.1, 0.2, 0.3, 0.1, 0.2, 0, -0.1, -0.3];
// Fault (script, function): each bird looks at every other. A few, in turn, do as well.
const LOOKS = isMended("flock") ? 12 : BIRDS - 1;

const positions = new Float32Array(3 * BIRDS);
for (let bird = 0; bird < BIRDS; bird++) {
  const along = (2 * Math.PI * bird) / BIRDS;
  const place = new THREE.Vector3().randomDirection().multiplyScalar(5 * Math.sin(along / 2) ** 2);
  place.add({ x: 9 * along, y: 37 + 4 * Math.sin(1.5 * along), z: -10 });
  place.toArray(positions, 3 * bird);
}
const velocities = positions.map(() => THREE.MathUtils.randFloatSpread(6));
let turn = 0;

/** @param {number} seconds */
function avoidNeighbours(seconds) {
  const strength = (seconds * 60) / LOOKS;
  for (let bird = 0; bird < 3 * BIRDS; bird += 3) {
    for (let look = 1; look <= LOOKS; look++) {
      const other = (bird + 3 * (turn + look)) % (3 * BIRDS);
      const x = positions[bird] - positions[other];
      const y = positions[bird + 1] - positions[other + 1];
      const z = positions[bird + 2] - positions[other + 2];
      const push = strength / (1 + x * x + y * y + z * z);
      velocities[bird] += x * push;
      velocities[bird + 1] += y * push;
      velocities[bird + 2] += z * push;
    }
  }
  turn = (turn + LOOKS) % BIRDS;
}

/** @param {THREE.Scene} scene */
export function createFlock(scene) {
  const corners = new THREE.BufferAttribute(new Float32Array(9 * BIRDS), 3);
  const material = new THREE.MeshBasicNodeMaterial({ color: 0x1c1530, side: THREE.DoubleSide });
  const geometry = new THREE.BufferGeometry().setAttribute("position", corners);
  const birds = new THREE.Mesh(geometry, material);
  birds.name = "Starlings";
  birds.frustumCulled = false;
  scene.add(birds);
  const goal = new Float32Array(3);
  return {
    positions,
    /** @param {number} seconds @param {number} now */
    update(seconds, now) {
      avoidNeighbours(seconds);
      goal.set([34 * Math.cos(now * 0.2), 37 + 3 * Math.sin(now * 0.7), 20 * Math.sin(now * 0.2)]);
      for (let i = 0; i < 3 * BIRDS; i++) {
        const axis = i % 3;
        const pull = (goal[axis] - positions[i]) * (axis === 1 ? 1.2 : 0.25);
        velocities[i] += (pull - 0.1 * velocities[i]) * seconds;
        positions[i] += velocities[i] * seconds;
        for (let at = axis; at < 9; at += 3) {
          corners.array[3 * (i - axis) + at] = positions[i] + SHAPE[at];
        }
      }
      corners.needsUpdate = true;
    },
  };
}
