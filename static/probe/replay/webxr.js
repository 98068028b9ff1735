// A WebXR layer's textures are the browser's. They cannot be copied, and expire with their frame.

import { after, hook, hooked } from "../core/hooks.js";
import { attachedViews, resourceOf } from "./touches.js";
import { asked } from "./usages.js";

/** @import { Step } from "./commands.js" */

const SUB_IMAGE_TEXTURES = ["colorTexture", "depthStencilTexture", "motionVectorTexture"];
const REMEDY = "Replay it outside the WebXR session, drawing to a canvas";

/** @type {WeakSet<object>} */
const layerTextures = new WeakSet();

/** Call when a replay begins: by then a polyfill or an emulator has defined its binding too. */
export function watchLayers() {
  const binding = /** @type {any} */ (globalThis).XRGPUBinding?.prototype;
  const note = after((_binding, _args, subImage) => {
    for (const name of SUB_IMAGE_TEXTURES) if (subImage?.[name]) layerTextures.add(subImage[name]);
  });
  for (const name of binding ? ["getViewSubImage", "getSubImage"] : []) {
    if (!hooked.originals.has(binding[name])) hook(binding, name, note);
  }
}

/** @type {(used: Set<object>, step: Step) => void} Throws if the step needs such a texture. */
export function refuseLayers(used, { descriptor }) {
  if ([...used].some((resource) => layerTextures.has(resource))) {
    throw new Error(`it uses a WebXR layer's texture, which expires with its frame. ${REMEDY}`);
  }
  const targets = attachedViews(descriptor).map(resourceOf);
  if (targets.some((texture) => texture && !asked.get(texture))) {
    throw new Error("it draws to a texture that the page did not make, such as a WebXR layer's");
  }
}
