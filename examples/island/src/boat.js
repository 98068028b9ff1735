// The player's boat. Left alone, it sails round the island.

import * as THREE from "three/webgpu";

const SPEED = 3;
const [NEAREST, FURTHEST] = [40, 90];

/** @param {THREE.Scene} scene */
export function createBoat(scene) {
  const paint = (color) => {
    const glow = { emissive: color, emissiveIntensity: 0.35 };
    return new THREE.MeshLambertNodeMaterial({ color, flatShading: true, ...glow });
  };
  const hull = new THREE.SphereGeometry(1, 6, 4).scale(3.2, 0.9, 1.2);
  const sail = new THREE.ConeGeometry(2.2, 6, 4).scale(1, 1, 0.15).translate(0, 4.1, 0);
  const model = new THREE.Group();
  model.name = "Boat";
  model.add(new THREE.Mesh(hull, paint(0xb5533c)), new THREE.Mesh(sail, paint(0xfff4e6)));
  scene.add(model);

  let [bearing, distance, rudder] = [0.1, 64, 0];
  addEventListener("keydown", ({ key }) => (rudder = { ArrowUp: -1, ArrowDown: 1 }[key] ?? 0));
  addEventListener("keyup", () => (rudder = 0));
  return {
    model,
    isNearLand: false,
    /** How far it has sailed. Closer to the shore, that counts for more. */
    score: 0,
    /** @param {number} seconds @param {number} now */
    update(seconds, now) {
      const outwards = this.isNearLand ? 1 : rudder;
      distance = THREE.MathUtils.clamp(distance + outwards * 8 * seconds, NEAREST, FURTHEST);
      bearing -= (SPEED * seconds) / distance;
      this.score = this.isNearLand ? 0 : this.score + (FURTHEST + 10 - distance) * seconds;
      model.position.setFromCylindricalCoords(distance, bearing, 0.2);
      model.rotation.set(0.08 * Math.sin(now * 1.3), bearing - 0.4 * outwards, 0, "YXZ");
    },
  };
}
