// Notes which textures and buffers a page's passes write, and which of them anything could read.
// A target is followed from the page's start. What shaders store is followed while the host asks.

import { streamsByOwner } from "../core/devices.js";
import { after, hook } from "../core/hooks.js";
import { later, now } from "../core/state.js";
import { viewNotes } from "./catalog.js";
import { listeners, stepsByBuffer } from "./commands.js";
import { isStorage, resourceOf, Touches } from "./touches.js";
import { asked, isBuffer, TEXTURE } from "./usages.js";

/** @import { Step } from "./commands.js" */
/** @import { Handles } from "./handles.js" */

/**
 * @typedef {object} Uses As in `replay/executor.py`.
 * @property {boolean} read
 * @property {number} frames
 * @property {WeakRef<GPUDevice>} [device]
 * @property {number} [latest] The last frame that was counted.
 * @property {number} [handle] In the last frozen frame.
 * @property {Set<number>} [feeds] Only for what shaders may store to.
 */

/** In `feeds`: something that the frozen frame does not write. */
const ELSEWHERE = -1;
/** The host asks again far sooner, unless it has gone. */
const FORSAKEN_MS = 5000;

/** @type {WeakMap<object, Uses>} */
const notes = new WeakMap();
/** @type {Map<number, Uses>} By their handles in the last frozen frame. They keep nothing alive. */
const followed = new Map();
/** A pass listed its attachments with a generator, which is spent, so any may have been loaded. */
let blind = false;
/** @type {number | undefined} While commands are written down: when the host last asked. */
let askedMs;

/** @param {any} value A buffer or a texture, or a view, a binding or one end of a copy. */
function noteOf(value) {
  const resource = viewNotes.get(value)?.texture ?? resourceOf(value);
  const known = notes.get(resource);
  if (known) return known;
  const target = resource && !isBuffer(resource) && resource.usage & TEXTURE.ATTACHMENT;
  if (!target && !isStorage(resource)) return undefined;
  const device = asked.get(resource)?.device;
  const note = { read: false, frames: 0, device: device && new WeakRef(device) };
  notes.set(resource, note);
  return note;
}

/** @param {any} value */
function read(value) {
  const note = noteOf(value);
  if (note) note.read = true;
}

/** @param {Uses | undefined} note */
function written(note) {
  if (!note) return;
  const frame = streamsByOwner.get(note.device?.deref() ?? {})?.framesSeen;
  if (frame !== note.latest) note.frames++;
  note.latest = frame;
}

/** @param {any} attachment It is called for every pass of every frame, so it makes nothing. */
function noteAttachment(attachment) {
  if (!attachment) return;
  const { view, resolveTarget, loadOp, depthLoadOp, stencilLoadOp } = attachment;
  const note = noteOf(view);
  const loads = loadOp === "load" || depthLoadOp === "load" || stencilLoadOp === "load";
  if (note && (loads || attachment.depthReadOnly || attachment.stencilReadOnly)) note.read = true;
  written(note);
  if (resolveTarget) written(noteOf(resolveTarget));
}

/** @param {any} descriptor */
function notePass({ colorAttachments, depthStencilAttachment }) {
  blind ||= !Array.isArray(colorAttachments);
  for (const each of colorAttachments) noteAttachment(each);
  noteAttachment(depthStencilAttachment);
}

/** @param {Step} step A storage binding does not tell whether it is read, so each counts as if. */
function noteStep(step) {
  const touches = new Touches(step);
  const outputs = [...touches.written].map((each) => notes.get(each)?.handle ?? ELSEWHERE);
  if (step.descriptor?.occlusionQuerySet) outputs.push(ELSEWHERE);
  for (const resource of touches.used) {
    for (const output of outputs) notes.get(resource)?.feeds?.add(output);
  }
  for (const resource of touches.storage) written(noteOf(resource));
}

/** @param {boolean} on */
function listen(on) {
  listeners.count += Number(on) - Number(askedMs !== undefined);
  const mine = (askedMs = on ? now() : undefined);
  if (on) later(FORSAKEN_MS, () => askedMs === mine && listen(false));
}

export function watchUses() {
  /** @type {(owner: any, name: string, note: (first: any) => void) => void} */
  const watch = (owner, name, note) =>
    hook(
      owner.prototype,
      name,
      after((_self, args) => note(args[0])),
    );
  watch(GPUCommandEncoder, "beginRenderPass", notePass);
  for (const kinds of [
    "TextureToTexture",
    "TextureToBuffer",
    "BufferToTexture",
    "BufferToBuffer",
  ]) {
    watch(GPUCommandEncoder, `copy${kinds}`, read);
  }
  watch(GPUDevice, "createBindGroup", ({ entries }) => {
    for (const { resource } of entries) {
      const bound = resourceOf(resource);
      if (!isBuffer(bound) && !isStorage(bound)) read(bound);
    }
  });
  watch(GPUQueue, "submit", (buffers) => {
    if (askedMs === undefined) return;
    for (const buffer of buffers) stepsByBuffer.get(buffer)?.forEach(noteStep);
  });
}

/**
 * A canvas is read by the browser, and is left out.
 * @param {number[]} resources
 * @param {Handles} handles
 */
function follow(resources, handles) {
  for (const note of followed.values()) note.handle = note.feeds = undefined;
  followed.clear();
  for (const handle of resources) {
    const resource = handles.originals[handle];
    const note = resource && asked.get(resource)?.canvas === false && noteOf(resource);
    if (!note) continue;
    const stored = isStorage(resource) ? { feeds: new Set(), frames: 0 } : {};
    followed.set(handle, Object.assign(note, { handle }, stored));
  }
  handles.recording.steps.forEach(noteStep);
}

/**
 * @param {number[]} resources
 * @param {Handles} [handles] Of the frame, while it is frozen.
 */
export function usesOf(resources, handles) {
  if (handles) follow(resources, handles);
  listen(!handles && resources.some((handle) => followed.get(handle)?.feeds));
  return resources.flatMap((handle) => {
    const note = followed.get(handle);
    return note ? [[handle, note.read || blind, note.frames, [...(note.feeds ?? [])]]] : [];
  });
}
