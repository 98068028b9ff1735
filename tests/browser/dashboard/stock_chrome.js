// Goes ahead of the engine worker's script. The test flags bring `writeTimestamp` back and turn
// clock rounding off, so this imposes what users meet, and lets a test plant faults.
self.tamper = { floor: false, timestamps: true, querySets: true, made: 0, devices: [], errors: [] };

for (const name of ["GPUCommandEncoder", "GPUComputePassEncoder", "GPURenderPassEncoder"]) {
  delete self[name].prototype.writeTimestamp;
}

function wrap(prototype, name, replacement) {
  const native = prototype[name];
  prototype[name] = function (...args) {
    return replacement.call(this, native.bind(this), ...args);
  };
}

// Only timestamps are rounded: those of a resolve, and copies of them.
const stamped = new WeakSet();
wrap(GPUCommandEncoder.prototype, "resolveQuerySet", (native, querySet, first, count, to, at) => {
  if (querySet.type === "timestamp") stamped.add(to);
  return native(querySet, first, count, to, at);
});
wrap(GPUCommandEncoder.prototype, "copyBufferToBuffer", (native, from, ...rest) => {
  const to = rest.find((each) => each instanceof GPUBuffer);
  stamped[stamped.has(from) ? "add" : "delete"](to);
  return native(from, ...rest);
});
wrap(GPUBuffer.prototype, "getMappedRange", function (native, ...args) {
  const range = native(...args);
  if (!tamper.floor || !stamped.has(this)) return range;
  return new BigUint64Array(range).map((stamp) => stamp & ~0xffffn).buffer;
});
wrap(GPUSupportedFeatures.prototype, "has", (native, name) =>
  name === "timestamp-query" && !tamper.timestamps ? false : native(name),
);
wrap(GPUDevice.prototype, "createQuerySet", (native, descriptor) => {
  tamper.made += 1;
  return native(tamper.querySets ? descriptor : { ...descriptor, count: 5000 });
});
tamper.pipelines = [];
for (const name of Object.keys(GPUDevice.prototype).filter((key) => /Pipeline(Async)?$/.test(key))) {
  wrap(GPUDevice.prototype, name, (native, descriptor) => {
    tamper.pipelines.push([name, descriptor.label]);
    return native(descriptor);
  });
}
tamper.alive = new WeakMap();
for (const name of ["createBuffer", "createTexture", "createQuerySet"]) {
  wrap(GPUDevice.prototype, name, function (native, descriptor) {
    const [made, alive] = [native(descriptor), tamper.alive.get(this)];
    alive.add(made);
    wrap(made, "destroy", (destroy) => (alive.delete(made), destroy()));
    return made;
  });
}
wrap(GPUAdapter.prototype, "requestDevice", async (native, ...args) => {
  const device = await native(...args);
  device.addEventListener("uncapturederror", (event) => tamper.errors.push(event.error.message));
  tamper.devices.push(device);
  tamper.alive.set(device, new Set());
  return device;
});
