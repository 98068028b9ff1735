// Puts in the adapter of every engine, and says which of them could not do their work.

import { babylon, watchBabylon } from "./babylon.js";
import { pixi, watchPixi } from "./pixi.js";
import { playcanvas, watchPlayCanvas } from "./playcanvas.js";
import { met, UNSEEN } from "./subject.js";
import { three, watchThree } from "./three.js";

let watching = false;

/** Call before the page's own scripts. */
export function watchEngines() {
  if (watching) return;
  watching = true;
  watchThree();
  watchBabylon();
  watchPlayCanvas();
  watchPixi();
}

/** @returns {[engine: string, reason: string][]} The engines whose objects cannot be named. */
export function unnamedEngines() {
  const canvases = globalThis.document?.querySelectorAll("canvas[data-engine]") ?? [];
  const marks = Array.from(canvases, (each) => each.getAttribute("data-engine"));
  return [three, babylon, playcanvas, pixi].flatMap((adapter) => {
    const there = marks.some((mark) => mark?.startsWith(adapter.engine));
    const reason = met.get(adapter) ?? (there ? UNSEEN : "");
    return reason ? [[adapter.engine, reason]] : [];
  });
}
