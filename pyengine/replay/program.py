"""Replay's own compute shaders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyengine.gpu.flags import BufferUsage
from pyengine.replay.executor import CommandList, Executor
from pyengine.replay.frame import COMPUTE, ENCODER, Ref, Resource
from pyengine.replay.snapshot import create_like

#: The shader that does nothing, for a pass that only carries timestamps.
MARKER = Path(__file__).parents[1] / "gpu" / "marker.wgsl"

_WORKGROUP_SIDE = 8


class Programs:
    """Runs replay's own compute shaders through an executor, and compiles each once."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._pipelines: dict[tuple[str | Path, str], tuple[Ref, Ref]] = {}

    def dispatch(
        self, file: str | Path, resources: Sequence[Any], *workgroups: int, prelude: str = ""
    ) -> CommandList:
        """Returns a pass that runs `file` (see `source_of`). `prelude` declares what that lacks."""
        create, label = self._executor.create, f"GPU Lens {Path(file).stem}"
        if (file, prelude) not in self._pipelines:
            code = prelude + source_of(file)
            module = create("createShaderModule", {"label": label, "code": code})
            made = create(
                "createComputePipeline", {"layout": "auto", "compute": {"module": module}}
            )
            self._pipelines[file, prelude] = made, create("getBindGroupLayout", 0, owner=made)
        pipeline, layout = self._pipelines[file, prelude]
        entries = [{"binding": index, "resource": item} for index, item in enumerate(resources)]
        group = create("createBindGroup", {"layout": layout, "entries": entries})
        calls = [("setPipeline", (pipeline,)), ("setBindGroup", (0, group))]
        return CommandList(COMPUTE, [*calls, ("dispatchWorkgroups", workgroups)], {"label": label})

    def storage(self, size: int) -> Ref:
        """Returns a new storage buffer of `size` bytes, which can be copied to and from."""
        return create_like(self._executor, Resource("", 0, size), BufferUsage.STORAGE)

    def view(self, texture: Ref, aspect: str) -> Ref:
        """Returns a new view of one aspect of a texture."""
        return self._executor.create("createView", {"aspect": aspect}, owner=texture)

    async def fetch(self, buffer: Ref, size: int, offset: int = 0) -> bytes:
        """Returns a buffer's bytes once the work so far is done, and then destroys it."""
        executor, usage = self._executor, BufferUsage.MAP_READ | BufferUsage.COPY_DST
        readback = executor.create("createBuffer", {"size": size, "usage": usage})
        executor.run(
            [CommandList(ENCODER, [("copyBufferToBuffer", (buffer, offset, readback, 0, size))])]
        )
        reply = await executor.read(readback, size)
        executor.destroy(buffer)
        executor.destroy(readback)
        return reply.data


def source_of(file: str | Path) -> str:
    """Returns the code of a file in the `wgsl` folder, or of one that has a full path."""
    return (Path(__file__).with_name("wgsl") / file).read_text(encoding="utf-8")


def covering(width: int, height: int) -> tuple[int, int]:
    """The workgroups that give each pixel an invocation."""
    return -(-width // _WORKGROUP_SIDE), -(-height // _WORKGROUP_SIDE)


def aspects(format: str) -> list[str]:
    """Returns the aspects through which a shader reads a texture of this format."""
    return [f"{part}-only" for part in ("depth", "stencil") if part in format] or ["all"]


def texture_type(texture: Resource, aspect: str) -> str:
    """Returns the WGSL type that binds this aspect of a texture."""
    unsigned = texture.format.endswith("uint") or aspect == "stencil-only"
    scalar = "u32" if unsigned else "i32" if texture.format.endswith("sint") else "f32"
    return f"texture_{'multisampled_' * (texture.samples > 1)}2d<{scalar}>"
