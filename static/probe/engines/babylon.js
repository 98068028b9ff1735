// The adapter for Babylon.js, which has no hook for devtools.

import { after, hook } from "../core/hooks.js";
import { later } from "../core/state.js";
import { noteAdded } from "./sites.js";
import { carefully, during, hookClass, meet, met, observing, UNSEEN } from "./subject.js";

/** The engine first sets this just after it gets its device. */
const TELLTALE = "_deviceEnabledExtensions";

/** @type {import("./subject.js").Adapter} */
export const babylon = {
  engine: "Babylon.js",
  versions: "7 to 9",
  knows: (version) => /^[789]\./.test(version),
  nameOf: (node) => node.name,
  kindOf: (node) => node.getClassName(),
  parentOf: (node) => node.parent,
  siblingsOf: (node) => node.parent?._children ?? node.getScene().rootNodes,
  materialName: (material) => material.name || material.getClassName(),
};

const noteMesh = observing(babylon, ([mesh]) => {
  noteAdded(babylon, mesh);
  // An instance is drawn by its source mesh.
  if (!mesh._processRendering) return;
  during(babylon, mesh, "render", (_args, node) => ({ node, material: node.material }));
  during(babylon, mesh, "_processRendering", (args, node) => ({
    node,
    material: args[7] ?? node.material,
  }));
});

/** @param {any} engine */
function watchScenes(engine) {
  const added = engine.onNewSceneAddedObservable;
  // An observer of our own would stay in the engine's list. This goes with the first scene.
  Object.defineProperty(added, "notifyObservers", {
    configurable: true,
    /** @param {any[]} args */
    value(...args) {
      delete added.notifyObservers;
      carefully(babylon, () => hookClass(args[0], "addMesh", noteMesh));
      return added.notifyObservers(...args);
    },
  });
}

/** Catches the engine as it sets the telltale. The trap is gone by the end of the task. */
function trapEngine() {
  const remove = () => void Reflect.deleteProperty(Object.prototype, TELLTALE);
  Reflect.defineProperty(Object.prototype, TELLTALE, {
    configurable: true,
    set(value) {
      remove();
      this[TELLTALE] = value;
      meet(babylon, this.constructor.Version, () => watchScenes(this));
    },
  });
  later(0, () => {
    remove();
    if (!met.has(babylon)) met.set(babylon, UNSEEN);
  });
}

export function watchBabylon() {
  const awaitDevice = after((_adapter, [descriptor], promise) => {
    if (/^BabylonWebGPUDevice/.test(descriptor?.label)) promise.then(trapEngine, () => {});
  });
  // Outside the probe's own hook, which keeps the device from the page for some tasks.
  queueMicrotask(() => hook(GPUAdapter.prototype, "requestDevice", awaitDevice));
}
