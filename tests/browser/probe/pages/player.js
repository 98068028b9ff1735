// Plays the programs of `programs.py`, and returns all that each could observe.

import { load, makeKit, nextFrame } from "./kit.js";

const told = (error) => `${error.name ?? error.constructor.name}: ${error.message}`;

export async function playAll(programs) {
  const outcomes = [];
  for (const program of programs) outcomes.push(await play(program));
  return outcomes;
}

let goOn, playing, stopped;

/** The program waits at its middle rest until `playOn`. A replay may hold it earlier. */
export function playUntilHalfway(program) {
  const allowed = new Promise((resolve) => (goOn = resolve));
  let restsLeft = 2 + (program.steps.filter(([, method]) => method === "rest").length >> 1);
  stopped = false;
  playing = play(program, () => --restsLeft || ((stopped = true), allowed));
  playing.then(() => (stopped = true));
}

/** Whether it has come to that rest, or to its end. */
export const hasStopped = () => stopped;

export function playOn() {
  goOn();
  return playing;
}

/**
 * `frames` counts those submitted to a live device, and `awaited` those of them that it saw finish.
 * `atRest` is awaited wherever the program has nothing under way.
 */
export async function play({ features, featureLevel, steps, animated }, atRest = () => {}) {
  const kit = await makeKit({ requiredFeatures: features }, { featureLevel });
  const { device, workPipeline: work } = kit;
  const layout = work.getBindGroupLayout(0);
  const objects = { device, queue: device.queue, work, layout, paint: kit.painter() };
  for (const name of ["work", "look", "paint"]) {
    objects[`${name}Code`] = await load(`wgsl/${name}.wgsl`);
  }
  const seen = { results: steps.map(() => null), uncaptured: [] };
  device.onuncapturederror = (event) => {
    event.preventDefault();
    seen.uncaptured.push(told(event.error));
  };
  const revive = (_key, value) => {
    if (value?.$) return objects[value.$] ?? null;
    return Array.isArray(value?.words) ? new Uint32Array(value.words) : value;
  };
  let [frames, awaited, inFrame, alive] = [0, 0, false, true];
  const underWay = new Set();

  function follow(at, name, method, promise) {
    const framesBefore = frames;
    const mapsBefore = [...underWay].filter((one) => one.method === "mapAsync");
    const entry = { method };
    entry.settled = promise
      .then(
        (value) => {
          underWay.delete(entry);
          // The program fills a ring's buffer later, and unmaps it itself.
          if (method === "mapAsync" && name.startsWith("ring")) return objects[name].mapState;
          if (method === "mapAsync") return contents(name, objects[name]);
          if (method === "popErrorScope") return value ? told(value) : "no error";
          if (alive) awaited = framesBefore;
          return `${mapsBefore.filter((one) => underWay.has(one)).length} earlier maps pending`;
        },
        (error) => (underWay.delete(entry), told(error)),
      )
      .catch(told)
      .then((result) => (seen.results[at] = result));
    underWay.add(entry);
    return entry.settled;
  }

  const promises = [];
  async function rest() {
    await Promise.all(promises.splice(0));
    if (alive) {
      // Errors come in order, so after this every uncaptured one has come too.
      device.pushErrorScope("validation");
      await device.popErrorScope();
      await new Promise((resolve) => setTimeout(resolve));
    }
    await atRest();
    if (animated) {
      await nextFrame();
      // As in any loop, the next is asked for at once.
      nextFrame();
    }
    inFrame = false;
  }

  await rest();
  for (const [at, [name, method, args, result]] of steps.entries()) {
    if (method === "rest") {
      await rest();
      continue;
    }
    if (name === "device" && method === "destroy" && alive) {
      alive = false;
      // The browser drops most errors that are still on their way, with no probe too.
      device.onuncapturederror = (event) => event.preventDefault();
    }
    try {
      const object = objects[name];
      const member = method === "fill" ? fill : object[method];
      const given = JSON.parse(JSON.stringify(args), revive);
      const value = typeof member === "function" ? member.apply(object, given) : member;
      if (result) objects[result] = value;
      if (value instanceof Promise) promises.push(follow(at, name, method, value));
      else seen.results[at] = shown(value);
      if (method === "submit" && alive && !inFrame) [frames, inFrame] = [frames + 1, animated];
    } catch (error) {
      seen.results[at] = told(error);
    }
  }
  await rest();
  device.destroy();
  seen.lost = (await device.lost).reason;
  return { seen, frames, awaited };
}

/** The one step that is no method of WebGPU: it writes to a mapped buffer. */
function fill(words) {
  new Uint32Array(this.getMappedRange()).set(words);
}

function shown(value) {
  if (value instanceof GPUSupportedFeatures) return `${value.size} ${[...value].sort()}`;
  return `${value} ${value?.label ?? ""}`;
}

/** Of queries, only whether they were written: their values change from run to run. */
function contents(name, buffer) {
  const bytes = buffer.getMappedRange();
  const isStamps = name.startsWith("readStamps");
  const values = isStamps
    ? [...new BigUint64Array(bytes, 0, 8)].map(Boolean)
    : new Uint32Array(bytes);
  const text = values.join().replace(/(,0)+$/, "");
  buffer.unmap();
  return `bytes ${text}`;
}
