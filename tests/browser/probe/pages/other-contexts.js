// Work in other contexts, which the page can await.

import { makeKit } from "./kit.js";

export async function once() {
  // Playwright may start a worker before the probe is in.
  while (`${GPUAdapter.prototype.requestDevice}`.includes("[native code]")) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const kit = (globalThis.kit = await makeKit());
  kit.submit(kit.work("elsewhere"));
  await kit.device.queue.onSubmittedWorkDone();
  (globalThis.parent ?? globalThis).postMessage("done", { targetOrigin: "*" });
}

export async function inWorkerAndFrame() {
  const heard = (from) => new Promise((resolve) => (from.onmessage = resolve));
  globalThis.worker = new Worker(import.meta.url, { type: "module" });
  const frame = document.body.appendChild(document.createElement("iframe"));
  const otherSite = location.hostname === "localhost" ? "127.0.0.1" : "localhost";
  frame.src = `http://${otherSite}:${location.port}/?other-contexts.once`;
  await Promise.all([heard(globalThis.worker), heard(window)]);
}

if (!globalThis.window) once();
