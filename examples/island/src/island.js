// The land, and the lighthouse on it.

import * as THREE from "three/webgpu";

export const SIZE = 130;

/** Returns the land's height above the sea. @param {number} x @param {number} z */
export function heightAt(x, z) {
  const hill = (atX, atZ, width) => Math.exp(-((x - atX) ** 2 + (z - atZ) ** 2) / width ** 2);
  const hills = 22 * hill(10, -8, 15) + 11 * hill(-18, 6, 17) + 7 * hill(24, 18, 14);
  const rough = Math.sin(x * 0.31 + 2 * Math.sin(z * 0.17)) * Math.cos(z * 0.27);
  return hills + 9 * hill(0, 0, 46) + rough * (0.5 + hills * 0.09) - 3.4;
}

/** Returns the colour of the ground at a height. @param {number} height */
export function groundColor(height) {
  return height < 0 ? 0x16466b : height < 1.3 ? 0xe8c78f : height < 17 ? 0x5c8a45 : 0x9a8f9c;
}

/** Adds the island, and returns its ground. @param {THREE.Scene} scene */
export function createIsland(scene) {
  const geometry = new THREE.PlaneGeometry(SIZE, SIZE, 64, 64).rotateX(-Math.PI / 2);
  const { position } = geometry.attributes;
  const colors = [];
  for (let i = 0; i < position.count; i++) {
    position.setY(i, heightAt(position.getX(i), position.getZ(i)));
    colors.push(...new THREE.Color(groundColor(Math.max(0, position.getY(i)))));
  }
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colors, 3));
  const material = new THREE.MeshLambertNodeMaterial({ vertexColors: true, flatShading: true });
  const island = new THREE.Mesh(geometry, material);
  island.name = "Island";
  scene.add(island, createLighthouse(-20, 7));
  return island;
}

/** @param {number} x @param {number} z */
function createLighthouse(x, z) {
  const lighthouse = new THREE.Group();
  lighthouse.name = "Lighthouse";
  lighthouse.position.set(x, heightAt(x, z) - 1, z);
  const paint = (color, emissive = 0) => new THREE.MeshLambertNodeMaterial({ color, emissive });
  const [white, red, lamp] = [paint(0xfff4e6), paint(0xd8403a), paint(0, 0xffe9a0)];
  [white, red, white, red, white, lamp, red].forEach((material, floor) => {
    const radius = 2 - floor * 0.15;
    const shape = new THREE.CylinderGeometry(floor < 6 ? radius - 0.15 : 0, radius, 2.2, 10);
    lighthouse.add(new THREE.Mesh(shape, material).translateY(1 + floor * 2.2));
  });
  return lighthouse;
}
