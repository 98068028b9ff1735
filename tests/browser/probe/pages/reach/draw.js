// Runs in any kind of context, and asks for its device at once. Its pass is named for the context.
// "late" is added if the probe was not there by the first line, however the race then ends.
{
  const name = self.given || self.name || new URLSearchParams(location.search).get("name");
  const label = Symbol.for("gpulens.probe") in self ? name : `${name} late`;
  navigator.gpu.requestAdapter().then(async (adapter) => {
    const device = await adapter.requestDevice();
    setInterval(() => {
      const encoder = device.createCommandEncoder();
      encoder.beginComputePass({ label }).end();
      device.queue.submit([encoder.finish()]);
    }, 100);
  });
}
