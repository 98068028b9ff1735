// Runs before the probe, and stands in for the GPU as `tests/unit/fakes.py` does for Python:
// a pass takes the time that the script gives it, and a map finishes when the script says so.

const script = (globalThis.script = { clock: 2n ** 60n + 1n, durations: {}, silent: [], maps: [] });
const memory = new WeakMap();
const stampsOf = (object) => {
  if (!memory.has(object)) memory.set(object, new BigUint64Array(object.count ?? object.size / 8));
  return memory.get(object);
};
const record = (encoder, command) => (encoder.commands ??= []).push(command);
const { beginComputePass } = GPUCommandEncoder.prototype;

Object.assign(GPUCommandEncoder.prototype, {
  beginComputePass({ label, timestampWrites: writes }) {
    record(this, () => {
      const stamps = writes && !script.silent.includes(label) ? stampsOf(writes.querySet) : [];
      stamps[writes?.beginningOfPassWriteIndex] = script.clock;
      script.clock += BigInt(script.durations[label] ?? 1000);
      stamps[writes?.endOfPassWriteIndex] = script.clock;
      script.clock += 7n;
    });
    return beginComputePass.call(this, { label });
  },
  resolveQuerySet(set, first, count, buffer, offset) {
    record(this, () => stampsOf(buffer).set(stampsOf(set).slice(first, first + count), offset / 8));
  },
  copyBufferToBuffer(source, start, target, offset, size) {
    const copied = () => stampsOf(source).slice(start / 8, (start + size) / 8);
    record(this, () => stampsOf(target).set(copied(), offset / 8));
  },
  finish() {
    return { commands: this.commands ?? [] };
  },
});
GPUQueue.prototype.submit = (buffers) => {
  script.clock += 1000000n;
  for (const command of buffers.flatMap((buffer) => buffer.commands)) command();
};
Object.assign(GPUBuffer.prototype, {
  mapAsync: () => new Promise((resolve) => script.maps.push(resolve)),
  getMappedRange() {
    return stampsOf(this).slice().buffer;
  },
});
Object.assign(GPUDevice.prototype, { pushErrorScope() {}, popErrorScope: async () => null });

globalThis.play = async (steps) => {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const actions = {
    frame(labels) {
      const encoder = device.createCommandEncoder();
      for (const label of labels) encoder.beginComputePass({ label }).end();
      device.queue.submit([encoder.finish()]);
    },
    map: (position) => script.maps.splice(position, 1)[0](),
    durations: (durations) => (script.durations = durations),
    silent: (labels) => (script.silent = labels),
    clock: (ns) => (script.clock = BigInt(ns)),
    destroy: () => device.destroy(),
    stop() {},
  };
  for (const [action, argument] of steps) {
    actions[action](argument);
    await scheduler.yield();
  }
};
