// Fireflies, which wander over the forest.

import * as THREE from "three/webgpu";
import { heightAt } from "./island.js";
import { isMended } from "./mended.js";

const FIREFLIES = 1000;
const STEPS = 24;

const flies = Array.from({ length: FIREFLIES }, () => {
  const home = new THREE.Vector3().randomDirection().multiplyScalar(40);
  home.y = Math.max(0, heightAt(home.x, home.z)) + 3;
  const velocity = new THREE.Vector3().randomDirection().multiplyScalar(2);
  return { home, velocity, position: home.clone() };
});

// Fault (script, garbage): every step makes new vectors.
function wander(seconds) {
  for (const fly of flies) {
    fly.velocity = fly.home.clone().sub(fly.position).multiplyScalar(seconds).add(fly.velocity);
    fly.position = fly.velocity.clone().multiplyScalar(seconds).add(fly.position);
  }
}

function wanderInPlace(seconds) {
  for (let i = 0; i < FIREFLIES; i++) {
    const { home, position, velocity } = flies[i];
    velocity.addScaledVector(home, seconds).addScaledVector(position, -seconds);
    position.addScaledVector(velocity, seconds);
  }
}

/** @param {THREE.Scene} scene */
export function createFireflies(scene) {
  const geometry = new THREE.BufferGeometry().setFromPoints(flies.map((fly) => fly.position));
  const points = new THREE.Points(geometry, new THREE.PointsNodeMaterial({ color: 0xfff08a }));
  points.name = "Fireflies";
  scene.add(points);
  const step = isMended("fireflies") ? wanderInPlace : wander;
  const { position } = geometry.attributes;
  return {
    /** @param {number} seconds */
    update(seconds) {
      for (let i = 0; i < STEPS; i++) step(seconds / STEPS);
      flies.forEach((fly, i) => fly.position.toArray(position.array, 3 * i));
      position.needsUpdate = true;
    },
  };
}
