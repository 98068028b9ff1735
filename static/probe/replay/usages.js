// Replay copies what a frame writes, so whatever can be written is made with both copy usages.
// Compatibility mode copies no multisampled texture, so there a shader is allowed to read it.
// The page sees the usage that it asked for, and is refused the uses that it did not ask for.

import { after, before, hook, hookGetter, overlaid } from "../core/hooks.js";
import { makeTag } from "../core/tags.js";
import { attempt, raw, typeOf } from "./raw.js";

/** @typedef {GPUBuffer | GPUTexture} Resource */

/**
 * @typedef {object} Asked
 * @property {GPUDevice} device
 * @property {number} usage
 * @property {string[]} viewFormats
 * @property {boolean} canvas
 * @property {any} [element] The canvas that it belongs to.
 * @property {number} added The usages that the page did not ask for.
 */

export const BUFFER = { MAPPED: 0x3, MAP_READ: 0x1, SOURCE: 0x4, DESTINATION: 0x8, STORAGE: 0x80 };
export const TEXTURE = { SOURCE: 1, DESTINATION: 2, BINDING: 4, STORAGE: 8, ATTACHMENT: 16 };
export const TRANSIENT = 0x20;
export const QUERY_RESOLVE = 0x200;

/** @type {ReturnType<typeof makeTag<Asked>>} */
export const asked = makeTag();
/** @type {WeakSet<object>} Those with a texture that was given TEXTURE_BINDING unasked. */
export const devicesWithAddedBindings = new WeakSet();
/** @type {WeakMap<object, Asked>} By canvas context. */
const configured = new WeakMap();

/**
 * @param {unknown} resource
 * @returns {resource is GPUBuffer}
 */
export const isBuffer = (resource) => typeOf(resource) === "GPUBuffer";

/** @param {GPUDevice} device */
export const isCompatibilityMode = (device) => !device.features.has("core-features-and-limits");

/**
 * @param {Resource} resource
 * @returns {any} A descriptor of another like it, with the usage that the page asked for.
 */
export function describe(resource) {
  const { label, usage } = resource;
  if (isBuffer(resource)) return { label, usage, size: resource.size };
  const { format, mipLevelCount, sampleCount, dimension } = resource;
  const size = [resource.width, resource.height, resource.depthOrArrayLayers];
  const viewFormats = asked.get(resource)?.viewFormats;
  return { label, usage, size, format, mipLevelCount, sampleCount, dimension, viewFormats };
}

/** @type {(device: GPUDevice, descriptor: any) => any} */
export const createLike = (device, descriptor) =>
  raw(device, descriptor.format ? "createTexture" : "createBuffer", descriptor);

/**
 * @param {any} owner
 * @param {string} name A method whose descriptor has a usage.
 * @param {(usage: number, descriptor: any, self: any) => number} extra
 * @param {(self: any, result: any, record: Omit<Asked, "device">, descriptor: any) => void} note
 */
function addUsage(owner, name, extra, note, usualUsage = 0) {
  hook(
    owner,
    name,
    (original) =>
      function (...args) {
        const [descriptor] = args;
        const usage = descriptor?.usage ?? usualUsage;
        if (!Number.isInteger(usage) || !(usage > 0) || !descriptor) {
          return original.apply(this, args);
        }
        const added = extra(usage, descriptor, this) & ~usage;
        if (added) args[0] = overlaid(descriptor, { usage: usage | added });
        const result = original.apply(this, args);
        const viewFormats = Array.isArray(descriptor.viewFormats)
          ? [...descriptor.viewFormats]
          : [];
        note(
          this,
          result,
          { usage, added, viewFormats, canvas: owner !== GPUDevice.prototype },
          descriptor,
        );
        return result;
      },
  );
}

/**
 * @param {any} end A buffer, or one end of a copy.
 * @param {"SOURCE" | "DESTINATION"} role
 * @returns {any} The same, or one that lacks the usage as the page's own would have.
 */
function asAsked(end, role) {
  const member = isBuffer(end) ? "" : end?.texture ? "texture" : "buffer";
  const resource = member ? end?.[member] : end;
  const record = asked.get(resource);
  if (!record || !(record.added & (isBuffer(resource) ? BUFFER : TEXTURE)[role])) return end;
  const decoy = decoyOf(resource, record);
  return member ? overlaid(end, { [member]: decoy }) : decoy;
}

/** @type {(resource: Resource, record: Asked) => any} One like it, with no usage added. */
export function decoyOf(resource, { device }) {
  let decoy = resource;
  attempt(device, () => (decoy = createLike(device, describe(resource))));
  return decoy;
}

/**
 * The places among a call's arguments of what it copies from and to.
 * @param {string} name
 * @param {any[]} args
 * @returns {[number | undefined, number | undefined]}
 */
export function copyEnds(name, args) {
  if (name === "copyBufferToBuffer") return [0, isBuffer(args[1]) ? 1 : 2];
  if (/^copy(Buffer|Texture)To/.test(name)) return [0, 1];
  if (/^copy.*ToTexture$/.test(name)) return [undefined, args.findIndex((end) => end?.texture)];
  if (name === "resolveQuerySet") return [undefined, 3];
  return [undefined, /^(clearBuffer|write(Buffer|Texture))$/.test(name) ? 0 : undefined];
}

export function addCopyUsages() {
  /** @type {Parameters<typeof addUsage>[3]} */
  const note = (device, resource, record) => asked.set(resource, { ...record, device });
  const bufferWrites = BUFFER.STORAGE | BUFFER.DESTINATION | QUERY_RESOLVE;
  const textureWrites = TEXTURE.STORAGE | TEXTURE.DESTINATION | TEXTURE.ATTACHMENT;
  addUsage(
    GPUDevice.prototype,
    "createBuffer",
    (u) => (u & bufferWrites && !(u & BUFFER.MAPPED) ? BUFFER.SOURCE | BUFFER.DESTINATION : 0),
    note,
  );
  addUsage(
    GPUDevice.prototype,
    "createTexture",
    (usage, { sampleCount }, device) => {
      if (!(usage & textureWrites) || usage & TRANSIENT) return 0;
      const drawn = sampleCount > 1 && device instanceof GPUDevice && isCompatibilityMode(device);
      if (drawn && !(usage & TEXTURE.BINDING)) devicesWithAddedBindings.add(device);
      return drawn ? TEXTURE.BINDING : TEXTURE.SOURCE | TEXTURE.DESTINATION;
    },
    note,
  );
  const context = GPUCanvasContext.prototype;
  addUsage(
    context,
    "configure",
    () => TEXTURE.SOURCE,
    (self, _result, record, { device }) => configured.set(self, { ...record, device, element: self.canvas }),
    TEXTURE.ATTACHMENT,
  );
  hook(
    context,
    "getCurrentTexture",
    after((record, _args, texture) => asked.set(texture, record), configured),
  );
  hook(
    context,
    "getConfiguration",
    after((record, _args, shown) => shown && (shown.usage = record.usage), configured),
  );
  for (const { prototype } of [GPUBuffer, GPUTexture]) {
    hookGetter(prototype, "usage", (resource, usage) => asked.get(resource)?.usage ?? usage);
  }
}

/** @param {string} name A method of an encoder or a queue. */
export const refusingUnaskedCopies = (name) =>
  before((_self, args) => {
    const [source, destination] = copyEnds(name, args);
    if (source !== undefined && source in args) args[source] = asAsked(args[source], "SOURCE");
    if (destination !== undefined && destination in args) {
      args[destination] = asAsked(args[destination], "DESTINATION");
    }
  });
