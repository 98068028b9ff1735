// Runs before the script. With `?plain`, it takes away what only some browsers have.

globalThis.complaints = [];
addEventListener("securitypolicyviolation", (event) => complaints.push(event.violatedDirective));
addEventListener("error", (event) => complaints.push(event.message));
addEventListener("unhandledrejection", (event) => complaints.push(String(event.reason)));
globalThis.nextOfASet = new Set().values().next;

if (location.search === "?plain") {
  for (const name of ["scheduler", "GPUError"])
    Object.defineProperty(globalThis, name, { value: undefined });
  for (const type of [GPUCommandEncoder, GPUComputePassEncoder, GPURenderPassEncoder]) {
    delete type.prototype.writeTimestamp;
  }
  const { keys } = GPUSupportedFeatures.prototype;
  GPUSupportedFeatures.prototype.keys = function () {
    return new Set(keys.call(this)).keys();
  };
  // The clock of a stock Chrome.
  const { getMappedRange } = GPUBuffer.prototype;
  GPUBuffer.prototype.getMappedRange = function (...args) {
    const range = getMappedRange.apply(this, args);
    if (!(this.usage & GPUBufferUsage.MAP_READ) || range.byteLength % 8) return range;
    return new BigUint64Array(range).map((stamp) => stamp & ~0xffffn).buffer;
  };
}
