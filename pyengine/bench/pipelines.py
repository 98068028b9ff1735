"""Compiles pipelines, and keeps them."""

import uuid
from typing import NamedTuple

from pyengine.bench.case import Case
from pyengine.bench.errors import CaseError
from pyengine.gpu.bridge import Js, to_js


class PipelineKey(NamedTuple):
    """All that goes into a pipeline. The shapes of the arrays do not."""

    source: str
    entry_point: str | None
    constants: tuple[tuple[str, float], ...]

    @classmethod
    def of(cls, case: Case) -> "PipelineKey":
        """Returns the key of a case's pipeline."""
        return cls(case.source, case.entry_point, tuple(sorted(case.constants.items())))

    def difference(self, other: "PipelineKey") -> str:
        """Returns words for what this key has that `other` does not."""
        if self.source != other.source:
            return "another WGSL source"
        if self.entry_point != other.entry_point:
            return f"entry point {self.entry_point}"
        changed = [pair for pair in self.constants if pair not in other.constants]
        return ", ".join(f"{name} = {value:.15g}" for name, value in changed) or "fewer constants"


class PipelineCache:
    """Pipelines by key. A new cache makes the browser compile each of them again."""

    def __init__(self, device: Js) -> None:
        self._device = device
        self._pipelines: dict[PipelineKey, Js] = {}
        # The browser looks shaders up by their text, so a repeat would otherwise compile nothing.
        # At the end, the comment leaves the line numbers in errors alone.
        self._comment = f"\n// {uuid.uuid4()}\n"

    @property
    def count(self) -> int:
        """How many pipelines have been compiled."""
        return len(self._pipelines)

    async def get(self, key: PipelineKey, source_name: str) -> Js:
        """Returns the key's pipeline, and compiles it if it is new. Raises `CaseError`."""
        if key not in self._pipelines:
            self._pipelines[key] = await self._compile(key, source_name)
        return self._pipelines[key]

    async def _compile(self, key: PipelineKey, source_name: str) -> Js:
        module = self._device.createShaderModule(to_js({"code": key.source + self._comment}))
        stage = {"module": module, "constants": dict(key.constants)}
        if key.entry_point is not None:
            stage["entryPoint"] = key.entry_point
        descriptor = to_js({"layout": "auto", "compute": stage})
        try:
            # The plain call returns before anything has been compiled.
            return await self._device.createComputePipelineAsync(descriptor)
        except Exception as error:
            for message in (await module.getCompilationInfo()).messages:
                if message.type == "error":
                    place = f"{source_name}, line {message.lineNum}, column {message.linePos}"
                    reason = message.message.strip().partition("\n")[0]
                    raise CaseError(f"{place}: {reason}") from None
            reason = str(getattr(error, "message", error)).strip().partition("\n")[0].rstrip(".")
            raise CaseError(
                f"WebGPU cannot make a pipeline from {source_name} ({reason}). "
                "Check the case's constants and entry_point."
            ) from None
