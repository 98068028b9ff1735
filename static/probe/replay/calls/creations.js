// Tells a frame's log of the objects that the page makes.

import { after, before, hook } from "../../core/hooks.js";
import { pickedDeeply, PIPELINE_MEMBERS, VIEW_MEMBERS } from "../catalog.js";

/** @import { CallLog } from "./log.js" */

/**
 * By method, the members of its dictionaries. An engine's descriptor may hold much else.
 * @type {Record<string, string[]>}
 */
const MEMBERS_ON_DEVICE = {
  createBuffer: words("label size usage mappedAtCreation"),
  createTexture: words(`label size width height depthOrArrayLayers mipLevelCount sampleCount
    dimension format usage viewFormats textureBindingViewDimension`),
  createSampler: words(`label addressModeU addressModeV addressModeW magFilter minFilter
    mipmapFilter lodMinClamp lodMaxClamp compare maxAnisotropy`),
  createBindGroup: words("label layout entries binding resource buffer offset size"),
  createBindGroupLayout: words(`label entries binding visibility buffer sampler texture
    storageTexture externalTexture type hasDynamicOffset minBindingSize sampleType viewDimension
    multisampled access format`),
  createPipelineLayout: words("label bindGroupLayouts immediateSize"),
  createShaderModule: words("label code"),
  createRenderPipeline: PIPELINE_MEMBERS,
  createComputePipeline: PIPELINE_MEMBERS,
};

/** @param {string} text */
function words(text) {
  return text.split(/\s+/);
}

/** @param {(device?: GPUDevice) => CallLog | undefined} logOf The log that is being written. */
export function watchCreations(logOf) {
  /** @type {(type: {prototype: any}, method: string, members?: string[]) => void} */
  const watch = (type, method, members = []) => {
    const note = after((owner, args, made) => {
      const log = logOf(type === GPUDevice ? owner : undefined);
      log?.noteCreation(method, owner, args.map((each) => pickedDeeply(each, members)), made);
    });
    hook(type.prototype, method, note);
  };
  for (const entry of Object.entries(MEMBERS_ON_DEVICE)) watch(GPUDevice, ...entry);
  watch(GPUTexture, "createView", VIEW_MEMBERS);
  watch(GPURenderPipeline, "getBindGroupLayout");
  watch(GPUComputePipeline, "getBindGroupLayout");
  const noteRange = after((buffer, _args, range) => {
    logOf()?.mapped.get(buffer)?.ranges.push(range);
  });
  hook(GPUBuffer.prototype, "getMappedRange", noteRange);
  hook(
    GPUBuffer.prototype,
    "unmap",
    before((buffer) => logOf()?.noteUnmap(buffer)),
  );
}
