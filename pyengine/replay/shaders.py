"""The frame's shader modules, under names that a user can type."""

import zlib
from collections import Counter
from typing import NamedTuple

from pyengine.capture.labels import spelled_out
from pyengine.replay.executor import OptionError
from pyengine.replay.frame import Ref
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.variant import Original

_MOST_LISTED = 40


class Use(NamedTuple):
    original: Original
    stage: str
    #: The module's label, or else its pipeline's.
    label: str

    @property
    def code(self) -> str:
        return self.original.shaders[self.stage].code

    @property
    def full_name(self) -> str:
        """The same at every load, in whatever order the page makes its modules."""
        digest = zlib.crc32(self.code.encode(errors="replace")) % 2**24
        return f"{self.label or 'shader'}-{digest:06x}"


class Shaders:
    def __init__(self, uses: list[Use]) -> None:
        self._uses = uses
        self._sharing = Counter(label for label, _ in {(use.label, use.code) for use in uses})

    @classmethod
    async def of(cls, frame: FrozenFrame) -> "Shaders":
        pipelines = frame.recorded.pipelines
        described = await frame.pipelines.describe([*map(Ref, pipelines)])
        stages = (stage for each in described for stage in each.values() if isinstance(stage, dict))
        await frame.pipelines.describe([stage["module"] for stage in stages if "module" in stage])
        uses, labels = [], dict[str, str]()
        for handle, pipeline in pipelines.items():
            original = await frame.pipelines.read(handle)
            for stage, shader in original.shaders.items():
                label = shader.label or labels.setdefault(shader.code, pipeline.label)
                uses.append(Use(original, stage, spelled_out(label[:200]).strip()))
        return cls(uses)

    def name(self, handle: int, stage: str) -> str:
        return self._name(
            next(use for use in self._uses if (use.original.handle, use.stage) == (handle, stage))
        )

    def find(self, name: str) -> list[Use]:
        """Every stage that runs this module."""
        if found := [use for use in self._uses if name in (self._name(use), use.full_name)]:
            return found
        alike = [use for use in self._uses if use.label == name]
        cause = f"Several shaders are called '{name}'" if alike else f"No shader is called '{name}'"
        raise OptionError(f"{cause}. {choices([*map(self._name, alike or self._uses)])}")

    def _name(self, use: Use) -> str:
        return use.label if use.label and self._sharing[use.label] == 1 else use.full_name


def choices(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = f" and {len(names) - _MOST_LISTED:,} more" if names[_MOST_LISTED:] else ""
    return f"Choose from: {', '.join(names[:_MOST_LISTED])}{more}." if names else "There are none."
