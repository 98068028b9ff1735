"""The track of how a page loads: its pipelines, what it waits for, and its first frames."""

from dataclasses import dataclass
from enum import StrEnum

from pyengine.capture.location import CodeLocation
from pyengine.capture.tracks import TrackData


class WaitKind(StrEnum):
    """What a `Wait` is for."""

    DOWNLOAD = "download"
    #: The adapter or the device.
    DEVICE = "device"
    #: Compiling or instantiating WebAssembly, off the page's thread.
    WASM = "wasm"
    #: Of an image or a sound.
    DECODE = "decode"
    #: The Cache API, or the reading of a response's body.
    STORAGE = "storage"
    #: No wait, but the page's own `performance.measure`.
    MEASURE = "measure"


@dataclass(frozen=True, slots=True)
class Wait:
    """Something that the page asked for, and that came later."""

    #: A `WaitKind`, or one that a later release adds.
    kind: str
    start_ms: float
    end_ms: float
    #: The method that was called, or the measure's name.
    name: str = ""
    address: str = ""
    #: Of a download's body, as it was sent. None if its origin does not tell.
    size_bytes: int | None = None


@dataclass(frozen=True, slots=True)
class ShaderCall:
    """A call of `createShaderModule`."""

    label: str
    called_ms: float


@dataclass(frozen=True, slots=True)
class PipelineCall:
    """A call that makes a pipeline."""

    #: Such as "createRenderPipelineAsync".
    method: str
    label: str
    called_ms: float
    #: When an asynchronous one arrived, and when any was first set on a pass or a bundle.
    ready_ms: float | None = None
    used_ms: float | None = None
    #: Indices in the log's `shaders`.
    shaders: tuple[int, ...] = ()
    #: The engine's object that it was made for, and that one's material. Empty if not known.
    object: str = ""
    material: str = ""
    source: CodeLocation | None = None
    #: The index of the earlier pipeline that is most like it, if one is nearly the same.
    twin: int | None = None
    #: What differs from that one, in words. Empty if nothing does.
    difference: str = ""


@dataclass(frozen=True, slots=True)
class FirstSubmit:
    """When the page had submitted some first work, and when it heard that the GPU had done it."""

    submit_ms: float
    done_ms: float | None = None


@dataclass(frozen=True, slots=True)
class LoadLog(TrackData):
    """What one document or worker made and waited for, from its first line."""

    KIND = "loading"

    #: The `cpu_origin_ms` of its streams, from which the times below count.
    origin_ms: float
    #: Whether it is the tab's own document, whose origin is when the navigation began.
    top: bool
    #: Whether it made more pipelines or shaders than the log has room for.
    full: bool
    shaders: list[ShaderCall]
    pipelines: list[PipelineCall]
    waits: list[Wait]
    #: "drawn" is the first frame on a canvas once a pipeline has been used, "cleared" one before
    #: that, and "submit" the first submit that is for no canvas.
    firsts: dict[str, FirstSubmit]
    #: When each opaque canvas was configured, for which the browser compiles a pipeline itself.
    canvases_ms: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        for at, each in enumerate(self.pipelines):
            known = all(0 <= shader < len(self.shaders) for shader in each.shaders)
            if not known or not (each.twin is None or 0 <= each.twin < at):
                raise ValueError("a pipeline refers to a shader or a twin that is not there")


@dataclass(frozen=True, slots=True)
class StartTimes(TrackData):
    """The time to the first frame or result in several loads, for budgets and comparisons."""

    KIND = "starts"

    first_visits_ms: list[float]
