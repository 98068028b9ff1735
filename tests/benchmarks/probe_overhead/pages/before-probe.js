// Runs before the probe. Notes the browser's own methods, so that one page, with one set of
// compiled code, can run both with and without the probe's.

const owners = Object.getOwnPropertyNames(globalThis)
  .filter((name) => name.startsWith("GPU") && globalThis[name].prototype)
  .map((name) => globalThis[name].prototype);
const methods = owners.flatMap((owner) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { value }]) => typeof value === "function")
    .map(([name, { value }]) => ({ owner, name, native: value })),
);
methods.push({ owner: globalThis, name: "requestAnimationFrame", native: requestAnimationFrame });

const ranFirst = methods.every(({ native }) => String(native).includes("[native code]"));

globalThis.overhead = {
  methods,
  ranFirst,
  nativeFrame: requestAnimationFrame.bind(globalThis),
  nativeWait: GPUQueue.prototype.onSubmittedWorkDone,
};
