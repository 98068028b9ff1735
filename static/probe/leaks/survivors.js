// Notes the line that makes each WebGPU object, and counts those that outlive a collection.
// It is in the page only for a few seconds after the measured frames, so it can afford every stack.

import { after, hook } from "../core/hooks.js";
import { later } from "../core/state.js";
import { unhookAll } from "../removable/unhook.js";
import { textureShape } from "../usage/shapes.js";
import { stackOfCallerOf } from "../usage/stacks.js";
import { followThree, madeFor } from "./three.js";

const MOST_SITES = 512;
/** Of one site between two looks. Of more, the first so many tell as much. */
const MOST_NEW = 20000;
/** With no word from the host for this long, the hooks come out. */
const LEASE_MS = 30000;

/** @type {Record<string, string>} What each method makes. */
const TYPES = {
  createBuffer: "buffer",
  createTexture: "texture",
  createQuerySet: "query set",
  createView: "view",
  createBindGroup: "bind group",
  createSampler: "sampler",
  createShaderModule: "shader module",
  createRenderPipeline: "render pipeline",
  createComputePipeline: "compute pipeline",
};

/** @type {Record<string, (object: any) => unknown[]>} */
const SHAPES = {
  buffer: (buffer) => [buffer.size],
  texture: textureShape,
  "query set": (set) => [set.count * 8],
};

/** @typedef {{type: string, stack: string, object: string, refs: WeakRef<any>[], fresh: number}} Site */

export function watchSurvivors() {
  /** @type {Map<string, Site>} */
  const sites = new Map();
  const destroyed = new WeakSet();
  /** @type {(() => void) | undefined} */
  let unfollow;
  let [looks, stopped] = [0, false];

  /** @type {(type: string, wrapper: Function) => Site | undefined} */
  function siteOf(type, wrapper) {
    const cause = madeFor();
    const stack = cause.stack || stackOfCallerOf(wrapper);
    const key = type + stack;
    if (!sites.has(key) && sites.size < MOST_SITES) {
      sites.set(key, { type, stack, object: "", refs: [], fresh: 0 });
    }
    const site = sites.get(key);
    if (site) site.object = cause.object;
    return site && site.fresh++ < MOST_NEW ? site : undefined;
  }

  for (const [method, type] of Object.entries(TYPES)) {
    /** @type {any} */
    const owner = (type === "view" ? GPUTexture : GPUDevice).prototype;
    for (const name of [method, `${method}Async`]) {
      const note = after((_self, _args, made) => {
        const site = stopped ? undefined : siteOf(type, wrapper);
        /** @param {object} object */
        const keep = (object) => site?.refs.push(new WeakRef(object));
        if (name === method) keep(made);
        else made.then(keep, () => {});
      });
      hook(owner, name, note);
      const wrapper = owner[name];
    }
  }
  const noteDestroyed = after((object) => destroyed.add(object));
  for (const type of [GPUBuffer, GPUTexture, GPUQuerySet]) {
    hook(type.prototype, "destroy", noteDestroyed);
  }

  /** @param {Site} site */
  function survivorsOf(site) {
    /** @type {Map<string, number>} */
    const shapes = new Map();
    let label = "";
    site.fresh = 0;
    site.refs = site.refs.filter((ref) => {
      const object = ref.deref();
      if (!object || destroyed.has(object)) return false;
      const shape = JSON.stringify(SHAPES[site.type]?.(object) ?? []);
      shapes.set(shape, (shapes.get(shape) ?? 0) + 1);
      ({ label } = object);
      return true;
    });
    const { type, stack, object } = site;
    return { type, stack, object, label, shapes: [...shapes].map(([s, n]) => [JSON.parse(s), n]) };
  }

  function stop() {
    stopped = true;
    unfollow?.();
    unhookAll();
    sites.clear();
  }

  function renewLease() {
    const seen = ++looks;
    later(LEASE_MS, () => seen === looks && stop());
  }

  renewLease();
  return {
    /** Call it just after a collection. */
    look() {
      renewLease();
      return [...sites.values()].map(survivorsOf).filter((site) => site.shapes.length);
    },
    /** From now on, find the user's line behind what an engine makes later. */
    followEngines: () => void (unfollow ??= followThree()),
    stop,
  };
}
