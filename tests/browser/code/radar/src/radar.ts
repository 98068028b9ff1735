import { DataTexture, Mesh, MeshBasicNodeMaterial, PlaneGeometry } from "three/webgpu";

const SIDE = 64;
const pixels = new Uint8Array(4 * SIDE * SIDE).fill(200);
const sweeps: DataTexture[] = [];

export const radar = new Mesh(new PlaneGeometry(), new MeshBasicNodeMaterial());
radar.name = "Radar";

export function sweep(): void {
  const picture = new DataTexture(pixels, SIDE, SIDE); // texture
  picture.needsUpdate = true;
  radar.material.map = picture;
  sweeps.push(picture);
}
