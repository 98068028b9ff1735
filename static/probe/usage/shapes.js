// The facts from which the host computes an object's size.

/** @param {GPUTexture} t */
export function textureShape(t) {
  const { width, height, depthOrArrayLayers, format, mipLevelCount, sampleCount, dimension } = t;
  return [width, height, depthOrArrayLayers, format, mipLevelCount, sampleCount, dimension];
}
