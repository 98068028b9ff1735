"""The frame's shader modules, under names that a user can type."""

import zlib
from collections import defaultdict
from typing import NamedTuple

from pyengine.capture.labels import first_of, spelled_out
from pyengine.replay.executor import OptionError
from pyengine.replay.frame import Ref
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.variant import Original

_MOST_LISTED = 40


class Use(NamedTuple):
    """One stage of one pipeline, which runs a shader module."""

    original: Original
    stage: str
    #: The module's label, or else this pipeline's. So one module may have several names.
    label: str

    @property
    def module(self) -> tuple[str, str]:
        """The module's label and code, so that copies of a module count as one."""
        return self.original.shaders[self.stage].label, self.code

    @property
    def code(self) -> str:
        """The module's WGSL."""
        return self.original.shaders[self.stage].code

    @property
    def full_name(self) -> str:
        """A name with a checksum of the code, which is the same at every load of the page."""
        digest = zlib.crc32(self.code.encode(errors="replace")) % 2**24
        return f"{self.label or 'shader'}-{digest:06x}"


class Shaders:
    """Names the frame's shader modules, and finds one by its name."""

    def __init__(self, uses: list[Use]) -> None:
        self._uses = uses
        labels, codes = defaultdict(set), defaultdict(set)
        for use in uses:
            labels[use.module].add(use.label)
        # A pipeline's label goes to its own module, and not to one that it shares with others.
        own = {use.label for use in uses if len(labels[use.module]) == 1}
        for use in uses:
            if use.label not in own or len(labels[use.module]) == 1:
                codes[use.label].add(use.code)
        #: By label, the code that it alone is enough to name.
        self._named = {label: each.pop() for label, each in codes.items() if len(each) == 1}

    @classmethod
    async def of(cls, frame: FrozenFrame) -> "Shaders":
        """Returns the modules of all the frame's pipelines."""
        pipelines = frame.recorded.pipelines
        described = await frame.pipelines.describe([*map(Ref, pipelines)])
        stages = (stage for each in described for stage in each.values() if isinstance(stage, dict))
        await frame.pipelines.describe([stage["module"] for stage in stages if "module" in stage])
        uses = []
        for handle, pipeline in pipelines.items():
            original = await frame.pipelines.read(handle)
            for stage, shader in original.shaders.items():
                label = shader.label or pipeline.label
                uses.append(Use(original, stage, spelled_out(label[:200]).strip()))
        return cls(uses)

    def name(self, handle: int, stage: str) -> str:
        """Returns the name of the module that a pipeline runs in this stage."""
        return self._name(
            next(use for use in self._uses if (use.original.handle, use.stage) == (handle, stage))
        )

    def find(self, name: str) -> list[Use]:
        """Returns every stage that runs the named module. Raises `OptionError` if none does."""
        if modules := {
            use.module for use in self._uses if name in (self._name(use), use.full_name)
        }:
            return [use for use in self._uses if use.module in modules]
        alike = [use for use in self._uses if use.label == name]
        cause = f"Several shaders are called '{name}'" if alike else f"No shader is called '{name}'"
        raise OptionError(f"{cause}. {choices([*map(self._name, alike or self._uses)])}")

    def _name(self, use: Use) -> str:
        enough = use.label and self._named.get(use.label) == use.code
        return use.label if enough else use.full_name


def choices(names: list[str]) -> str:
    """Returns a sentence that lists the names to choose from, for an error."""
    listed = first_of(list(dict.fromkeys(names)), _MOST_LISTED)
    return f"Choose from: {listed}." if names else "There are none."
