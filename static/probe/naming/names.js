// Gives each pass a name and a type, from whatever the page has told WebGPU about it.

import { differsInCounters, Label, Labels, shortened } from "./labels.js";
import { pipelineRecords } from "./objects.js";

/** @import { Attachment, Pass } from "../timing/passes.js" */
/** @import { Target } from "./objects.js" */
/** @import { Frame } from "../timing/frame.js" */

/**
 * A pass's labels, as they were at the end of its frame.
 * @typedef {object} Clues
 * @property {Label} name
 * @property {Label | undefined} detail Tells apart passes that took the same name from elsewhere.
 * @property {Label[]} regions
 * @property {(Label | undefined)[]} targets The label of each attachment.
 */

/** Entry points with these names say nothing about a pass. */
export const PLAIN_ENTRY_POINT = /^_?((vs|fs|cs|vert|frag|vertex|fragment|compute)_?)?(main|start)?$/i;
const FULL_SCREEN_VERTICES = 6;
const DEEPEST_REGION = 16;
const MOST_SHARED_NAMES = 1024;
/** While frames repeat, the labels of their textures and pipelines are read only this often. */
const REREAD_FRAMES = 16;

/** @param {Attachment} attachment */
function attachmentLabel({ target, resolve }) {
  return resolve?.texture.label || target?.texture.label || "";
}

/** @param {GPUObjectBase} pipeline */
export function pipelineName(pipeline) {
  const record = pipelineRecords.get(pipeline);
  const entryPoint = record?.entryPoint ?? "";
  return (
    pipeline.label ||
    record?.module?.label ||
    (PLAIN_ENTRY_POINT.test(entryPoint) ? "" : entryPoint)
  );
}

/** @param {Pass} pass */
function pipelineLabel({ pipelines }) {
  const label = pipelines.length ? pipelineName(pipelines[0]) : "";
  return label && pipelines.length > 1 ? `${label} and others` : label;
}

/** @param {Pass} pass */
function shapeName({ compute, pipelines, attachments }) {
  if (compute) return `compute ${pipelineRecords.get(pipelines[0])?.ordinal ?? "pass"}`;
  const target = attachments[0]?.resolve ?? attachments[0]?.target;
  if (!target) return "render pass";
  return target.canvas ? "canvas" : `${target.format} ${target.width}x${target.height}`;
}

/** @type {(a: Target | undefined, b: Target | undefined) => boolean} */
const sameTarget = (a, b) => a === b || Boolean(a?.canvas && b?.canvas && a.id === b.id);

/**
 * Whether a pass has the other labels of an earlier one, and uses the same objects.
 * @type {(pass: Pass, earlier: Pass) => boolean}
 */
function repeats(pass, earlier) {
  const { attachments, regions, pipelines } = pass;
  const alike =
    pipelines[0] === earlier.pipelines[0] &&
    pipelines.length === earlier.pipelines.length &&
    pass.innerGroups === earlier.innerGroups &&
    pass.innerGroup === earlier.innerGroup &&
    regions.length === earlier.regions.length &&
    attachments.length === earlier.attachments.length &&
    (earlier.encoderLabel === undefined || earlier.encoderLabel === pass.commandEncoder?.label);
  if (!alike || pass.compute !== earlier.compute) return false;
  for (let at = 0; at < regions.length; at++) if (regions[at] !== earlier.regions[at]) return false;
  for (let at = 0; at < attachments.length; at++) {
    const one = attachments[at];
    const other = earlier.attachments[at];
    if (!sameTarget(one.target, other.target) || !sameTarget(one.resolve, other.resolve)) {
      return false;
    }
  }
  return true;
}

/** Names the passes of one device. */
export class Namer {
  labels = new Labels();
  /** @type {Set<string>} Names that passes with different details have had in one frame. */
  shared = new Set();
  /** @type {WeakMap<object, string[]>} By target, then by a pass's turn on it within a frame. */
  sceneNames = new WeakMap();
  /** The last frame whose labels were all read. It is steady if the one before had the same. */
  lastRead = {
    frame: /** @type {Frame | undefined} */ (undefined),
    labels: /** @type {Label[]} */ ([]),
    steady: false,
  };

  /**
   * @param {Frame} frame
   * @returns {Clues[]} The very same list, for a frame that repeats another.
   */
  gather(frame) {
    const { passes } = frame;
    const { frame: last, labels: before, steady } = this.lastRead;
    const recent = last && steady && frame.number - last.number < REREAD_FRAMES;
    let repeated = recent && last.passes.length === passes.length;
    for (let at = 0; at < passes.length; at++) {
      const label = (passes[at].label = passes[at].encoder?.label ?? "");
      if (!repeated || !last) continue;
      repeated = label === last.passes[at].label;
      HOSTED: if (!repeated && last.passes[at].label) {
        repeated = differsInCounters(last.clues[at].name, label, frame.startMs);
      }
      repeated &&= repeats(passes[at], last.passes[at]);
    }
    if (last && repeated) return last.clues;
    /** @type {Label[]} */
    const labels = [];
    const clues = this.read(frame, labels);
    /** @type {(one: Label, at: number) => boolean} */
    const asBefore = (one, at) => {
      HOSTED: if (one !== before[at]) return differsInCounters(before[at], one.text, frame.startMs);
      return one === before[at];
    };
    const same = labels.length === before.length && labels.every(asBefore);
    this.lastRead = { frame, labels, steady: same };
    return clues;
  }

  /**
   * @param {Frame} frame
   * @param {Label[]} seen Gets every label that is read.
   * @returns {Clues[]}
   */
  read(frame, seen) {
    /** @type {(text: string) => Label} */
    const see = (text) => seen[seen.push(this.labels.see(text, frame)) - 1];
    /** @type {Map<object, number>} */
    const turns = new Map();
    return frame.passes.map((pass) => {
      const regions = pass.regions.slice(0, DEEPEST_REGION).map(see);
      const targets = pass.attachments.map((attachment) => {
        const text = attachmentLabel(attachment);
        return text ? see(text) : undefined;
      });
      if (pass.label) return { name: see(pass.label), detail: undefined, regions, targets };
      const group = pass.innerGroups === 1 ? see(pass.innerGroup) : regions.at(-1);
      // Passes share depth buffers, so one names a pass only if it is the only target.
      const target = targets.find((label, at) => label && !(at && pass.attachments[at].depth));
      const programName = this.programName(pass, turns);
      const program = programName ? see(programName) : undefined;
      if (group?.text) return { name: group, detail: target ?? program, regions, targets };
      if (target) return { name: target, detail: program, regions, targets };
      if (program) return { name: program, detail: undefined, regions, targets };
      const encoder = (pass.encoderLabel = pass.commandEncoder?.label);
      const shape = new Label(shapeName(pass), undefined, frame.number);
      return { name: encoder ? see(encoder) : shape, detail: shape, regions, targets };
    });
  }

  /**
   * Sorting and culling change which pipeline a scene's pass starts with. So a pass that has had
   * several keeps its name for as long as it has the same turn on the same target.
   * @param {Pass} pass
   * @param {Map<object, number>} turns
   */
  programName(pass, turns) {
    const target = pass.attachments.at(-1)?.target;
    if (!target) return pipelineLabel(pass);
    const key = target.canvas ? this : target.texture;
    const turn = turns.get(key) ?? 0;
    turns.set(key, turn + 1);
    const names = this.sceneNames.get(key) ?? [];
    if (pass.pipelines.length > 1 && names[turn] === undefined) {
      names[turn] = pipelineLabel(pass);
      this.sceneNames.set(key, names);
    }
    return names[turn] ?? pipelineLabel(pass);
  }

  /**
   * Passes that still share a name are numbered by Python.
   * @param {Pass[]} passes
   * @param {Clues[]} clues
   * @returns {string[]}
   */
  names(passes, clues) {
    const names = clues.map(({ name }, index) => name.stable() || shapeName(passes[index]));
    const details = clues.map(({ detail }) => detail?.stable());
    /** @type {Map<string, string>} */
    const firstDetails = new Map();
    details.forEach((detail, index) => {
      if (!detail) return;
      const first = firstDetails.get(names[index]) ?? detail;
      firstDetails.set(names[index], first);
      if (first !== detail && this.shared.size < MOST_SHARED_NAMES) this.shared.add(names[index]);
    });
    return names.map((name, index) => {
      const detail = details[index];
      // The first pass to draw into a target keeps its name; in a group, no pass has that claim.
      const owner =
        clues[index].targets.includes(clues[index].name) && firstDetails.get(name) === detail;
      return detail && this.shared.has(name) && !owner ? shortened(`${name}: ${detail}`) : name;
    });
  }
}

/**
 * WebGPU does not say what a render pass is for, so this goes by its shape.
 * @param {Pass} pass
 * @param {string} name
 * @param {boolean} first Whether it is the frame's first pass.
 * @returns {string} A `PassType`.
 */
export function passType({ copies, compute, attachments, calls, vertices }, name, first) {
  if (copies) return "copy";
  if (compute) return "compute";
  const last = attachments.at(-1);
  if (!last?.depth) {
    return !first && calls === 1 && vertices <= FULL_SCREEN_VERTICES ? "post-process" : "render";
  }
  const squareDepthOnly = attachments.length === 1 && last.target?.width === last.target?.height;
  return squareDepthOnly || /shadow/i.test(name) ? "shadow" : "render";
}
