// The river has a heavy material. The statue is dense, and shares its pipeline with the houses.

import * as pc from "../node_modules/playcanvas/build/playcanvas.min.mjs";

const heavy = await (await fetch("../heavy.wgsl")).text();
const canvas = document.querySelector("canvas");
const options = { deviceTypes: ["webgpu"], antialias: false };
const graphicsDevice = await pc.createGraphicsDevice(canvas, options);
const app = new pc.Application(canvas, { graphicsDevice });

function entity(name, geometry, material, x, y) {
  const made = new pc.Entity(name);
  const meshInstances = [new pc.MeshInstance(geometry, material)];
  made.addComponent("render", { meshInstances });
  made.setPosition(x, y, 0);
  return made;
}
const mesh = (geometry) => pc.Mesh.fromGeometry(graphicsDevice, geometry);
const paint = (name) => Object.assign(new pc.StandardMaterial(), { name });

const camera = new pc.Entity("camera");
camera.addComponent("camera");
camera.setPosition(0, 0, 8);
app.root.addChild(camera);

const [box, brick] = [mesh(new pc.BoxGeometry({ halfExtents: new pc.Vec3(0.3, 0.3, 0.3) })), paint("brick")];
for (let index = 0; index < 4; index++) {
  app.root.addChild(entity(`House_${index}`, box, brick, index - 3, 2));
}
const sphere = mesh(new pc.SphereGeometry({ latitudeBands: 100, longitudeBands: 200 }));
app.root.addChild(entity("Statue", sphere, paint("marble"), 3, 2));

const water = new pc.ShaderMaterial({
  uniqueName: "water",
  attributes: { position: pc.SEMANTIC_POSITION },
  vertexWGSL: `attribute position: vec3f; uniform matrix_model: mat4x4f;
    uniform matrix_viewProjection: mat4x4f;
    @vertex fn vertexMain(input: VertexInput) -> VertexOutput {
      var output: VertexOutput;
      output.position = uniform.matrix_viewProjection * uniform.matrix_model * vec4f(position, 1.0);
      return output;
    }`,
  fragmentWGSL: `${heavy}
    @fragment fn fragmentMain(input: FragmentInput) -> FragmentOutput {
      var output: FragmentOutput;
      output.color = vec4f(heavy(input.position.xy / 96.0), 1.0);
      return output;
    }`,
});
water.name = "water";
const sheet = mesh(new pc.BoxGeometry({ halfExtents: new pc.Vec3(3, 1.5, 0.01) }));
app.root.addChild(entity("River", sheet, water, 0, -1.5));

app.autoRender = false;
app.start();
for (window.drawn = 0; ; window.drawn++) {
  app.renderNextFrame = true;
  await new Promise((resolve) => app.once("frameend", resolve));
  await graphicsDevice.wgpu.queue.onSubmittedWorkDone();
}
