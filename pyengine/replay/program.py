"""Replay's own compute shaders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyengine.replay.executor import Executor, Script
from pyengine.replay.frame import COMPUTE


class Program:
    def __init__(self, executor: Executor, file: str, prelude: str = "") -> None:
        """`prelude` declares what the `file`, named from this folder, leaves open."""
        self._executor = executor
        self._label = f"GPU Lens {Path(file).stem}"
        code = prelude + (Path(__file__).parent / file).read_text(encoding="utf-8")
        module = executor.create("createShaderModule", {"label": self._label, "code": code})
        descriptor = {"layout": "auto", "compute": {"module": module}}
        self._pipeline = executor.create("createComputePipeline", descriptor)
        self._layout = executor.create("getBindGroupLayout", 0, owner=self._pipeline)

    def dispatch(self, resources: Sequence[Any], *workgroups: int) -> Script:
        """`resources` are bound in order."""
        entries = [{"binding": index, "resource": item} for index, item in enumerate(resources)]
        group = self._executor.create(
            "createBindGroup", {"layout": self._layout, "entries": entries}
        )
        calls = [("setPipeline", (self._pipeline,)), ("setBindGroup", (0, group))]
        return Script(COMPUTE, [*calls, ("dispatchWorkgroups", workgroups)], {"label": self._label})
