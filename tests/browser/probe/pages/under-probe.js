// Runs before the probe, so it sees the GPU work of the page and the probe alike.
// `calls` counts it. `sabotage` makes the probe's own calls fail.

globalThis.calls = {};
globalThis.sabotage = {};
for (const [type, methods] of [
  [GPUDevice, ["createQuerySet", "createBuffer", "createCommandEncoder"]],
  [GPUCommandEncoder, ["resolveQuerySet", "beginComputePass"]],
  [GPUQueue, ["submit"]],
  [GPUBuffer, ["mapAsync"]],
]) {
  for (const name of methods) {
    const original = type.prototype[name];
    type.prototype[name] = function (...args) {
      const counted = args[0]?.timestampWrites ? "timestampWrites" : name;
      calls[counted] = (calls[counted] ?? 0) + 1;
      if (sabotage[name] === "throw") throw new Error(`${name} is broken`);
      if (sabotage[name] === "invalid") args[0] = { ...args[0], count: 5000 };
      return original.apply(this, args);
    };
  }
}
