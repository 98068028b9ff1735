from pathlib import Path

from js import GPUBufferUsage, document, navigator
from pyodide.ffi import to_js

from pyengine import PassType, TimingConfig, TimingManager


async def main() -> None:
    adapter = await navigator.gpu.requestAdapter()
    features = [name for name in adapter.features if name == "timestamp-query"]
    device = await adapter.requestDevice(requiredFeatures=to_js(features))
    module = device.createShaderModule(code=Path("work.wgsl").read_text())
    pipeline = device.createComputePipeline(layout="auto", compute=to_js({"module": module}))
    values = device.createBuffer(size=256 * 64 * 4, usage=GPUBufferUsage.STORAGE)
    entries = to_js([{"binding": 0, "resource": {"buffer": values}}])
    group = device.createBindGroup(layout=pipeline.getBindGroupLayout(0), entries=entries)

    timing = TimingManager(TimingConfig(max_passes_per_frame=2))
    await timing.initialize(device)
    for frame in range(40):
        timing.begin_frame(frame)
        encoder = device.createCommandEncoder()
        for name, workgroups in (("light", 16), ("heavy", 256)):
            compute = encoder.beginComputePass(timing.timed({}, name, PassType.COMPUTE))
            compute.setPipeline(pipeline)
            compute.setBindGroup(0, group)
            compute.dispatchWorkgroups(workgroups)
            compute.end()
        timing.end_frame(encoder)
        timing.copy_for_readback(encoder)
        device.queue.submit(to_js([encoder.finish()]))
        await device.queue.onSubmittedWorkDone()
    await timing.read_results()

    lines = [f"No times. {timing.status_detail}"]
    if average := timing.get_average_timing(30):
        lines = [f"{name}: {ms:.3f} ms" for name, ms in average.breakdown.by_name.items()]
    document.getElementById("output").textContent = "\n".join(lines)
