// GPU Lens's script makes one global, however it is loaded: `import "./gpulens.js"` exports nothing.

export interface StartOptions {
  /**
   * The most memory that the recording may take, from 1 to 128. By default 32. Frames past it are
   * counted, and not kept.
   */
  megabytes?: number;
}

export interface GpuLens {
  /** Time every pass from now on. It does nothing if a recording is under way. */
  start(options?: StartOptions): void;
  /**
   * End the recording, once what was submitted has come back from the GPU.
   * @returns A file for `gpulens report`, `compare`, `export` and the dashboard.
   */
  stop(): Promise<Blob>;
  /** Show a small button that records and saves. Not in a worker. */
  button(): void;
}

declare global {
  var gpulens: GpuLens;
}
