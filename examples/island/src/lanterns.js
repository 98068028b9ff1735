// Paper lanterns, each of its own colour, which rise from the boat one after another.

import * as THREE from "three/webgpu";
import { mx_fractal_noise_float, positionLocal, uniform, vec3 } from "three/tsl";
import { isMended } from "./mended.js";

const LANTERNS = 14;
const FRAMES_BETWEEN = 30;

const randomTint = () => new THREE.Color().setHSL(0.02 + 0.08 * Math.random(), 1, 0.5);

/** Returns glowing paper. `tint` is a node. */
function paper(tint) {
  const grain = mx_fractal_noise_float(positionLocal.mul(3)).mul(0.3);
  const glow = tint.mul(grain.add(1.1).sub(positionLocal.y));
  return new THREE.MeshPhysicalNodeMaterial({ name: "Paper", emissiveNode: glow, sheen: 0.3 });
}

/** @param {THREE.Mesh} lantern */
function recolor(lantern) {
  lantern.tint = randomTint();
  if (isMended("lanterns")) return;
  // Fault (hitch, compile): the colour is a constant in the shader, so each needs a new shader.
  lantern.ownMaterial?.dispose();
  lantern.material = lantern.ownMaterial = paper(vec3(...lantern.tint));
}

/** @param {THREE.Scene} scene @param {THREE.Group} boat */
export function createLanterns(scene, boat) {
  const geometry = new THREE.CylinderGeometry(0.6, 0.4, 1.2, 8);
  const shared = paper(uniform(new THREE.Color()).onObjectUpdate(({ object }) => object.tint));
  const lanterns = Array.from({ length: LANTERNS }, (_, i) => {
    const lantern = new THREE.Mesh(geometry, shared);
    lantern.name = "Lantern";
    lantern.tint = randomTint();
    lantern.position.set(12 + 2.2 * i + 3 * Math.sin(5 * i), 5 + 1.9 * i, 62 - i);
    lantern.frustumCulled = false;
    scene.add(lantern);
    return lantern;
  });
  let frames = 0;
  return {
    /** @param {number} seconds */
    update(seconds) {
      for (const lantern of lanterns) lantern.translateY(2.5 * seconds).translateX(1.5 * seconds);
      if (++frames % FRAMES_BETWEEN) return;
      lanterns.unshift(lanterns.pop());
      lanterns[0].position.copy(boat.position).setY(2);
      recolor(lanterns[0]);
    },
  };
}
