// Tells a frame's log of the objects that the page makes.

import { after, before, hook } from "../../core/hooks.js";

/** @import { CallLog } from "./log.js" */

const MADE_BY_DEVICE = `Buffer Texture Sampler BindGroup BindGroupLayout PipelineLayout ShaderModule
  RenderPipeline ComputePipeline`.split(/\s+/);

/** @param {(device?: GPUDevice) => CallLog | undefined} logOf The log that is being written. */
export function watchCreations(logOf) {
  /** @type {(type: {prototype: any}, method: string) => void} */
  const watch = (type, method) => {
    const note = after((owner, args, made) =>
      logOf(type === GPUDevice ? owner : undefined)?.noteCreation(method, owner, args, made),
    );
    hook(type.prototype, method, note);
  };
  for (const made of MADE_BY_DEVICE) watch(GPUDevice, `create${made}`);
  watch(GPUTexture, "createView");
  watch(GPURenderPipeline, "getBindGroupLayout");
  watch(GPUComputePipeline, "getBindGroupLayout");
  const noteRange = after((buffer, _args, range) => logOf()?.mapped.get(buffer)?.ranges.push(range));
  hook(GPUBuffer.prototype, "getMappedRange", noteRange);
  hook(
    GPUBuffer.prototype,
    "unmap",
    before((buffer) => logOf()?.noteUnmap(buffer)),
  );
}
