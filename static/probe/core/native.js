// The browser's own methods, taken before anyone wraps them. The probe's GPU work goes through
// these, so neither its own hooks nor a tool in the page ever sees it.

/**
 * @param {string} type
 * @param {string} name
 * @returns {(self: object, ...args: any[]) => any}
 */
function unbound(type, name) {
  const method = /** @type {any} */ (globalThis)[type]?.prototype[name];
  return method && Function.prototype.call.bind(method);
}

export const native = {
  createBuffer: unbound("GPUDevice", "createBuffer"),
  createCommandEncoder: unbound("GPUDevice", "createCommandEncoder"),
  createShaderModule: unbound("GPUDevice", "createShaderModule"),
  createComputePipeline: unbound("GPUDevice", "createComputePipeline"),
  createQuerySet: unbound("GPUDevice", "createQuerySet"),
  pushErrorScope: unbound("GPUDevice", "pushErrorScope"),
  popErrorScope: unbound("GPUDevice", "popErrorScope"),
  beginComputePass: unbound("GPUCommandEncoder", "beginComputePass"),
  beginRenderPass: unbound("GPUCommandEncoder", "beginRenderPass"),
  resolveQuerySet: unbound("GPUCommandEncoder", "resolveQuerySet"),
  copyBufferToBuffer: unbound("GPUCommandEncoder", "copyBufferToBuffer"),
  clearBuffer: unbound("GPUCommandEncoder", "clearBuffer"),
  finish: unbound("GPUCommandEncoder", "finish"),
  setPipeline: unbound("GPUComputePassEncoder", "setPipeline"),
  dispatchWorkgroups: unbound("GPUComputePassEncoder", "dispatchWorkgroups"),
  end: unbound("GPUComputePassEncoder", "end"),
  submit: unbound("GPUQueue", "submit"),
  onSubmittedWorkDone: unbound("GPUQueue", "onSubmittedWorkDone"),
  mapAsync: unbound("GPUBuffer", "mapAsync"),
  getMappedRange: unbound("GPUBuffer", "getMappedRange"),
  unmap: unbound("GPUBuffer", "unmap"),
};

/**
 * Do GPU work whose errors reach neither the page's error scopes nor its error handler.
 * @param {GPUDevice} device
 * @param {GPUErrorFilter} filter
 * @param {() => void} work
 * @returns {Promise<GPUError | null>}
 */
export function scoped(device, filter, work) {
  native.pushErrorScope(device, filter);
  let outcome;
  try {
    work();
  } finally {
    // It rejects only when the GPU process is gone, which `device.lost` reports.
    outcome = native.popErrorScope(device).catch(() => null);
  }
  return outcome;
}

/**
 * Create a GPU object, and learn later whether that worked.
 * @template T
 * @param {GPUDevice} device
 * @param {() => T} create
 * @returns {[T, Promise<void>]} The promise rejects with the browser's words.
 */
export function created(device, create) {
  /** @type {T | undefined} */
  let object;
  /** @type {Promise<GPUError | null>[]} */
  const outcomes = [];
  /** @param {GPUErrorFilter[]} filters */
  const within = ([filter, ...rest]) => {
    if (filter) outcomes.push(scoped(device, filter, () => within(rest)));
    else object = create();
  };
  within(["validation", "out-of-memory", "internal"]);
  const checked = Promise.all(outcomes).then((errors) => {
    const error = errors.find(Boolean);
    if (error) throw new Error(error.message);
  });
  return [/** @type {T} */ (object), checked];
}
