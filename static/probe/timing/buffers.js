// GPU buffers that are made when the page needs more, and used again.

import { created, native } from "../core/native.js";
import { state } from "../core/state.js";

const SMALLEST_BUFFER_BYTES = 1024;

export class BufferPool {
  /**
   * @param {GPUDevice} device
   * @param {number} usage
   */
  constructor(device, usage) {
    this.device = device;
    this.usage = usage;
    /** @type {Map<number, GPUBuffer[]>} By size, which is a power of two. */
    this.spare = new Map();
  }

  /**
   * A buffer that is never given back is left to the garbage collector.
   * @param {number} bytes
   * @returns {GPUBuffer}
   */
  take(bytes) {
    let size = SMALLEST_BUFFER_BYTES;
    while (size < bytes) size *= 2;
    const spare = this.spare.get(size)?.pop();
    if (spare) return spare;
    const { device, usage } = this;
    const [buffer, checked] = created(device, () => native.createBuffer(device, { size, usage }));
    checked.catch(state.fail);
    return buffer;
  }

  /** @param {GPUBuffer} buffer */
  give(buffer) {
    const spare = this.spare.get(buffer.size);
    if (spare) spare.push(buffer);
    else this.spare.set(buffer.size, [buffer]);
  }
}
