import * as THREE from "three/webgpu";

const renderer = new THREE.WebGPURenderer({ canvas: document.querySelector("canvas") });
await renderer.init();
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera();
camera.position.z = 30;
scene.add(new THREE.DirectionalLight());

function spawn(name, material) {
  const mesh = new THREE.Mesh(new THREE.BoxGeometry(), material);
  mesh.name = name;
  scene.add(mesh);
}

let frame = 0;
spawn("Ground", new THREE.MeshBasicNodeMaterial());
renderer.setAnimationLoop(() => {
  if (++frame === 30) spawn("Dragon", new THREE.MeshPhysicalNodeMaterial({ name: "scales", sheen: 1 }));
  if (frame === 60) spawn("Knight", new THREE.MeshStandardNodeMaterial({ name: "armour" }));
  renderer.render(scene, camera);
});
