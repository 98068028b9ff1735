// The adapter for PlayCanvas, which shows each application to its inspector's hook.

import { calledBefore, shareGlobal } from "./globals.js";
import { noteAdded } from "./sites.js";
import { during, hookClass, meet, observing } from "./subject.js";

/** @type {import("./subject.js").Adapter} */
export const playcanvas = {
  engine: "PlayCanvas",
  versions: "2",
  knows: (version) => version.startsWith("2."),
  // The root has the same name in every application.
  nameOf: (node) => (node.name === "Untitled" || !node.parent ? "" : node.name),
  kindOf: ({ render }) => (render && render.type !== "asset" ? `${render.type} Entity` : "Entity"),
  parentOf: (node) => node.parent,
  siblingsOf: (node) => node.parent?.children,
  materialName: (material) => (material.name === "Untitled" ? "" : material.name),
};

/** @type {any} The mesh instance that the device's next draw is of. */
let instance;

/** @type {(app: any, details: any) => void} */
function register(app, details) {
  meet(playcanvas, details?.version, () => {
    const device = app.graphicsDevice;
    if (!device.isWebGPU) return;
    const added = observing(playcanvas, ([node]) => noteAdded(playcanvas, node));
    hookClass(app.root, "_onInsertChild", added);
    const prepared = observing(playcanvas, (args) => (instance = args[0]));
    hookClass(app.renderer, "setMeshInstanceMatrices", prepared);
    during(playcanvas, device, "draw", () => ({
      node: instance?.node,
      material: instance?.material,
    }));
    // A draw for several views comes in parts, and the last one clears the buffers.
    const drawn = observing(playcanvas, () => (instance = undefined));
    hookClass(device, "clearVertexBuffer", drawn);
  });
}

export function watchPlayCanvas() {
  shareGlobal(Symbol.for("playcanvas.inspector"), (theirs) => {
    if (!theirs) return { register };
    const both = calledBefore(register)(theirs.register?.bind(theirs));
    return new Proxy(theirs, { get: (_, key) => (key === "register" ? both : theirs[key]) });
  });
}
