// Notes, from the page's start, which textures its passes draw to and which anything could read.

import { streamsByOwner } from "../core/devices.js";
import { after, hook } from "../core/hooks.js";
import { resourceOf } from "./touches.js";
import { asked, TEXTURE } from "./usages.js";

/** @import { Handles } from "./handles.js" */

/** @typedef {{read: boolean, frames: number, latest?: number}} Uses As in `replay/executor.py`. */

/** @type {WeakMap<object, Uses>} */
const notes = new WeakMap();
/** @type {Map<number, Uses>} By their handles in the last frozen frame. They keep nothing alive. */
const followed = new Map();
/** A pass listed its attachments with a generator, which is spent, so any may have been loaded. */
let blind = false;

/** @param {any} value A texture, or a view, a binding or one end of a copy. */
function noteOf(value) {
  const texture = resourceOf(value);
  if (!(texture instanceof GPUTexture && texture.usage & TEXTURE.ATTACHMENT)) return undefined;
  const note = notes.get(texture) ?? { read: false, frames: 0 };
  notes.set(texture, note);
  return note;
}

/** @param {any} value */
function read(value) {
  const note = noteOf(value);
  if (note) note.read = true;
}

/** @param {any} view */
function drawnTo(view) {
  const note = noteOf(view);
  if (!note) return;
  const frame = streamsByOwner.get(asked.get(resourceOf(view))?.device ?? {})?.framesSeen;
  if (frame !== note.latest) note.frames++;
  note.latest = frame;
}

/** @param {any} descriptor */
function notePass({ colorAttachments, depthStencilAttachment }) {
  blind ||= !Array.isArray(colorAttachments);
  for (const each of [...colorAttachments, depthStencilAttachment].filter(Boolean)) {
    const loads = [each.loadOp, each.depthLoadOp, each.stencilLoadOp].includes("load");
    if (loads || each.depthReadOnly || each.stencilReadOnly) read(each.view);
    drawnTo(each.view);
    drawnTo(each.resolveTarget);
  }
}

export function watchUses() {
  /** @type {(owner: any, name: string, note: (first: any) => void) => void} */
  const watch = (owner, name, note) =>
    hook(
      owner.prototype,
      name,
      after((_self, [first]) => note(first)),
    );
  watch(GPUCommandEncoder, "beginRenderPass", notePass);
  watch(GPUCommandEncoder, "copyTextureToTexture", read);
  watch(GPUCommandEncoder, "copyTextureToBuffer", read);
  watch(GPUDevice, "createBindGroup", ({ entries }) => {
    for (const { resource } of entries) read(resource);
  });
}

/**
 * A canvas is read by the browser, and is left out.
 * @param {number[]} textures
 * @param {Handles} [handles] Of the frame, while it is frozen.
 */
export function usesOf(textures, handles) {
  if (handles) followed.clear();
  return textures.flatMap((handle) => {
    const texture = handles?.originals[handle];
    const fresh = texture && asked.get(texture)?.canvas === false && noteOf(texture);
    if (fresh) followed.set(handle, fresh);
    const note = followed.get(handle);
    return note ? [[handle, note.read || blind, note.frames]] : [];
  });
}
