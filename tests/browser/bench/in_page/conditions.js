// What the tests impose on WebGPU. Only the removal of writeTimestamp is always on.
(() => {
  for (const type of [GPUCommandEncoder, GPUComputePassEncoder, GPURenderPassEncoder]) {
    delete type.prototype.writeTimestamp;
  }

  const HOUR_MS = 3_600_000;
  const imposed = (self.imposed = { delay: "", stockClock: false, noTimestamps: false });
  imposed.sources = [];
  imposed.liveBuffers = new Set();

  const wrap = (type, name, wrapper) => {
    const native = type.prototype[name];
    type.prototype[name] = function (...args) {
      return wrapper.call(this, () => native.apply(this, args), ...args);
    };
  };

  // A delay moves the clock on by an hour, which no noise can imitate or hide.
  let skippedMs = 0;
  wrap(Performance, "now", (native) => native() + skippedMs);
  const pass = (imposed.passing = (place) => {
    if (imposed.delay === place) skippedMs += HOUR_MS;
  });
  // A delay in queued work passes only when someone waits for the queue, as a real one does.
  const queued = new Set();
  const waited = async (promise) => {
    const places = [...queued];
    queued.clear();
    const result = await promise;
    places.forEach(pass);
    return result;
  };
  const after = (place) => async (native) => {
    const result = await native();
    pass(place);
    return result;
  };

  wrap(GPUAdapter, "requestDevice", after("adapter"));
  wrap(GPUDevice, "createComputePipelineAsync", after("compile"));
  wrap(GPUQueue, "writeBuffer", (native) => (queued.add("upload"), native()));
  wrap(GPUQueue, "onSubmittedWorkDone", (native) => waited(native()));
  wrap(GPUBuffer, "mapAsync", (native) => after("readback")(() => waited(native())));
  const used = new WeakSet();
  wrap(GPUComputePassEncoder, "setPipeline", (native, pipeline) => {
    queued.add(used.has(pipeline) ? "warm" : "first_run");
    used.add(pipeline);
    return native();
  });

  wrap(GPUDevice, "createShaderModule", (native, { code }) => {
    imposed.sources.push(code);
    return native();
  });
  wrap(GPUDevice, "createBuffer", (native) => {
    const buffer = native();
    imposed.liveBuffers.add(buffer);
    return buffer;
  });
  wrap(GPUBuffer, "destroy", function (native) {
    imposed.liveBuffers.delete(this);
    return native();
  });

  wrap(GPUSupportedFeatures, "has", (native, name) => {
    return native() && !(imposed.noTimestamps && name === "timestamp-query");
  });
  const holdsTimestamps = new WeakSet();
  wrap(GPUCommandEncoder, "copyBufferToBuffer", (native, source, _offset, destination) => {
    if (source.usage & GPUBufferUsage.QUERY_RESOLVE) holdsTimestamps.add(destination);
    return native();
  });
  wrap(GPUBuffer, "getMappedRange", function (native) {
    if (!imposed.stockClock || !holdsTimestamps.has(this)) return native();
    return new BigUint64Array(native()).map((stamp) => stamp & ~0xffffn).buffer;
  });
})();
