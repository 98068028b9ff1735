// The sea, which mirrors the sky in layers of ripples.

import * as THREE from "three/webgpu";
import { cameraPosition, color, float, Fn, Loop, mix, mx_noise_vec3 } from "three/tsl";
import { positionWorld, reflect, time, vec3 } from "three/tsl";
import { isMended } from "./mended.js";
import { skyColor } from "./sky.js";

// Fault (gpu, fragment): all but the first few layers are too faint to see.
const LAYERS = isMended("sea") ? 2 : 64;

const seaColor = Fn(() => {
  const slope = vec3(0).toVar();
  Loop(LAYERS, ({ i }) => {
    const scale = float(i).mul(2).add(1);
    const place = positionWorld.xz.mul(scale).mul(0.3).add(time.mul(scale.cos()).mul(0.6));
    slope.addAssign(mx_noise_vec3(place).div(scale.pow(1.5)));
  });
  slope.divAssign(positionWorld.distance(cameraPosition).mul(0.03).add(5));
  const normal = vec3(slope.x, 1, slope.z).normalize();
  const view = positionWorld.sub(cameraPosition).normalize();
  const mirrored = view.dot(normal).add(1).clamp().pow(4);
  const water = mix(color(0x1d8f96), color(0x0b2447), positionWorld.length().smoothstep(35, 72));
  return mix(water, skyColor(reflect(view, normal)), mirrored);
});

/** @param {THREE.Scene} scene */
export function createSea(scene) {
  const material = new THREE.MeshBasicNodeMaterial({ name: "Ripples", colorNode: seaColor() });
  const sea = new THREE.Mesh(new THREE.CircleGeometry(3000, 24).rotateX(-Math.PI / 2), material);
  sea.name = "Sea";
  scene.add(sea);
}
