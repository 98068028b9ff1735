// The adapter for three.js, which shows each scene and renderer to `__THREE_DEVTOOLS__`.

import { shareGlobal } from "./globals.js";
import { noteAdded } from "./sites.js";
import { carefully, during, hookClass, meet, observing } from "./subject.js";
import { watchTsl } from "./tsl.js";

/** @type {import("./subject.js").Adapter} */
export const three = {
  engine: "three.js",
  versions: "170 to 199",
  knows: (revision) => parseInt(revision) >= 170 && parseInt(revision) < 200,
  nameOf: (node) => node.name,
  kindOf(node) {
    if (!node.isObject3D) return "compute node";
    const type = node.isInstancedMesh ? "InstancedMesh" : node.isQuadMesh ? "QuadMesh" : node.type;
    const shape = /^(?!Buffer|Instanced)(\w+)Geometry$/.exec(node.geometry?.type)?.[1];
    return shape ? `${shape} ${type}` : type;
  },
  parentOf: (node) => node.parent,
  siblingsOf: (node) => node.parent?.children,
  materialName: (material) => material.name || material.type,
};

/** @type {string | undefined} A bundler may order three.js's own first scene before this is told. */
let revision;

/** @param {any} seen */
function observe(seen) {
  if (seen?.isScene) {
    const added = observing(three, (nodes) => nodes.forEach((node) => noteAdded(three, node)));
    const install = () => hookClass(seen, "add", added);
    if (revision) meet(three, revision, install);
    else carefully(three, install);
  } else if (seen?.backend?.isWebGPUBackend) {
    meet(three, revision ?? "unknown", () => {
      const { backend } = seen;
      /** @type {import("./subject.js").Read} */
      const ofRenderObject = ([{ object, material }]) => ({ node: object, material });
      during(three, backend, "draw", ofRenderObject);
      during(three, backend, "createRenderPipeline", ofRenderObject);
      during(three, backend, "compute", ([, node]) => ({ node }));
      // In here it makes an object's textures, buffers and shaders.
      during(three, seen, "_renderObjectDirect", ([node, material]) => ({ node, material }));
      watchTsl(backend);
    });
  }
}

export function watchThree() {
  /** @type {(event: any) => void} */
  const register = (event) => void (revision = String(event.detail?.revision));
  /** @type {(event: any) => void} */
  const onObserve = (event) => observe(event.detail);
  shareGlobal("__THREE_DEVTOOLS__", (theirs) => {
    const target = theirs ?? new EventTarget();
    target.addEventListener?.("register", register);
    target.addEventListener?.("observe", onObserve);
    return target;
  });
}
