// What WebGPU does not tell afterwards about views, bind groups and pipelines, and replay needs.

import { after, before, guarded, hook, isSequence, overlaid } from "../core/hooks.js";
import { makeTag } from "../core/tags.js";
import { lineOrigins } from "../engines/tsl.js";
import { PLAIN_ENTRY_POINT } from "../naming/names.js";
import { raw, typeOf } from "./raw.js";
import { asked, decoyOf, devicesWithAddedBindings, TEXTURE } from "./usages.js";
import { withoutComments, writtenNames } from "./writes.js";

/** @typedef {{layout: GPUBindGroupLayout, entries: {binding: number, resource: any}[]}} GroupNote */
/** @typedef {(binding: number) => boolean} IsReadOnly */

export const VIEW_MEMBERS = `format dimension usage aspect baseMipLevel mipLevelCount baseArrayLayer
  arrayLayerCount swizzle`.split(/\s+/);
export const PIPELINE_MEMBERS = `label layout compute vertex fragment module entryPoint constants buffers
  arrayStride stepMode attributes format offset shaderLocation targets blend color alpha operation
  srcFactor dstFactor writeMask primitive topology stripIndexFormat frontFace cullMode
  unclippedDepth depthStencil depthWriteEnabled depthCompare stencilFront stencilBack compare failOp
  depthFailOp passOp stencilReadMask stencilWriteMask depthBias depthBiasSlopeScale depthBiasClamp
  multisample count mask alphaToCoverageEnabled`.split(/\s+/);
const DEEPEST = 5;
/** A resource's attributes, its address space and access, its name and its type. */
const DECLARATION = /((?:@\s*\w+\s*\([^)]*\)\s*){2,})var\b\s*(<[^>]*>)?([^:;]*):([^;]*)/g;
const READ_ONLY_TYPE =
  /^\s*(texture_(depth_)?([123]d|cube|multisampled_2d|external)(_array)?|sampler(_comparison)?)\b/;

/** @type {ReturnType<typeof makeTag<{texture: GPUTexture, descriptor: any}>>} */
export const viewNotes = makeTag();
/** @type {ReturnType<typeof makeTag<GroupNote>>} */
export const groupNotes = makeTag();
/** @type {WeakMap<object, any>} Their descriptors. */
export const pipelineNotes = new WeakMap();
/** @type {WeakMap<object, IsReadOnly>} */
export const layoutNotes = new WeakMap();
/** @type {WeakMap<object, GPUBindGroupLayout[]>} By pipeline layout. */
const groupLayouts = new WeakMap();
/** @type {WeakMap<object, {code: string, readOnly?: Map<string, boolean>}>} */
const moduleNotes = new WeakMap();

/** @type {(descriptor: any, members: string[]) => any} */
export function picked(descriptor, members) {
  /** @type {Record<string, unknown>} */
  const copy = {};
  for (const member of descriptor ? members : []) {
    const value = descriptor[member];
    if (value !== undefined) copy[member] = value;
  }
  return copy;
}

/**
 * A copy that the page cannot change afterwards.
 * @type {(value: any, members: string[], depth?: number) => any}
 */
export function pickedDeeply(value, members, depth = 0) {
  if (Object(value) !== value || typeOf(value).startsWith("GPU")) return value;
  if (depth > DEEPEST) return undefined;
  if (isSequence(value)) return Array.from(value, (item) => pickedDeeply(item, members, depth + 1));
  const copy = picked(value, members);
  for (const member in copy) {
    const inner = copy[member];
    copy[member] = member === "constants" ? { ...inner } : pickedDeeply(inner, members, depth + 1);
  }
  return copy;
}

/** @type {(object: any) => object | undefined} Of a pipeline, a bind group or a shader module. */
export function descriptorOf(object) {
  const [module, group] = [moduleNotes.get(object), groupNotes.get(object)];
  if (module) return { label: object.label, code: module.code, origins: lineOrigins.get(object) };
  return group ?? pipelineNotes.get(object);
}

/**
 * By group and binding, whether each of a module's declarations there is read-only. An automatic
 * layout does not tell, and without it a model's weights would have to be copied.
 * @param {GPUShaderModule} module
 */
function declarations(module) {
  const note = moduleNotes.get(module) ?? { code: "" };
  if (note.readOnly) return note.readOnly;
  note.readOnly = new Map();
  const code = withoutComments(note.code);
  const [written, found] = [writtenNames(code), [...code.matchAll(DECLARATION)]];
  // A declaration that the pattern missed may be at any binding.
  if (found.length !== code.split(/@\s*binding\b/).length - 1) note.readOnly.set("unknown", false);
  for (const [, attributes, space = "", name, type] of found) {
    const [group, binding] = ["group", "binding"].map(
      (name) => attributes.match(`${name}\\s*\\(\\s*(\\d+)[iu]?\\s*\\)`)?.[1],
    );
    // An alias can hide a storage texture, and an expression can stand for any number.
    const writes = space
      ? /write/.test(space) && written.has(name.trim())
      : !READ_ONLY_TYPE.test(type);
    const key = group && binding ? `${group} ${binding}` : "unknown";
    note.readOnly.set(key, !writes && (note.readOnly.get(key) ?? true));
  }
  return note.readOnly;
}

/** @type {(modules: GPUShaderModule[], group: number) => IsReadOnly} */
const readOnlyIn = (modules, group) => (binding) => {
  const found = modules.map(declarations);
  const own = found.map((each) => each.get(`${group} ${binding}`));
  return (
    own.includes(true) && ![...own, ...found.map((each) => each.get("unknown"))].includes(false)
  );
};

/**
 * Only an automatic layout belongs to one pipeline, so that its shaders tell what is written. Any
 * pipeline may share an explicit one.
 * @type {(descriptor: any, group: number) => IsReadOnly} For a pipeline's `getBindGroupLayout`.
 */
function readOnlyFor(descriptor, group) {
  if (descriptor?.layout === "auto") return readOnlyIn(modulesOf(descriptor), group);
  return layoutNotes.get(groupLayouts.get(descriptor?.layout)?.[group] ?? {}) ?? (() => false);
}

/** @type {(descriptor: any) => any} */
const notePipeline = (descriptor) => pickedDeeply(descriptor, PIPELINE_MEMBERS);

/** @type {(descriptor: any) => GPUShaderModule[]} */
const modulesOf = ({ compute, fragment, vertex } = {}) =>
  [compute, fragment, vertex].filter(Boolean).map((stage) => stage.module);

/** @type {(descriptor: any) => string} Empty if it says nothing of the work. */
export function computeEntryPoint({ compute: { module, entryPoint } }) {
  const code = entryPoint ? "" : withoutComments(moduleNotes.get(module)?.code ?? "");
  const name = String(entryPoint ?? code.match(/@\s*compute\b[^]*?\bfn\s+([^\s(]+)/)?.[1] ?? "");
  return PLAIN_ENTRY_POINT.test(name) ? "" : name;
}

/** @type {(descriptor: any) => number[] | null} */
export function declaredGroups(descriptor) {
  const keys = modulesOf(descriptor).flatMap((module) => [...declarations(module).keys()]);
  return keys.includes("unknown") ? null : [...new Set(keys.map((key) => parseInt(key)))];
}

/** @type {(resource: any) => any} */
const noteBinding = (resource) =>
  typeOf(resource).startsWith("GPU") ? resource : picked(resource, ["buffer", "offset", "size"]);

/** A generator can be read only once. */
const listEntries = before((_device, args) => {
  const entries = args[0]?.entries;
  if (!Array.isArray(entries) && isSequence(entries)) {
    args[0] = overlaid(args[0], { entries: Array.from(entries) });
  }
});

/** @type {(resource: any) => any} The same, or a decoy if only an added usage lets it be bound. */
function boundAsAsked(resource) {
  const view = viewNotes.get(resource);
  const texture = view?.texture ?? resource;
  const record = asked.get(texture);
  if (!record || !(record.added & TEXTURE.BINDING) || typeOf(texture) !== "GPUTexture") {
    return resource;
  }
  const decoy = decoyOf(texture, record);
  return view ? raw(decoy, "createView", { ...view.descriptor, label: resource.label }) : decoy;
}

const refusingUnaskedBindings = before((device, args) => {
  const entries = args[0]?.entries;
  if (!devicesWithAddedBindings.has(device) || !Array.isArray(entries)) return;
  const own = entries.map((entry) => {
    const resource = boundAsAsked(entry?.resource);
    return resource === entry?.resource ? entry : overlaid(entry, { resource });
  });
  args[0] = overlaid(args[0], { entries: own });
});

export function keepCatalog() {
  /** @type {(owner: any, name: string, note: (self: any, args: any[], made: any) => void) => void} */
  const watch = (owner, name, note) => hook(owner.prototype, name, after(note));

  watch(GPUTexture, "createView", (texture, [descriptor], view) =>
    viewNotes.set(view, { texture, descriptor: picked(descriptor, VIEW_MEMBERS) }),
  );
  watch(GPUDevice, "createShaderModule", (_device, [{ code }], module) =>
    moduleNotes.set(module, { code: String(code) }),
  );
  watch(GPUDevice, "createBindGroup", (_device, [{ layout, entries }], group) => {
    /** @type {(entry: GPUBindGroupEntry) => GroupNote["entries"][0]} */
    const copy = ({ binding, resource }) => ({ binding, resource: noteBinding(resource) });
    groupNotes.set(group, { layout, entries: entries.map(copy) });
  });
  watch(GPUDevice, "createBindGroupLayout", (_device, [{ entries }], layout) => {
    const written = new Set();
    for (const { binding, buffer, storageTexture: texture } of entries) {
      if (buffer?.type === "storage" || (texture && texture.access !== "read-only")) {
        written.add(Number(binding));
      }
    }
    layoutNotes.set(layout, (binding) => !written.has(Number(binding)));
  });
  watch(GPUDevice, "createPipelineLayout", (_device, [{ bindGroupLayouts }], layout) =>
    groupLayouts.set(layout, Array.isArray(bindGroupLayouts) ? [...bindGroupLayouts] : []),
  );
  hook(GPUDevice.prototype, "createBindGroup", refusingUnaskedBindings);
  hook(GPUDevice.prototype, "createBindGroup", listEntries);
  hook(GPUDevice.prototype, "createBindGroupLayout", listEntries);

  for (const type of [GPURenderPipeline, GPUComputePipeline]) {
    const create = `create${type.name.slice(3)}`;
    watch(GPUDevice, create, (_device, [descriptor], pipeline) =>
      pipelineNotes.set(pipeline, notePipeline(descriptor)),
    );
    watch(GPUDevice, `${create}Async`, (_device, [descriptor], promise) => {
      const note = Object(descriptor) === descriptor && guarded(() => notePipeline(descriptor));
      // The probe's own hook gives the page a derived promise, which still rejects unhandled.
      if (note)
        promise.then(
          (/** @type {object} */ made) => pipelineNotes.set(made, note),
          () => {},
        );
    });
    watch(type, "getBindGroupLayout", (pipeline, [group], layout) =>
      layoutNotes.set(layout, readOnlyFor(pipelineNotes.get(pipeline), group)),
    );
  }
}
