// Evaluated in a document or worker that has the probe: counts its WebGPU calls by their stacks.
// It puts the methods back when it is asked for the counts, or by itself once its time is up.
({ key, methods, formats, limitMs }) => {
  const MOST_SITES = 20_000;
  const STACK_FRAMES = 64;
  const now = performance.now.bind(performance);
  const startMs = now();
  const sites = new Map();
  const submits = [];
  const restores = [];
  let counts = new Map();
  let counting = true;

  const dataBytes = (data, offset = 0, size) => {
    const unit = data.BYTES_PER_ELEMENT ?? 1;
    return size === undefined ? data.byteLength - offset * unit : size * unit;
  };
  const texelBytes = ({ texture }, size) => {
    const [width, height = 1, layers = 1] = Array.isArray(size)
      ? size
      : [size.width, size.height, size.depthOrArrayLayers];
    const [across, down, bytes] = formats[texture.format];
    return Math.ceil(width / across) * Math.ceil(height / down) * layers * bytes;
  };
  const bytesOf = {
    writeBuffer: (args) => dataBytes(args[2], args[3], args[4]),
    writeTexture: (args) => texelBytes(args[0], args[3]),
    copyExternalImageToTexture: (args) => texelBytes(args[1], args[2]),
    createBuffer: (_args, buffer) => buffer.size,
    getMappedRange: (_args, range) => range.byteLength,
  };

  function stack() {
    const { stackTraceLimit, prepareStackTrace } = Error;
    Error.stackTraceLimit = sites.size < MOST_SITES ? STACK_FRAMES : 0;
    if (prepareStackTrace) Error.prepareStackTrace = undefined;
    const text = new Error().stack;
    Error.stackTraceLimit = stackTraceLimit;
    if (prepareStackTrace) Error.prepareStackTrace = prepareStackTrace;
    return text;
  }

  function count(name, args, result, calledMs, ms) {
    const text = `${name}\n${stack()}`;
    if (!sites.has(text)) sites.set(text, sites.size);
    const site = sites.get(text);
    if (!counts.has(site)) counts.set(site, [site, 0, 0, 0]);
    const row = counts.get(site);
    row[1]++;
    row[3] += ms;
    if (name === "submit") {
      submits.push([calledMs, [...counts.values()]]);
      counts = new Map();
    }
    row[2] += Number(bytesOf[name]?.(args, result)) || 0;
  }

  for (const type of Object.getOwnPropertyNames(globalThis).filter((n) => n.startsWith("GPU"))) {
    const owner = globalThis[type]?.prototype;
    for (const name of methods) {
      const original = owner && Object.getOwnPropertyDescriptor(owner, name)?.value;
      if (typeof original !== "function") continue;
      const wrapper = function (...args) {
        if (!counting) return original.apply(this, args);
        const calledMs = now();
        const result = original.apply(this, args);
        try {
          count(name, args, result, calledMs, now() - calledMs);
        } catch {
          // Arguments that WebGPU takes and this cannot read leave the bytes uncounted.
        }
        return result;
      };
      owner[name] = wrapper;
      restores.push(() => owner[name] === wrapper && (owner[name] = original));
    }
  }

  function end() {
    counting = false;
    for (const restore of restores.splice(0)) restore();
  }
  const timer = setTimeout(end, limitMs);
  globalThis[Symbol.for(key)] = () => {
    end();
    clearTimeout(timer);
    delete globalThis[Symbol.for(key)];
    return JSON.stringify([performance.timeOrigin, startMs, [...sites.keys()], submits]);
  };
};
