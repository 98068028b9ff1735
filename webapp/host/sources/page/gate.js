// Goes into a worker's script, as one line, so that the script's own lines keep their numbers.
// It keeps a device request until the probe has arrived, for ten seconds at most.
(() => {
  const scope = /** @type {any} */ (globalThis);
  const probed = () => Symbol.for("gpulens.probe") in scope;
  if (!scope.DedicatedWorkerGlobalScope || !scope.GPUAdapter || probed()) return;
  const prototype = scope.GPUAdapter.prototype;
  const original = prototype.requestDevice;
  let waits = 2000;
  prototype.requestDevice = async function requestDevice(/** @type {unknown[]} */ ...args) {
    if (probed() || waits <= 0) return original.apply(this, args);
    while (!probed() && waits-- > 0) await scope.scheduler.postTask(() => {}, { delay: 5 });
    return this.requestDevice(...args);
  };
})();
