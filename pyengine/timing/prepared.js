// Makes functions that issue calls which Python has listed, since each call from Python costs
// several times as much. `prepared.py` evaluates this file.
({
  computePass: (descriptor, calls) => (encoder) => {
    const pass = encoder.beginComputePass(descriptor);
    for (const [method, given] of calls) pass[method](...given);
    pass.end();
  },

  readback(device, calls, buffer, size, done) {
    const bytes = new Uint8Array(size);
    function read() {
      bytes.set(new Uint8Array(buffer.getMappedRange(0, size)));
      buffer.unmap();
    }
    function start() {
      const encoder = device.createCommandEncoder();
      for (const [method, given] of calls) encoder[method](...given);
      device.queue.submit([encoder.finish()]);
      // Nothing is returned, or Pyodide would make a future of the promise.
      buffer
        .mapAsync(GPUMapMode.READ, 0, size)
        .then(read)
        .then(done, (error) => done(error.name));
    }
    return { start, bytes };
  },
});
