// Runs of compute kernels. Give `loop=runs`.

const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

async function readBack(kit, buffer) {
  const staging = kit.buffer("", MAP_READ | COPY_DST, 4);
  kit.submit((encoder) => encoder.copyBufferToBuffer(buffer, 0, staging, 0, 4));
  await staging.mapAsync(GPUMapMode.READ);
  const [first] = new Uint32Array(staging.getMappedRange());
  staging.destroy();
  return first;
}

/**
 * Three submits of one pass each, in which four kernels are mixed. `matmul` has 60% of the work in
 * 6 calls of two pipelines, `softmax` 25% in 3, `work` 10% in 12, and `add` 5% in 3.
 */
export async function known(kit, { rounds = 100, workgroups = 4, layers = 1, steps, spinner }) {
  const { device } = kit;
  const code = await (await fetch("kernels.wgsl")).text();
  const sink = kit.buffer("sink", STORAGE | COPY_SRC, workgroups * 64 * 16);
  const counts = kit.filled(INDIRECT, new Uint32Array([workgroups, 1, 1]));
  const kernel = (times, label, moduleLabel) => {
    const module = device.createShaderModule({ label: moduleLabel, code });
    const compute = { module, entryPoint: "work" };
    const pipeline = device.createComputePipeline({ label, layout: "auto", compute });
    const uniform = kit.filled(UNIFORM, new Uint32Array([times * rounds]));
    return [pipeline, kit.bind(pipeline, { 0: uniform, 1: sink })];
  };
  const [large, small] = [kernel(16, "matmul"), kernel(8, "matmul")];
  const [softmax, work, add] = [kernel(10, "", "softmax"), kernel(1), kernel(2, "add")];
  const layer = [work, large, work, softmax, work, small, add, work];
  const submitLayers = () =>
    kit.submit((encoder) => {
      const pass = encoder.beginComputePass();
      for (const each of Array(Number(layers)).fill(layer).flat()) {
        pass.setPipeline(each[0]);
        pass.setBindGroup(0, each[1]);
        if (each === add) pass.dispatchWorkgroupsIndirect(counts, 0);
        else pass.dispatchWorkgroups(workgroups);
      }
      pass.end();
    });
  if (spinner) requestAnimationFrame(function spin() { requestAnimationFrame(spin); });
  return async () => {
    // With `steps`, only the page's own measure tells where a run begins and ends.
    if (steps) kit.compute("outside", [...work]);
    if (steps) await readBack(kit, sink);
    const start = performance.now();
    for (let submit = 0; submit < 3; submit++) {
      submitLayers();
      // Not awaited: a runtime asks so as to recycle its buffers.
      device.queue.onSubmittedWorkDone();
      if (steps && submit < 2) await readBack(kit, sink);
    }
    await readBack(kit, sink);
    performance.measure("infer", { start });
  };
}

/**
 * A token a run, after a prompt of eight. Each layer has a cache that grows in place. Activations
 * come from a pool or are destroyed in mid-run, and one uniform is written before each dispatch.
 */
export function decode(kit, { layers = 2, weightBytes = 2 ** 18, tokens = 4096 }) {
  const { queue } = kit.device;
  const [project, append, attend] = ["project", "append", "attend"].map(kit.computer);
  const random = (length) => Uint32Array.from({ length }, (_, at) => at * 2654435761 + 1);
  const layerList = Array.from({ length: layers }, () => {
    const weights = kit.buffer("weights", STORAGE | COPY_DST, Number(weightBytes));
    // All of it, where the replay's limit is small enough for that to matter.
    queue.writeBuffer(weights, 0, random(Math.min(weightBytes / 4, 2 ** 16)));
    return { weights, cache: kit.buffer("cache", STORAGE, 4 + 256 * (8 + Number(tokens))) };
  });
  const activation = () => kit.buffer("activation", STORAGE | COPY_SRC | COPY_DST, 256);
  const [state, pooled, uniform] = [activation(), activation(), kit.buffer("", UNIFORM | COPY_DST)];
  const dispatch = (pipeline, bound) => [pipeline, kit.bind(pipeline, bound)];
  const step = () => {
    for (const [index, { weights, cache }] of layerList.entries()) {
      const passing = activation();
      queue.writeBuffer(uniform, 0, new Uint32Array([index]));
      kit.compute(
        "",
        dispatch(project, { 0: uniform, 2: weights, 3: state, 4: pooled }),
        dispatch(append, { 3: pooled, 5: cache }),
        dispatch(attend, { 4: passing, 5: cache }),
        dispatch(project, { 0: uniform, 2: weights, 3: passing, 4: state }),
      );
      passing.destroy();
    }
  };
  kit.tokens = [];
  return async (run) => {
    queue.writeBuffer(state, 0, new Uint32Array([kit.tokens.at(-1) ?? 7]));
    for (let token = 0; token < (run ? 1 : 8); token++) step();
    kit.tokens.push(await readBack(kit, state));
  };
}
