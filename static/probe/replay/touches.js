// Which buffers and textures a step uses, and which of those it may write.

import { groupNotes, layoutNotes, viewNotes } from "./catalog.js";
import { typeOf } from "./raw.js";
import { BUFFER, copyEnds, isBuffer, TEXTURE } from "./usages.js";

/** @import { Step } from "./commands.js" */
/** @import { Resource } from "./usages.js" */

/** @type {(value: any) => any} What a view, a binding or one end of a copy is of. */
export function resourceOf(value) {
  const type = typeOf(value);
  if (type === "GPUTextureView") return viewNotes.get(value)?.texture;
  if (["GPUBuffer", "GPUTexture", "GPUExternalTexture"].includes(type)) return value;
  const inner = Object(value) === value && !type ? (value.texture ?? value.buffer) : undefined;
  return inner && resourceOf(inner);
}

/** @type {(descriptor: any) => any[]} The views that a render pass draws or resolves to. */
export function attachedViews({ colorAttachments = [], depthStencilAttachment } = {}) {
  const attachments = [...colorAttachments, depthStencilAttachment];
  return attachments.flatMap((each) => [each?.view, each?.resolveTarget]).filter(Boolean);
}

/** @type {(resource: any) => boolean} Whether a shader may be able to write to it. */
export const isStorage = (resource) =>
  Boolean(resource?.usage & (isBuffer(resource) ? BUFFER : TEXTURE).STORAGE);

export class Touches {
  /** @type {Set<Resource | GPUExternalTexture>} */
  used = new Set();
  /** @type {Set<Resource>} */
  written = new Set();
  /** @type {Set<Resource>} Those of `written` that shaders may write. */
  storage = new Set();
  /** Whether it uses a bind group or a view that was made out of the probe's sight. */
  incomplete = false;

  /** @param {Step} step */
  constructor({ on, calls, descriptor }) {
    for (const view of attachedViews(descriptor)) this.write(this.lookUp(view));
    const groups = new Set();
    for (const [name, args] of calls) {
      if (name === "setBindGroup") groups.add(args[1]);
      else for (const value of args) if (typeof value === "object") this.use(resourceOf(value));
      if (!on.startsWith("begin")) this.write(resourceOf(args[copyEnds(name, args)[1] ?? -1]));
    }
    for (const group of groups) this.bind(group);
  }

  /** @param {any} bound An attachment, or a bind group's resource. */
  lookUp(bound) {
    const resource = resourceOf(bound);
    if (!resource && typeOf(bound) === "GPUTextureView") this.incomplete = true;
    return resource;
  }

  /** @param {any} resource */
  use(resource) {
    if (resource) this.used.add(resource);
  }

  /** @param {any} resource */
  write(resource) {
    this.use(resource);
    if (resource) this.written.add(resource);
  }

  /** @param {GPUBindGroup | null} group */
  bind(group) {
    const { layout, entries } = groupNotes.get(group) ?? { entries: [] };
    if (group && !layout) this.incomplete = true;
    for (const { binding, resource: bound } of entries) {
      const resource = this.lookUp(bound);
      this.use(resource);
      if (!isStorage(resource) || (layout && layoutNotes.get(layout)?.(binding))) continue;
      this.written.add(resource);
      this.storage.add(resource);
    }
  }
}
