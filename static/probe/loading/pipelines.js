// Logs each pipeline: what it was made from, for which object, and when it was first used.

import { after, before, counting, guarded, hook } from "../core/hooks.js";
import { now } from "../core/state.js";
import { currentCause, Owners } from "../engines/owners.js";

const MOST_CODE_CHARACTERS = 30_000_000;
const DEEPEST = 8;

/** @param {import("./log.js").Log} log */
export function watchPipelines(log) {
  /** @type {{label: string, called_ms: number, code: string}[]} */
  const shaders = [];
  /** @type {any[]} */
  const pipelines = [];
  /** @type {number[]} */
  const canvases = [];
  /** @type {WeakMap<object, any>} A module's index, a layout's description, a pipeline's entry. */
  const known = new WeakMap();
  /** @type {WeakMap<object, any>} The entries of the pipelines that have not been used yet. */
  const unused = new WeakMap();
  let [characters, layouts, anyUsed] = [0, 0, false];

  /** @type {(list: unknown[]) => boolean} */
  const hasRoom = (list) => log.open && !(log.full ||= list.length >= log.most);

  /**
   * A descriptor as text by path, such as `fragment.targets.0.format`.
   * @type {(value: any, path: string[], into: Record<string, string>) => Record<string, string>}
   */
  function flattened(value, path, into) {
    if (value === undefined || value === null || path.at(-1) === "label") return into;
    if (Object(value) !== value) into[path.join(".")] = String(value);
    else if (known.has(value)) flattened(known.get(value), path, into);
    else if (path.at(-1) === "module") into[path.join(".")] = "";
    else if (value instanceof GPUBindGroupLayout || value instanceof GPUPipelineLayout) {
      known.set(value, (into[path.join(".")] = `layout ${++layouts}`));
    } else if (path.length < DEEPEST) {
      for (const key in value) flattened(value[key], [...path, key], into);
    }
    return into;
  }

  /** @type {(method: string, descriptor: any, calledMs: number) => any} */
  function enter(method, descriptor, calledMs) {
    if (!hasRoom(pipelines)) return undefined;
    const label = String(descriptor?.label ?? "");
    const cause = currentCause(`pipeline ${label.replace(/\d+/g, "")}`);
    const state = flattened(descriptor, [], {});
    pipelines.push({ method, label, called_ms: calledMs, state, cause });
    return pipelines.at(-1);
  }

  const device = GPUDevice.prototype;
  hook(device, "createShaderModule", (original) =>
    function (...args) {
      const calledMs = now();
      const module = original.apply(this, args);
      guarded(() => {
        if (!hasRoom(shaders)) return;
        const text = String(args[0].code);
        const code = (characters += text.length) < MOST_CODE_CHARACTERS ? text : "";
        known.set(module, shaders.push({ label: module.label, called_ms: calledMs, code }) - 1);
      });
      return module;
    },
  );
  const describe = after((_device, args, made) => {
    if (log.open) known.set(made, flattened(args[0], [], {}));
  });
  hook(device, "createBindGroupLayout", describe);
  hook(device, "createPipelineLayout", describe);
  for (const method of ["createRenderPipeline", "createComputePipeline"]) {
    hook(device, method, (original) =>
      function (...args) {
        const calledMs = now();
        const pipeline = original.apply(this, args);
        guarded(() => unused.set(pipeline, enter(method, args[0], calledMs)));
        return pipeline;
      },
    );
    hook(device, `${method}Async`, (original) =>
      function (...args) {
        const calledMs = now();
        const promise = original.apply(this, args);
        const entry = guarded(() => enter(`${method}Async`, args[0], calledMs));
        if (!entry) return promise;
        return promise.then((/** @type {object} */ pipeline) => {
          entry.ready_ms = now();
          unused.set(pipeline, entry);
          return pipeline;
        });
      },
    );
  }
  // The browser makes an unlabelled pipeline of its own, to keep a canvas opaque.
  const noteCanvas = before((context, [settings]) => {
    if (settings?.alphaMode === "premultiplied" || known.has(context) || !hasRoom(canvases)) return;
    known.set(context, canvases.push(now()));
  });
  hook(GPUCanvasContext.prototype, "configure", noteCanvas);
  const noteUse = counting(
    (_, pipeline) => {
      const entry = unused.get(pipeline);
      if (!entry) return;
      entry.used_ms = now();
      unused.delete(pipeline);
      anyUsed = true;
    },
    { get: () => log.open },
  );
  for (const type of [GPURenderPassEncoder, GPUComputePassEncoder, GPURenderBundleEncoder]) {
    hook(type.prototype, "setPipeline", noteUse);
  }

  function take() {
    const owners = new Owners();
    const entries = pipelines.map(({ cause, ...entry }) => ({ ...entry, owner: owners.indexOf(cause) }));
    return { shaders: [...shaders], pipelines: entries, canvases, ...owners.toMessage() };
  }

  function forget() {
    // `unused` may still have an entry, and must not keep the engine's object alive.
    for (const entry of pipelines.splice(0)) entry.cause = undefined;
    shaders.length = 0;
  }
  return { take, forget, anyUsed: () => anyUsed };
}
