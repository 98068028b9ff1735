// Finds the lines of TSL that three.js made each line of a shader from.

import { stackOfCallerOf } from "../usage/stacks.js";
import { StackBudget } from "./sites.js";
import { hookClass, observing } from "./subject.js";

/** @typedef {[text: string, stacks: string[]][]} Lines As they were written. Innermost first. */
/** @typedef {{lines: Lines, caller: string}} Origins As in `measurements/lines/origins.py`. */

/** Only `lines` needs these hooks, so they step aside without the rest of the adapter. */
const tsl = /** @type {import("./subject.js").Adapter} */ ({ engine: "TSL" });
const STAGES = ["vertex", "fragment", "compute"];
const MOST_WAITING_SHADERS = 64;
const budget = new StackBudget(300);

/** @type {WeakMap<object, Origins>} By shader module. */
export const lineOrigins = new WeakMap();
/** @type {WeakMap<object, string>} By node, the stack of the statement that it is. */
const statements = new WeakMap();
/** @type {WeakMap<object, {start: number, caller: string, stages: Record<string, Lines>}>} */
const builds = new WeakMap();
/** @type {Map<string, Origins>} By the code of a shader that has no module yet. */
const waiting = new Map();

const noteStatement = observing(tsl, ([node]) => {
  if (node?.isNode && !statements.has(node)) statements.set(node, budget.take(""));
});

const noteCode = observing(tsl, ([code], builder) => {
  const build = builds.get(builder);
  const text = String(code).trim().split("\n")[0].replace(/;$/, "");
  if (!build || !/\w/.test(text)) return;
  /** @type {any[]} */
  const chain = builder.chaining.slice(build.start);
  const stacks = chain.flatMap((node) => statements.get(node) || []).reverse();
  (build.stages[builder.shaderStage] ??= []).push([text, stacks]);
});

/**
 * A function's lines are not those of whichever statement called it first.
 * @type {import("../core/hooks.js").Wrap}
 */
const inOwnFunction = (original) =>
  function (...args) {
    const build = builds.get(this) ?? { start: 0 };
    const outer = build.start;
    build.start = this.chaining?.length;
    try {
      return original.apply(this, args);
    } finally {
      build.start = outer;
    }
  };

const noteShaders = observing(tsl, (_args, builder) => {
  const build = builds.get(builder);
  for (const stage of STAGES) {
    const lines = build?.stages[stage];
    if (lines) waiting.set(builder[`${stage}Shader`], { lines, caller: build.caller });
  }
  for (const code of [...waiting.keys()].slice(0, -MOST_WAITING_SHADERS)) waiting.delete(code);
});

/** @type {(args: any[], backend: any, builder: any) => void} */
function noteBuilder(_args, _backend, builder) {
  hookClass(builder.stack, "addToStack", noteStatement);
  hookClass(builder, "addLineFlowCode", noteCode);
  hookClass(builder, "addFlowCode", noteCode);
  hookClass(builder, "flowShaderNode", inOwnFunction);
  hookClass(builder, "buildCode", noteShaders);
  builds.set(builder, { start: 0, caller: stackOfCallerOf(noteBuilder), stages: {} });
}

const noteModule = observing(tsl, ([program], backend) => {
  const origins = waiting.get(program.code);
  if (origins) lineOrigins.set(backend.get(program).module.module, origins);
});

/** @param {object} backend A `WebGPUBackend`. */
export function watchTsl(backend) {
  hookClass(backend, "createNodeBuilder", observing(tsl, noteBuilder));
  hookClass(backend, "createProgram", noteModule);
}
