"""The result of `kernels`, as its job returns it and a capture keeps it."""

from dataclasses import dataclass

from pyengine.capture.estimate import Estimate, ReplayQuality
from pyengine.capture.location import CodeLocation

#: The job's name, and the measurement's kind.
KERNELS = "kernels"


@dataclass(frozen=True, slots=True)
class Shape:
    """The calls of a kernel that have the same pipeline, workgroups and amount of data."""

    #: Counts from 1 within the kernel, whose pipelines all have one name.
    pipeline: int
    #: None for an indirect dispatch.
    workgroups: tuple[int, int, int] | None
    #: For one call. None if the source does not know.
    bound_bytes: int | None
    calls: int
    time: Estimate | None
    #: The threads of one workgroup. None if GPU Lens cannot read it from the shader.
    workgroup_size: tuple[int, int, int] | None = None
    #: The labels around its calls, which in many runtimes are the names of the model's nodes.
    nodes: tuple[str, ...] = ()
    #: The shapes of tensors that those labels give.
    tensors: tuple[tuple[int, ...], ...] = ()
    #: The line that dispatches it, if its calls all have the same.
    source: CodeLocation | None = None


@dataclass(frozen=True, slots=True)
class KernelTime:
    """The calls of all the pipelines that have one name, and their time."""

    name: str
    #: What its calls together add to the dispatches before them.
    time: Estimate | None
    #: Costliest first.
    shapes: tuple[Shape, ...]

    @property
    def calls(self) -> int:
        """How many times the kernel is dispatched."""
        return sum(shape.calls for shape in self.shapes)

    @property
    def pipelines(self) -> int:
        """How many pipelines have the kernel's name."""
        return len({shape.pipeline for shape in self.shapes})

    @property
    def workgroup_size(self) -> tuple[int, int, int] | None:
        """The workgroup size of the kernel's costliest shape."""
        return self.shapes[0].workgroup_size if self.shapes else None


@dataclass(frozen=True, slots=True)
class KernelsResult:
    """The kernels of one frozen run or frame."""

    #: The last frame that was frozen.
    frame: int
    #: Costliest first.
    kernels: tuple[KernelTime, ...]
    passes: int
    #: The compute passes, replayed uncut.
    whole: Estimate | None
    #: The same passes with no dispatches. None where the GPU does not time an empty pass: each
    #: pass's first dispatch then includes it.
    fixed: Estimate | None
    #: The kernels plus the fixed cost, from other replays than `whole`.
    total: Estimate | None
    quality: ReplayQuality
    #: As in `DrawsResult`.
    stream: str = ""
    frames: int = 1
    #: As it was asked for.
    run: str | None = None
    #: The frame's render passes, which are replayed and are in no figure.
    render_passes: int = 0
    #: Time was too short for prefixes, so neighbours in a pass were timed apart.
    timed_apart: bool = False
    #: As in `LinesResult`.
    seconds: float = 0

    @property
    def dispatches(self) -> int:
        """How many dispatches the run or frame has."""
        return sum(kernel.calls for kernel in self.kernels)

    def share(self, time: Estimate | None) -> float | None:
        """Returns a time's share of all the kernels'. It means little within the noise."""
        if not (time and self.total):
            return None
        all_ms = self.total.mean_ms - (self.fixed.mean_ms if self.fixed else 0)
        return min(1, time.mean_ms / all_ms) if all_ms > 0 else None
