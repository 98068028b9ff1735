// The dusk: the sky's colours, the low sun and the haze.

import * as THREE from "three/webgpu";
import { color, Fn, mix, positionWorldDirection, vec3 } from "three/tsl";

const SUN = new THREE.Vector3(-0.42, 0.075, -0.9).normalize();

/** The colour of the sky in a direction, which the sea reflects too. */
export const skyColor = Fn(([direction]) => {
  const height = direction.y.max(0);
  const low = mix(color(0xffa866), color(0xc4588a), height.smoothstep(0, 0.11));
  const sky = mix(low, color(0x27306e), height.smoothstep(0.03, 0.3));
  const toSun = direction.dot(vec3(SUN)).max(0);
  const glow = toSun.pow(60).mul(0.45).add(toSun.smoothstep(0.9993, 0.9995).mul(4));
  return sky.add(color(0xffc37a).mul(glow));
});

/** @param {THREE.Scene} scene */
export function createSky(scene) {
  scene.backgroundNode = skyColor(positionWorldDirection);
  const sunlight = new THREE.DirectionalLight(0xffb27a, 4.5);
  sunlight.position.set(-1, 0.45, -0.15);
  scene.add(sunlight, new THREE.HemisphereLight(0xb9a8ff, 0x40304a, 1.5));
}
