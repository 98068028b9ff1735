// A pass that only writes a timestamp. It stands in for `writeTimestamp`, which WebGPU removed.

import { created, native } from "../core/native.js";
import { state } from "../core/state.js";

/** Metal writes no timestamp for an empty pass, so a marker dispatches one workgroup of this. */
const CODE = "@compute @workgroup_size(1) fn main() {}";

/** @type {WeakMap<GPUDevice, GPUComputePipeline>} Made when a device first needs a marker. */
const pipelines = new WeakMap();

/**
 * @param {GPUCommandEncoder} encoder
 * @param {import("./queries.js").QuerySetRecord | undefined} queries
 * @param {number} index The query that gets the time at which all before the marker is done.
 */
export function writeMarker(encoder, queries, index) {
  if (!queries) return;
  const { device, set } = queries;
  if (!pipelines.has(device)) {
    created(device, () => {
      // The label tells its compile from that of a page's unlabelled pipeline, in the browser's trace.
      const label = "gpulens";
      const compute = { module: native.createShaderModule(device, { label, code: CODE }) };
      pipelines.set(device, native.createComputePipeline(device, { label, layout: "auto", compute }));
    })[1].catch(state.fail);
  }
  const timestampWrites = { querySet: set, endOfPassWriteIndex: index };
  const marker = native.beginComputePass(encoder, { timestampWrites });
  native.setPipeline(marker, pipelines.get(device));
  native.dispatchWorkgroups(marker, 1);
  native.end(marker);
}
