// Copies a multisampled texture by drawing it, since compatibility mode has no command for that.

// @ts-expect-error: esbuild gives the file's text.
import code from "./multisampled.wgsl" with { type: "text" };
import { raw } from "./raw.js";

/** @typedef {"colour" | "depth" | "stencil"} Part An entry point of the shader. */

const STENCIL_BITS = [1, 2, 4, 8, 16, 32, 64, 128];
const ASPECTS = { colour: "all", depth: "depth-only", stencil: "stencil-only" };

export class SampleCopier {
  /** @type {Map<string, GPURenderPipeline[]>} By format and part. */
  pipelines = new Map();
  /** @type {GPUShaderModule | undefined} */
  module = undefined;

  /** @param {GPUDevice} device */
  constructor(device) {
    this.device = device;
  }

  /**
   * @param {GPUCommandEncoder} encoder
   * @param {GPUTexture} source It needs the usage TEXTURE_BINDING.
   * @param {GPUTexture} destination
   */
  copy(encoder, source, destination) {
    const parts = /** @type {Part[]} */ (source.format.match(/depth|stencil/g) ?? ["colour"]);
    const pass = raw(encoder, "beginRenderPass", clearing(raw(destination, "createView"), parts));
    raw(pass, "setStencilReference", 0xff);
    for (const part of parts) {
      const resource = raw(source, "createView", { aspect: ASPECTS[part] });
      for (const pipeline of this.pipelinesFor(source, part)) {
        const layout = raw(pipeline, "getBindGroupLayout", 0);
        const entries = [{ binding: 0, resource }];
        raw(pass, "setPipeline", pipeline);
        raw(pass, "setBindGroup", 0, raw(this.device, "createBindGroup", { layout, entries }));
        raw(pass, "draw", 3);
      }
    }
    raw(pass, "end");
  }

  /** @type {(texture: GPUTexture, part: Part) => GPURenderPipeline[]} Each writes one sample. */
  pipelinesFor({ format, sampleCount: count }, part) {
    const known = this.pipelines.get(`${format} ${part}`);
    if (known) return known;
    const module = (this.module ??= raw(this.device, "createShaderModule", { code }));
    /** @type {(sample: number, bit: number) => GPURenderPipeline} */
    const create = (sample, bit) =>
      raw(this.device, "createRenderPipeline", {
        layout: "auto",
        vertex: { module },
        fragment: {
          module,
          entryPoint: part,
          constants: { SAMPLE: sample, STENCIL_BIT: bit },
          targets: part === "colour" ? [{ format }] : [],
        },
        depthStencil: part === "colour" ? undefined : depthStencilState(format, bit),
        multisample: { count, mask: 1 << sample },
      });
    const made = Array.from({ length: count }, (_, sample) =>
      (part === "stencil" ? STENCIL_BITS : [0]).map((bit) => create(sample, bit)),
    ).flat();
    this.pipelines.set(`${format} ${part}`, made);
    return made;
  }
}

/** @type {(format: string, stencilBit: number) => object} With no bit, it writes the depth. */
function depthStencilState(format, stencilBit) {
  if (!stencilBit) return { format, depthWriteEnabled: true, depthCompare: "always" };
  const face = { passOp: "replace" };
  const stencil = { stencilFront: face, stencilBack: face, stencilWriteMask: stencilBit };
  return { format, depthWriteEnabled: false, depthCompare: "always", ...stencil };
}

/** @type {(view: GPUTextureView, parts: Part[]) => object} A render pass's descriptor. */
function clearing(view, parts) {
  if (parts.includes("colour")) {
    return { colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] };
  }
  const operations = parts.flatMap((part) => [
    [`${part}LoadOp`, "clear"],
    [`${part}StoreOp`, "store"],
  ]);
  const depthStencilAttachment = { view, depthClearValue: 0, ...Object.fromEntries(operations) };
  return { colorAttachments: [], depthStencilAttachment };
}
