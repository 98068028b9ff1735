import * as THREE from "three/webgpu";
import { Fn, Loop, mx_noise_float, uv, vec3 } from "three/tsl";

function ripples() {
  const height = vec3(uv(), 0.5).toVar();
  Loop(60, () => {
    height.addAssign(mx_noise_float(height.mul(3.7)));
  });
  return height.fract().mul(0.2).add(vec3(0, 0.2, 0.6));
}

export function addRiver(scene) {
  const water = new THREE.MeshBasicNodeMaterial({ name: "water", colorNode: Fn(ripples)() });
  const river = new THREE.Mesh(new THREE.PlaneGeometry(6, 3), water);
  // As three.js does with the one mesh of its effects, this names the mesh only while it is drawn.
  river.onBeforeRender = () => (river.name = "River");
  river.onAfterRender = () => (river.name = "");
  river.position.y = -1.5;
  scene.add(river);
}
