// Tells each device's log what the page makes and frees. Objects are noted while timing is off
// too, because a page makes most of them once, at its start.

import { after, hook, whileAwake, whileTiming } from "../core/hooks.js";
import { usageLogs } from "./log.js";
import { textureShape } from "./shapes.js";
import { state } from "../core/state.js";
import { makeTag } from "../core/tags.js";

/** @import { Allocation, UsageLog } from "./log.js" */

const QUERY_BYTES = 8;
const MAP_WRITE = 2;
const SIDES = ["width", "height", "depthOrArrayLayers"];

/** @type {ReturnType<typeof makeTag<Allocation>>} */
const allocations = makeTag();
/** @type {ReturnType<typeof makeTag<{log: UsageLog, shown?: Allocation, width: number, height: number}>>} */
const canvases = makeTag();

/**
 * @param {string} method
 * @param {string} type
 * @param {object} prototype Of what it makes.
 * @param {(object: any) => (number | string)[]} shapeOf Never reads the page's descriptor.
 */
function watchObjectsOf(method, type, prototype, shapeOf) {
  const note = after((/** @type {UsageLog} */ log, _args, object) => {
    const { label, usage = 0 } = object;
    const shape = [...shapeOf(object), usage];
    const kind = Number(shape[0]) * 1021 + usage * 31 + label.length;
    const stack = state.timing ? log.stacks.sample(kind, wrapper) : "";
    allocations.set(object, log.add(object, type, label, shape, stack));
    const filled = state.timing && object.mapState === "mapped" && !(usage & MAP_WRITE);
    if (filled) log.uploadBytes += object.size;
  }, usageLogs);
  hook(GPUDevice.prototype, method, note);
  const wrapper = /** @type {any} */ (GPUDevice.prototype)[method];
  hook(
    prototype,
    "destroy",
    after((allocation) => allocation.log.free(allocation, "destroyed"), allocations),
  );
  const label = /** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, "label"));
  const read = label.get;
  const rename = after((object) => {
    const allocation = allocations.get(object);
    allocation?.log.rename(allocation, read.call(object));
  });
  hook(label, "set", rename);
  Object.defineProperty(prototype, "label", label);
}

function watchCanvases() {
  const prototype = GPUCanvasContext.prototype;
  /** @type {(context: object, log?: UsageLog) => void} */
  const replace = (context, log) => {
    const before = canvases.get(context);
    if (before?.shown) before.log.free(before.shown, "destroyed");
    canvases.set(context, log && { log, width: 0, height: 0 });
  };
  const configured = after((context, args) => replace(context, usageLogs.get(args[0].device)));
  hook(prototype, "configure", configured);
  hook(
    prototype,
    "unconfigure",
    after((context) => replace(context)),
  );
  const drawnTo = after((context, _args, /** @type {GPUTexture} */ texture) => {
    const canvas = canvases.get(context);
    if (!canvas || (canvas.width === texture.width && canvas.height === texture.height)) return;
    if (canvas.shown) canvas.log.free(canvas.shown, "destroyed");
    const label = context.canvas.id ? `canvas#${context.canvas.id}` : "canvas";
    const shown = canvas.log.add(context, "canvas", label, textureShape(texture));
    Object.assign(canvas, { shown, width: texture.width, height: texture.height });
  });
  whileAwake.add(prototype, "getCurrentTexture", drawnTo);
}

/**
 * A page often keeps only the bind group or the bundle. The buffer's memory is then still in use,
 * so its JavaScript object must not be collected first. A view holds its texture in `objects.js`.
 */
function watchHolders() {
  /** @type {ReturnType<typeof makeTag<unknown[] | Set<unknown>>>} */
  const held = makeTag();
  const grouped = after((/** @type {UsageLog} */ log, args, group) => {
    log.bindGroups++;
    const { entries } = args[0];
    if (!Array.isArray(entries)) return;
    const resources = entries.map(({ resource }) => resource.buffer ?? resource);
    held.set(group, resources);
  }, usageLogs);
  hook(GPUDevice.prototype, "createBindGroup", grouped);
  const bundler = GPURenderBundleEncoder.prototype;
  const places = { setBindGroup: 1, setVertexBuffer: 1, setIndexBuffer: 0 };
  for (const [name, at] of Object.entries({ ...places, drawIndirect: 0, drawIndexedIndirect: 0 })) {
    const used = after((encoder, args) => {
      const objects = /** @type {Set<unknown>} */ (held.get(encoder) ?? new Set());
      held.set(encoder, objects.add(args[at]));
    });
    hook(bundler, name, used);
  }
  const finished = after((encoder, _args, bundle) => held.set(bundle, held.get(encoder)));
  hook(bundler, "finish", finished);
}

/** A staging buffer uploads the ranges that the page took from it, when it is unmapped. */
function watchStagingBuffers() {
  const taken = after((buffer, _args, range) => {
    const allocation = buffer.usage & MAP_WRITE && allocations.get(buffer);
    if (allocation) allocation.mappedBytes = (allocation.mappedBytes ?? 0) + range.byteLength;
  });
  const unmapped = after((allocation) => {
    allocation.log.uploadBytes += allocation.mappedBytes ?? 0;
    allocation.mappedBytes = 0;
  }, allocations);
  hook(GPUBuffer.prototype, "getMappedRange", taken);
  hook(GPUBuffer.prototype, "unmap", unmapped);
}

function watchCounts() {
  const device = GPUDevice.prototype;
  const countPipeline = after((log) => log.pipelines++, usageLogs);
  for (const name of ["createRenderPipeline", "createComputePipeline"]) {
    hook(device, name, countPipeline);
    hook(device, `${name}Async`, countPipeline);
  }
  // The data may be a whole WebAssembly heap, or an image: the texels say what is uploaded.
  /** @type {(destinationAt: number, sizeAt: number) => import("../core/hooks.js").Wrap} */
  const texels = (destinationAt, sizeAt) =>
    after((log, args) => {
      const size = args[sizeAt];
      const sides = SIDES.map((name, at) => (size[at] ?? size[name] ?? 1) >>> 0);
      log.push(["texels", ...sides, args[destinationAt].texture.format]);
    }, usageLogs);
  whileTiming.add(GPUQueue.prototype, "writeTexture", texels(0, 3));
  whileTiming.add(GPUQueue.prototype, "copyExternalImageToTexture", texels(1, 2));
}

/** @param {GPUDevice} device Returns what `Limits` of `pyengine/gpu/refusals.py` lists. */
export const limitsOf = ({ limits, features }) => [
  limits.maxBufferSize,
  limits.maxTextureDimension1D,
  limits.maxTextureDimension2D,
  limits.maxTextureDimension3D,
  limits.maxTextureArrayLayers,
  Number(features.has("texture-compression-unaligned")),
];

export function watchResources() {
  watchObjectsOf("createBuffer", "buffer", GPUBuffer.prototype, (buffer) => [buffer.size]);
  watchObjectsOf("createTexture", "texture", GPUTexture.prototype, textureShape);
  watchObjectsOf("createQuerySet", "query set", GPUQuerySet.prototype, (set) => [
    set.count * QUERY_BYTES,
  ]);
  watchCanvases();
  watchHolders();
  watchStagingBuffers();
  watchCounts();
}
