// Everything that a page can observe here must be the same with and without the probe.

import { makeKit, sleep } from "./kit.js";

export async function observe() {
  const seen = {};
  const attempt = async (name, action) => {
    try {
      seen[name] = String(await action());
    } catch (error) {
      seen[name] = `${error.name}: ${error.message}`;
    }
  };
  const kit = await makeKit();
  const { device } = kit;
  const encoder = () => device.createCommandEncoder();
  const inScope = (name, action, on = device) =>
    attempt(name, async () => {
      on.pushErrorScope("validation");
      await action();
      return (await on.popErrorScope())?.message;
    });
  const adapter = () => navigator.gpu.requestAdapter();
  const unhandled = [];
  device.onuncapturederror = (event) => (
    event.preventDefault(),
    unhandled.push(event.error.message)
  );
  onunhandledrejection = (event) => (event.preventDefault(), unhandled.push(event.reason.name));

  await attempt("features", () => {
    const listed = [];
    device.features.forEach((name) => listed.push(name));
    const { features } = device;
    return [
      features.has("timestamp-query"),
      features.size,
      [...features],
      [...features.keys()],
      listed,
    ];
  });
  await attempt("no feature", () => device.createQuerySet({ type: "timestamp", count: 2 }));
  await attempt("unknown feature", async () =>
    (await adapter()).requestDevice({ requiredFeatures: ["x"] }),
  );
  await attempt("feature text", async () =>
    (await adapter()).requestDevice({ requiredFeatures: "x" }),
  );
  await attempt("device from 7", async () => (await adapter()).requestDevice(7));
  await attempt("adapter twice", async () => {
    const used = await adapter();
    await used.requestDevice();
    return used.requestDevice();
  });
  await attempt("no descriptor", () => encoder().beginRenderPass());
  await attempt("no attachments", () => encoder().beginRenderPass({}));
  await attempt("bad view", () => encoder().beginRenderPass({ colorAttachments: [{ view: 1 }] }));
  await attempt("null writes", () => encoder().beginComputePass({ timestampWrites: null }));
  await attempt("pass from 7", () => encoder().beginComputePass(7));
  await attempt("getter throws", () =>
    encoder().beginComputePass({
      get label() {
        throw new RangeError("mine");
      },
    }),
  );
  await attempt("submit nothing", () => device.queue.submit());
  await attempt("submit junk", () => device.queue.submit([{}]));
  await attempt("submit 7", () => device.queue.submit(7));
  await attempt("wrong this", () => device.queue.submit.call({}, []));
  await attempt("bad callback", () => requestAnimationFrame(7));
  await attempt("shapes", () =>
    [device.queue.submit, GPURenderPassEncoder.prototype.draw, requestAnimationFrame].map(
      (method) => `${method.name}/${method.length}`,
    ),
  );
  await attempt("globals", () => Object.keys(globalThis).filter((name) => /gpulens/i.test(name)));

  await inScope("bare pass", () => {
    const bare = encoder();
    const pass = bare.beginComputePass();
    seen.returned = [pass.label, String(pass.end()), String(kit.submit(bare))];
  });
  await inScope("other members", () => {
    const limited = encoder();
    const colorAttachments = [kit.color(kit.texture())];
    kit.paint(limited, { colorAttachments, maxDrawCount: 0 }, kit.painter());
    limited.finish();
  });
  await inScope("unended pass", () => {
    const unended = encoder();
    unended.beginComputePass();
    unended.finish();
  });
  await inScope("invalid submit", () => {
    const invalid = kit.work("invalid");
    invalid.popDebugGroup();
    kit.submit(invalid);
  });
  await inScope("submitted twice", () => {
    const buffer = kit.work("twice").finish();
    device.queue.submit([buffer]);
    device.queue.submit([buffer]);
  });
  await inScope("scope across frames", async () => {
    kit.submit(kit.work("valid"));
    await sleep(50);
  });
  await attempt("no scope", () => device.popErrorScope());

  const second = await makeKit({ requiredFeatures: new Set(["timestamp-query"]).values() });
  const querySet = second.device.createQuerySet({ type: "timestamp", count: 2, label: "mine" });
  const resolved = second.device.createBuffer({ size: 256, usage: GPUBufferUsage.QUERY_RESOLVE });
  const onSecond = (name, action) => inScope(name, action, second.device);
  const timed = (writes) =>
    second.submit(second.work({ timestampWrites: { querySet, ...writes } }));
  seen.second = [second.device.features.has("timestamp-query"), querySet.count, querySet.label];
  await onSecond("other device", () => second.submit(kit.work("foreign")));
  await onSecond("index too high", () => timed({ endOfPassWriteIndex: 2 }));
  await onSecond("no index", () => timed({}));
  await onSecond("same index", () =>
    timed({ beginningOfPassWriteIndex: 1, endOfPassWriteIndex: 1 }),
  );
  await onSecond("resolve too many", () => {
    const resolving = second.device.createCommandEncoder();
    resolving.resolveQuerySet(querySet, 0, 3, resolved, 0);
    resolving.finish();
  });
  await onSecond("set too large", () =>
    second.device.createQuerySet({ type: "timestamp", count: 4097 }),
  );
  querySet.destroy();
  await onSecond("destroyed set", () =>
    timed({ beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 }),
  );
  second.submit(second.work("second device"));

  const texture = kit.texture();
  const painting = encoder();
  kit.paint(painting, { colorAttachments: [kit.color(texture)] }, kit.painter());
  const copy = (buffer) =>
    painting.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 256 }, [64, 32]);
  seen.pixels = [...new Uint32Array(await kit.read(painting, 256 * 32, copy))];

  await inScope("ignored rejection", () => void resolved.mapAsync(GPUMapMode.READ));
  await second.device.queue.onSubmittedWorkDone();
  await sleep(100);
  return { ...seen, unhandled };
}

/** What a device with these features lets the page see and do with timestamps. */
export async function timestamps(requiredFeatures) {
  const kit = await makeKit({ requiredFeatures, label: "mine" });
  const { device } = kit;
  const seen = {};
  const attempt = async (name, action) => {
    device.pushErrorScope("validation");
    try {
      seen[name] = String(action());
    } catch (error) {
      seen[name] = String(error);
    }
    seen[`${name}: error`] = (await device.popErrorScope())?.message ?? "";
  };
  const { features } = device;
  const getterName = (type, name) => Object.getOwnPropertyDescriptor(type.prototype, name).get.name;
  await attempt("features", () => [features.size, features.keys(), ...features.entries()]);
  await attempt("has", () => features.has(new String("timestamp-query")));
  await attempt("no count", () => device.createQuerySet({ type: "timestamp" }));
  await attempt("too many", () => device.createQuerySet({ type: "timestamp", count: 5000 }));
  let querySet = device.createQuerySet({ type: "occlusion", count: 2 });
  await attempt("set", () => (querySet = device.createQuerySet({ type: "timestamp", count: 2 })));
  await attempt("shapes", () => [
    querySet.count,
    getterName(GPUQuerySet, "count"),
    getterName(GPUSupportedFeatures, "size"),
    features[Symbol.iterator] === features.values,
  ]);
  await attempt("limits", () => {
    const limits = [];
    for (const name in device.limits) limits.push(device.limits[name]);
    return limits;
  });
  for (const index of [1, 2]) {
    querySet.label = `index ${index}`;
    await attempt(`between passes ${index}`, () => {
      const encoder = device.createCommandEncoder();
      encoder.writeTimestamp(querySet, index);
      kit.submit(encoder);
    });
    await attempt(`inside a pass ${index}`, () => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass({ label: "inside" });
      pass.writeTimestamp(querySet, index);
      kit.dispatch(pass);
      kit.submit(encoder);
    });
  }
  if (querySet.type !== "timestamp") return seen;
  const timestampWrites = { querySet, beginningOfPassWriteIndex: 0 };
  await attempt("around a pass", () => kit.submit(kit.work({ timestampWrites })));
  return seen;
}
