"""Makes a track of what `static/probe/loading` has logged in one document or worker."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gpulens._sources.page.code.locator import Locator
from pyengine.analysis.startup.twins import Recipe, twins
from pyengine.capture import codec
from pyengine.capture.codec import made_from
from pyengine.capture.loading import FirstSubmit, LoadLog, PipelineCall, ShaderCall, Wait
from pyengine.probe.addresses import without_secrets
from pyengine.replay.naming.owners import Owner, located

#: The JavaScript that ends a context's log. Its value is the log's text.
TAKE_LOG = 'this[Symbol.for("gpulens.loading")]?.()'
#: The same for a log that is to go on.
READ_LOG = 'this[Symbol.for("gpulens.loading")]?.(true)'
#: How many pipelines, shaders and waits each context logs.
MOST_LOGGED = 5000
_LONGEST_TEXT = 200
_MODULES = ("vertex.module", "fragment.module", "compute.module")


@dataclass(frozen=True, slots=True)
class _Shader:
    label: str
    called_ms: float
    code: str


@dataclass(frozen=True, slots=True)
class _Pipeline:
    method: str
    label: str
    called_ms: float
    #: Its descriptor by path. A module is its index among the shaders.
    state: dict[str, str]
    owner: int
    ready_ms: float | None = None
    used_ms: float | None = None


@dataclass(frozen=True, slots=True)
class _Answer:
    origin_ms: float
    top: bool
    full: bool
    shaders: list[_Shader]
    pipelines: list[_Pipeline]
    owners: list[Owner]
    stacks: list[str]
    waits: list[Wait]
    firsts: dict[str, FirstSubmit]
    canvases: tuple[float, ...]


def load_logs(texts: Iterable[str], code: Locator) -> Iterator[LoadLog]:
    """Yields the log in each text. A shader's code is compared here, and is not kept."""
    for text in texts:
        with contextlib.suppress(codec.DecodeError, LookupError, ValueError):
            answer = codec.decode(_Answer, codec.parse_json(text), "the log of loading")
            shaders = [ShaderCall(_safe(each.label), each.called_ms) for each in answer.shaders]
            waits = [replace(w, name=_safe(w.name), address=_safe(w.address)) for w in answer.waits]
            pipelines = list(_pipelines(answer, code))
            logged = {"shaders": shaders, "pipelines": pipelines, "waits": waits}
            yield made_from(LoadLog, answer, **logged, canvases_ms=answer.canvases)


def _pipelines(answer: _Answer, code: Locator) -> Iterator[PipelineCall]:
    owners = located(answer.owners, code.sources_of(answer.stacks))
    modules = [
        [each.state[key] for key in _MODULES if key in each.state] for each in answer.pipelines
    ]
    recipes = [
        Recipe(
            tuple(answer.shaders[int(at)].code if at else "" for at in own),
            {path: value for path, value in each.state.items() if path not in _MODULES},
        )
        for each, own in zip(answer.pipelines, modules, strict=True)
    ]
    for each, own, (twin, difference) in zip(
        answer.pipelines, modules, twins(recipes), strict=True
    ):
        owner = owners[each.owner]
        yield PipelineCall(
            each.method,
            _safe(each.label),
            each.called_ms,
            each.ready_ms,
            each.used_ms,
            shaders=tuple(int(at) for at in own if at),
            object=_safe(owner.description),
            material=_safe(owner.material),
            source=owner.source,
            twin=twin,
            difference=difference,
        )


def _safe(text: str) -> str:
    """Returns text cut and cleaned as the trace's labels are, so that the two still match."""
    return without_secrets(text[:_LONGEST_TEXT])
