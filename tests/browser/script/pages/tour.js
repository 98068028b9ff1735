// Sends each file to the test's server, and last what the page itself saw.

import { animate, makeKit, sleep } from "./kit.js";
import { backToBack } from "./runs.js";
import { counted, leaking, sized } from "./usage.js";

const send = (name, body) => fetch(name, { method: "PUT", body });

async function record(name, work) {
  gpulens.start();
  await work();
  await send(`${name}.gpulens`, await gpulens.stop());
}

async function inWorker(name, type) {
  const policy = globalThis.trustedTypes?.createPolicy(name, { createScriptURL: (url) => url });
  const worker = new Worker(policy?.createScriptURL(`${name}.js`) ?? `${name}.js`, { type });
  const { data } = await new Promise((onmessage, onerror) =>
    Object.assign(worker, { onmessage, onerror }),
  );
  await send(`${name}.gpulens`, data);
}

/** One error that it catches and three that it does not. Firefox tells of each message only once. */
async function failing() {
  const kit = await makeKit();
  const { device } = kit;
  const fail = (number) => device.createSampler({ lodMinClamp: -1 - number });
  let heard = 0;
  device.addEventListener("uncapturederror", (event) => (event.preventDefault(), heard++));
  device.pushErrorScope("validation");
  fail(3);
  await device.popErrorScope();
  await animate(3, (number) => (fail(number), kit.submit(kit.work("work"))));
  for (let waits = 0; heard < 3 && waits < 200; waits++) await sleep(50);
}

async function tour() {
  // First, because what is submitted just after an animation counts toward its last frame.
  await record("runs", () => backToBack(5));

  await sized();
  await draw(3);
  await record("first", () => draw(14));
  kept.find((object) => object.label === "mips").destroy();
  kept.push(kept[0].buffer("between", 512));
  await draw(2);
  await record("second", () => draw(14));

  const kit = await makeKit();
  gpulens.start();
  kit.submit(kit.work("at once"));
  const stopping = gpulens.stop();
  kit.submit(kit.work("too late"));
  gpulens.start();
  await send("at-once.gpulens", await stopping);
  kit.submit(kit.work("again"));
  await send("again.gpulens", await gpulens.stop());

  await record("counted", () => counted(6));
  await record("leaking", () => leaking([30, true]));
  await inWorker("classic-worker", "classic");
  await inWorker("module-worker", "module");
  await record("failing", failing);
  return {
    features: [...kit.device.features.keys()],
    setsUntouched: new Set().values().next === nextOfASet,
  };
}

const seen = await tour().catch((error) => void complaints.push(`${error.message} ${error.stack}`));
await send("seen.json", JSON.stringify({ ...seen, complaints }));
