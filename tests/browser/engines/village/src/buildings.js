import * as THREE from "three/webgpu";

const paint = (name, color) => new THREE.MeshBasicNodeMaterial({ name, color });

export function addBuildings(scene) {
  const village = new THREE.Group();
  village.name = "Village";
  const [box, brick] = [new THREE.BoxGeometry(0.5, 0.5, 0.5), paint("brick", 0xcc8844)];
  for (let index = 0; index < 4; index++) {
    const house = new THREE.Mesh(box, brick);
    house.name = `House_${index}`;
    house.position.set(index - 3, 2, 0);
    village.add(house);
  }
  const statue = new THREE.Mesh(new THREE.SphereGeometry(0.5, 200, 100), paint("marble", 0xeeeeee));
  statue.name = "Statue";
  statue.position.set(3, 2, 0);
  village.add(statue);
  const nameless = new THREE.Mesh(new THREE.ConeGeometry(0.3, 0.6, 5), brick);
  nameless.position.set(1.5, 2, 0);
  village.add(nameless);
  scene.add(village);
}
