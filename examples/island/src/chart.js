// The chart in the corner, with a dot for the boat.

import * as THREE from "three/webgpu";
import { groundColor, heightAt } from "./island.js";
import { isMended } from "./mended.js";

const [TEXELS, CELLS, METRES] = [2048, 128, 240];

/** Returns the chart's pixels, as RGBA bytes. */
function paintChart() {
  const pixels = new Uint32Array(TEXELS * TEXELS);
  const cell = TEXELS / CELLS;
  const metres = (texel) => (texel / TEXELS - 0.5) * METRES;
  const bytes = new DataView(pixels.buffer);
  for (let y = 0; y < TEXELS; y += cell) {
    const row = y * TEXELS;
    for (let x = 0; x < TEXELS; x += cell) {
      bytes.setUint32(4 * (row + x), (groundColor(heightAt(metres(x), -metres(y))) << 8) | 255);
      pixels.fill(pixels[row + x], row + x, row + x + cell);
    }
    for (let i = 1; i < cell; i++) pixels.copyWithin(row + i * TEXELS, row, row + TEXELS);
  }
  return new Uint8Array(pixels.buffer);
}

/** @param {THREE.PerspectiveCamera} camera @param {THREE.Group} boat */
export function createChart(camera, boat) {
  const map = new THREE.DataTexture(paintChart(), TEXELS, TEXELS);
  Object.assign(map, { name: "Chart", colorSpace: THREE.SRGBColorSpace, needsUpdate: true });
  const disc = new THREE.CircleGeometry(0.5, 40);
  const chart = new THREE.Mesh(disc, new THREE.MeshBasicNodeMaterial({ map }));
  chart.name = "Chart";
  chart.scale.setScalar(0.16);
  const dot = new THREE.Mesh(disc, new THREE.MeshBasicNodeMaterial());
  dot.scale.setScalar(0.06);
  camera.add(chart.add(dot));
  return {
    update() {
      chart.position.set(0.364 * camera.aspect - 0.1, -0.264, -1);
      dot.position.set(boat.position.x / METRES, -boat.position.z / METRES, 0.01);
      // Fault (browser or script, uploads): only the dot has moved, and it is not in the texture.
      if (!isMended("chart")) map.needsUpdate = true;
    },
  };
}
