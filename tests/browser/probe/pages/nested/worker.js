// It lives in a folder of its own, so that a URL resolved against the wrong base is not found.
"use strict";
(async function () {
  if (this !== undefined) throw new Error("The script is no longer strict.");
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const label = `${self.name} ${(await (await fetch("label.txt")).text()).trim()}`;
  if (self.name === "classic") new Worker("worker.js", { name: "nested" });
  setInterval(() => {
    const encoder = device.createCommandEncoder();
    encoder.beginComputePass({ label }).end();
    device.queue.submit([encoder.finish()]);
  }, 50);
})();
