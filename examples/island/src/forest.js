// The pines on the island's slopes.

import * as THREE from "three/webgpu";
import { heightAt } from "./island.js";
import { isMended } from "./mended.js";

const PINES = 3000;
const DOWN = new THREE.Vector3(0, -1, 0);

/** @param {THREE.Mesh} island @param {number} x @param {number} z */
function findGround(island, x, z) {
  if (isMended("planting")) return heightAt(x, z);
  // Fault (startup, function): each ray is tested against every triangle of the island.
  const ray = new THREE.Raycaster(new THREE.Vector3(x, 100, z), DOWN);
  return ray.intersectObject(island)[0].point.y;
}

/** Returns a matrix for each pine. @param {THREE.Mesh} island */
function choosePlaces(island) {
  const places = [];
  for (let i = 1; places.length < PINES; i++) {
    const x = 45 * (2 * THREE.MathUtils.seededRandom(i) - 1);
    const z = 45 * (2 * THREE.MathUtils.seededRandom() - 1);
    const height = heightAt(x, z);
    if (height < 1.8 || height > 16 || Math.sin(x * 0.2) * Math.sin(z * 0.23) > 0.3) continue;
    const size = 0.55 + 0.7 * THREE.MathUtils.seededRandom() ** 2;
    const place = new THREE.Matrix4().makeScale(size, size, size);
    places.push(place.setPosition(x, findGround(island, x, z), z));
  }
  return places;
}

/** @param {THREE.Scene} scene @param {THREE.Mesh} island */
export function plantForest(scene, island) {
  const geometry = new THREE.ConeGeometry(0.7, 2.8, 5, 1, true).translate(0, 1.3, 0);
  const material = new THREE.MeshLambertNodeMaterial({ color: 0x2c6e4f, flatShading: true });
  const places = choosePlaces(island);
  if (isMended("forest")) {
    const pines = new THREE.InstancedMesh(geometry, material, PINES);
    pines.name = "Pines";
    places.forEach((place, i) => pines.setMatrixAt(i, place));
    scene.add(pines);
    return;
  }
  // Fault (browser, draw-calls): each pine is a mesh, and so a draw, of its own.
  for (const place of places) {
    const pine = new THREE.Mesh(geometry, material);
    pine.name = "Pine";
    pine.applyMatrix4(place);
    scene.add(pine);
  }
}
