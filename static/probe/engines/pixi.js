// The adapter for PixiJS, which shows each application and renderer to two global functions.

import { calledBefore, shareGlobal } from "./globals.js";
import { noteAdded } from "./sites.js";
import { during, hookClass, meet, observing } from "./subject.js";

/** The pipes that draw one container each, without a batch. */
const PIPES = ["mesh", "graphics", "smoothGraphics", "tilingSprite", "particle", "customRender"];
/** What a container's label is until the user gives it one. */
const CLASS_LABEL =
  /^((NineSlice|Tiling)?Sprite|(Smooth)?Graphics|Mesh|(Particle|Render)Container)$/;

/** @type {import("./subject.js").Adapter} */
export const pixi = {
  engine: "PixiJS",
  versions: "8",
  knows: (version) => version.startsWith("8."),
  nameOf: (node) => (CLASS_LABEL.test(node.label) ? "" : node.label),
  kindOf: (node) => node.renderPipeId ?? "container",
  parentOf: (node) => node.parent,
  siblingsOf: (node) => node.parent?.children,
  materialName: (shader) => shader.gpuProgram?.name,
};

/** @type {import("./subject.js").Read} A batch is named for the container with most triangles. */
function ofBatch([{ elements }]) {
  /** @type {Map<any, number>} */
  const sizes = new Map();
  for (const { renderable, indexSize } of elements ?? []) {
    if (renderable) sizes.set(renderable, (sizes.get(renderable) ?? 0) + indexSize);
  }
  if (!sizes.size) return undefined;
  const [node] = [...sizes].reduce((most, each) => (each[1] > most[1] ? each : most));
  return { node, others: [...sizes.keys()].filter((each) => each.label !== node.label).length };
}

/** @type {(renderer: any, version: string) => void} */
function onRenderer(renderer, version) {
  if (!renderer?.gpu) return;
  meet(pixi, version, () => {
    const pipes = renderer.renderPipes;
    during(pixi, pipes.batch, "execute", ofBatch);
    for (const name of PIPES.filter((name) => pipes[name]?.execute)) {
      during(pixi, pipes[name], "execute", ([node]) => ({ node, material: node._shader }));
    }
    if (!renderer.filter) return;
    during(pixi, renderer.filter, "applyFilter", ([material], system) => ({
      node: system._activeFilterData?.container,
      material,
    }));
  });
}

/** @type {(app: any, version: string) => void} */
function onApplication(app, version) {
  if (!app?.renderer?.gpu) return;
  meet(pixi, version, () => {
    const added = observing(pixi, ([node]) => noteAdded(pixi, node));
    hookClass(app.stage, "addChild", added);
    hookClass(app.stage, "addChildAt", added);
  });
}

export function watchPixi() {
  shareGlobal("__PIXI_RENDERER_INIT__", calledBefore(onRenderer));
  shareGlobal("__PIXI_APP_INIT__", calledBefore(onApplication));
}
