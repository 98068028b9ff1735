// What WebGPU does not tell afterwards about views, pipelines and bundles. It is noted while
// timing is off too, because a page makes most of them once, at its start.

import { animation } from "../core/animation.js";
import { after, guarded, hook, whileAwake } from "../core/hooks.js";
import { Calls, countingDraws } from "../usage/calls.js";
import { makeTag } from "../core/tags.js";

/**
 * What a render pass draws into.
 * @typedef {object} Target
 * @property {GPUTexture} texture
 * @property {number} id The same for all targets of one format, size and sample count.
 * @property {string} format
 * @property {number} width
 * @property {number} height
 * @property {number} samples
 * @property {boolean} canvas
 */

/** @typedef {GPURenderPipeline | GPUComputePipeline} Pipeline */
/** @typedef {{module?: GPUShaderModule, entryPoint: string, ordinal: number, topology: string}} PipelineRecord */
/** @typedef {{counts: Calls, pipelines: Pipeline[]}} BundleRecord */

const MOST_TARGET_SHAPES = 4096;

/** @type {ReturnType<typeof makeTag<{texture: GPUTexture, mip: number, target?: Target}>>} */
const views = makeTag();
/** @type {ReturnType<typeof makeTag<Target[]>>} By texture, and then by mip level. */
const levels = makeTag();
/** @type {ReturnType<typeof makeTag<boolean>>} */
const canvasTextures = makeTag();
/** @type {WeakMap<object, PipelineRecord>} */
export const pipelineRecords = new WeakMap();
/** @type {WeakMap<object, BundleRecord>} By bundle encoder, and then by bundle. */
export const bundleRecords = new WeakMap();
/** @type {Map<string, number>} */
const targetShapes = new Map();
let targetShapesSeen = 0;
let computePipelinesSeen = 0;

/** The canvas that was last drawn to. */
export const lastCanvas = { texture: /** @type {GPUTexture | undefined} */ (undefined) };

/**
 * @param {GPUTextureView | GPUTexture} view WebGPU takes a texture in place of its default view.
 * @returns {Target | undefined}
 */
export function targetOf(view) {
  let record = views.get(view);
  if (!record) {
    if (!(view instanceof GPUTexture)) return undefined;
    views.set(view, (record = { texture: view, mip: 0 }));
  }
  return (record.target ??= levelOf(record.texture, record.mip));
}

/** @type {(texture: GPUTexture, mip: number) => Target} One for all views, which may be new each frame. */
function levelOf(texture, mip) {
  const known = levels.get(texture) ?? [];
  if (known[mip]) return known[mip];
  levels.set(texture, known);
  const { format, sampleCount: samples } = texture;
  const width = Math.max(1, texture.width >> mip);
  const height = Math.max(1, texture.height >> mip);
  const shape = `${format} ${width} ${height} ${samples}`;
  if (targetShapes.size >= MOST_TARGET_SHAPES) targetShapes.clear();
  const id = targetShapes.get(shape) ?? ++targetShapesSeen;
  targetShapes.set(shape, id);
  const canvas = canvasTextures.get(texture) ?? false;
  return (known[mip] = { texture, id, format, width, height, samples, canvas });
}

export function watchObjects() {
  hook(
    GPUTexture.prototype,
    "createView",
    after((texture, args, view) => views.set(view, { texture, mip: args[0]?.baseMipLevel ?? 0 })),
  );
  whileAwake.add(
    GPUCanvasContext.prototype,
    "getCurrentTexture",
    after((_context, _args, texture) => {
      canvasTextures.set((lastCanvas.texture = texture), true);
      animation.gpuTick = animation.ticks;
    }),
  );
  watchPipelines();
  watchBundles();
}

function watchPipelines() {
  /** @type {(descriptor: any) => PipelineRecord} */
  const read = (descriptor) => {
    const compute = descriptor?.compute;
    const stage = compute ?? descriptor?.fragment ?? descriptor?.vertex;
    const entryPoint = typeof stage?.entryPoint === "string" ? stage.entryPoint : "";
    const ordinal = compute ? ++computePipelinesSeen : 0;
    const topology = String(descriptor?.primitive?.topology ?? "triangle-list");
    return { module: stage?.module, entryPoint, ordinal, topology };
  };
  for (const name of ["createRenderPipeline", "createComputePipeline"]) {
    hook(
      GPUDevice.prototype,
      name,
      after((_device, args, pipeline) => pipelineRecords.set(pipeline, read(args[0]))),
    );
    hook(
      GPUDevice.prototype,
      `${name}Async`,
      (original) =>
        function (...args) {
          const promise = original.apply(this, args);
          // Read now: the page may reuse the descriptor before the pipeline is ready.
          const record = guarded(() => read(args[0]));
          // The page gets the derived promise, so a rejection that it ignores is still unhandled.
          return promise.then((/** @type {object} */ pipeline) => {
            if (record) pipelineRecords.set(pipeline, record);
            return pipeline;
          });
        },
    );
  }
}

function watchBundles() {
  const prototype = GPURenderBundleEncoder.prototype;
  /** @type {(encoder: object) => BundleRecord} */
  const recordOf = (encoder) => {
    let record = bundleRecords.get(encoder);
    if (!record) bundleRecords.set(encoder, (record = { counts: new Calls(), pipelines: [] }));
    return record;
  };
  for (const [name, wrap] of countingDraws({ get: (encoder) => recordOf(encoder).counts })) {
    hook(prototype, name, wrap);
  }
  hook(
    prototype,
    "setPipeline",
    after((encoder, args) => {
      const { pipelines, counts } = recordOf(encoder);
      notePipeline(pipelines, args[0]);
      counts.topology = topologyOf(args[0]);
    }),
  );
  hook(
    prototype,
    "finish",
    after((encoder, _args, bundle) => bundleRecords.set(bundle, recordOf(encoder))),
  );
}

/** @param {Pipeline} pipeline */
export const topologyOf = (pipeline) => pipelineRecords.get(pipeline)?.topology ?? "triangle-list";

/**
 * Keep the first two different pipelines: one names a pass, and a second shows that it has more.
 * @param {Pipeline[]} pipelines
 * @param {Pipeline} pipeline
 */
export function notePipeline(pipelines, pipeline) {
  if (pipelines.length < 2 && pipelines[0] !== pipeline) pipelines.push(pipeline);
}
