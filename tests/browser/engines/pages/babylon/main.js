// The river has a heavy material. The statue is dense, and shares its pipeline with the houses.

const { BABYLON } = window;
const heavy = await (await fetch("../heavy.wgsl")).text();
const engine = new BABYLON.WebGPUEngine(document.querySelector("canvas"), { antialias: false });
await engine.initAsync();
const scene = new BABYLON.Scene(engine);
new BABYLON.FreeCamera("camera", new BABYLON.Vector3(0, 0, -8), scene);
new BABYLON.HemisphericLight("sky", new BABYLON.Vector3(0, 1, -1), scene);

const brick = new BABYLON.StandardMaterial("brick", scene);
for (let index = 0; index < 4; index++) {
  const house = BABYLON.MeshBuilder.CreateBox(`House_${index}`, { size: 0.5 }, scene);
  house.position.set(index - 3, 2, 0);
  house.material = brick;
}
const statue = BABYLON.MeshBuilder.CreateSphere("Statue", { segments: 100 }, scene);
statue.position.set(3, 2, 0);
statue.material = new BABYLON.StandardMaterial("marble", scene);

const river = BABYLON.MeshBuilder.CreatePlane("River", { width: 6, height: 3 }, scene);
river.position.y = -1.5;
const vertexSource = `attribute position: vec3f; uniform worldViewProjection: mat4x4f;
  @vertex fn main(input: VertexInputs) -> FragmentInputs {
    vertexOutputs.position = uniforms.worldViewProjection * vec4f(vertexInputs.position, 1.0);
  }`;
const fragmentSource = `${heavy}
  @fragment fn main(input: FragmentInputs) -> FragmentOutputs {
    fragmentOutputs.color = vec4f(heavy(input.position.xy / 96.0), 1.0);
  }`;
river.material = new BABYLON.ShaderMaterial("water", scene, { vertexSource, fragmentSource }, {
  attributes: ["position"],
  uniforms: ["worldViewProjection"],
  shaderLanguage: BABYLON.ShaderLanguage.WGSL,
});

await scene.whenReadyAsync();
for (window.drawn = 0; ; window.drawn++) {
  await new Promise(requestAnimationFrame);
  engine.beginFrame();
  scene.render();
  engine.endFrame();
  await engine._device.queue.onSubmittedWorkDone();
}
