// The browser's own methods, taken before anyone wraps them. The probe's GPU work goes through
// these, so neither its own hooks nor a tool in the page ever sees it.

/**
 * By name, each taking its object first. Of two types with one name, such as `destroy`, the later has it.
 * @type {Record<string, (self: object, ...args: any[]) => any>}
 */
export const native = {};
for (const type of ["GPUDevice", "GPUCommandEncoder", "GPUComputePassEncoder", "GPUQueue", "GPUBuffer"]) {
  const prototype = /** @type {any} */ (globalThis)[type]?.prototype ?? {};
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value === "function") native[name] = Function.prototype.call.bind(value);
  }
}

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
