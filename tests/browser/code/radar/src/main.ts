import { PerspectiveCamera, Scene, WebGPURenderer } from "three/webgpu";
import { radar, sweep } from "./radar";

const renderer = new WebGPURenderer();
renderer.setSize(64, 64);
document.body.append(renderer.domElement);
const camera = new PerspectiveCamera();
camera.position.z = 2;
const scene = new Scene().add(radar);
renderer.setAnimationLoop(() => {
  if (!location.search.includes("fix")) sweep();
  renderer.render(scene, camera);
});
