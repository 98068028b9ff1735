"""A recorded pipeline with other code or other settings, which a trial can use in its place.

original = await frame.pipelines.read(handle)
variant = await frame.pipelines.vary(original, code={"fragment": edited})
trial = await frame.pipelines.swapped(whole.prefix(10), [variant])
"""

import contextlib
import functools
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pyengine.protocol import BuildPipeline, CompileShader, DescribeObject
from pyengine.replay.executor import Executor, ReplayError
from pyengine.replay.frame import Call, Ref
from pyengine.replay.trial import Trial
from pyengine.shader.bindings import used_bindings, written_bindings
from pyengine.shader.syntax import parse
from pyengine.shader.tokens import WgslError
from pyengine.shader.tree import Module, Symbol

STAGES = ("vertex", "fragment", "compute")
#: By group and then binding, the names of the resources that a pipeline's code uses.
Bindings = dict[int, dict[int, str]]

_PIPELINE = -1
parsed = functools.lru_cache(maxsize=8)(parse)


class VariantError(ReplayError):
    """The variant is invalid. `line` and `column` count from 1, and are 0 for no one place."""

    def __init__(self, reason: str, line: int = 0, column: int = 0) -> None:
        self.reason, self.line, self.column = reason.strip().partition("\n")[0][:500], line, column
        super().__init__(f"line {line}, column {column}: {self.reason}" if line else self.reason)


class Shader(NamedTuple):
    """A shader module of the frame, with its label and its WGSL."""

    module: Ref
    label: str
    code: str


class BoundBuffer(NamedTuple):
    """A part of a buffer, and where a draw or dispatch has it bound."""

    handle: int
    offset: int
    #: Whether its bind group has dynamic offsets, one of which may add to `offset`.
    dynamic: bool
    pipeline: int
    #: The group and the binding.
    place: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Original:
    """A pipeline as the source made it, with the code of its shaders."""

    handle: int
    #: As the source gave it, with a `Ref` for each module and for a layout other than "auto".
    descriptor: dict[str, Any]
    #: By stage. Stages may share one.
    shaders: dict[str, Shader]

    def entry_point(self, stage: str) -> str | None:
        """Returns the entry point that the descriptor names for a stage, if it names one."""
        name: str | None = self.descriptor[stage].get("entryPoint")
        return name


@dataclass(frozen=True, eq=False)
class Variant:
    """A pipeline that was built to take an original's place in a trial."""

    original: Original
    pipeline: Ref
    #: None if it shares the original's layout, and so takes the same bind groups.
    bindings: Bindings | None
    #: Its own bind groups, by their number and the source's.
    groups: dict[tuple[int, Ref | None], Call] = field(default_factory=dict)


class Pipelines:
    """Reads a frame's pipelines, builds variants of them, and puts those into trials."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._descriptors: dict[Ref, dict[str, Any]] = {}

    async def describe(self, objects: Sequence[Ref]) -> list[dict[str, Any]]:
        """Returns the descriptor of each pipeline, shader module or bind group of the frame."""
        if unknown := [ref for ref in dict.fromkeys(objects) if ref not in self._descriptors]:
            answers = await self._executor.ask([DescribeObject(ref.handle) for ref in unknown])
            if not all(answers):
                raise ReplayError("A pipeline or bind group was made out of the profiler's sight.")
            self._descriptors.update(zip(unknown, filter(None, answers), strict=True))
        return [self._descriptors[ref] for ref in objects]

    async def read(self, handle: int) -> Original:
        """Returns one of the frame's pipelines, with its descriptor and its shaders' code."""
        (descriptor,) = await self.describe([Ref(handle)])
        refs = {stage: descriptor[stage]["module"] for stage in STAGES if descriptor.get(stage)}
        modules = await self.describe(list(refs.values()))
        shaders = {
            stage: Shader(ref, module.get("label") or "", module["code"])
            for (stage, ref), module in zip(refs.items(), modules, strict=True)
        }
        return Original(handle, descriptor, shaders)

    async def vary(
        self,
        original: Original,
        code: Mapping[str, str] | None = None,
        members: Mapping[str, Any] | None = None,
        bindings: Bindings | None = None,
    ) -> Variant:
        """Builds a variant with other `code` by stage, or `members`. Raises `VariantError`.

        Variants that are awaited together compile side by side. With `bindings`, the code need not
        be parsed for them.
        """
        executor, code = self._executor, code or {}
        descriptor = {**original.descriptor, **(members or {})}
        modules = {text: executor.new_ref() for text in code.values()}
        for stage, text in code.items():
            descriptor[stage] = {**descriptor[stage], "module": modules[text]}
        pipeline = executor.new_ref()
        method = f"create{'Compute' if 'compute' in descriptor else 'Render'}PipelineAsync"
        compiling = [CompileShader(ref.handle, text) for text, ref in modules.items()]
        building = BuildPipeline(pipeline.handle, method, descriptor)
        for error in filter(None, await executor.ask([*compiling, building])):
            raise VariantError(error.reason, error.line, error.column)
        if isinstance(descriptor.get("layout"), Ref):
            return Variant(original, pipeline, None)
        texts = {**{stage: shader.code for stage, shader in original.shaders.items()}, **code}
        used = _bindings(descriptor, texts) if bindings is None else bindings
        return Variant(original, pipeline, used)

    async def swapped(
        self, trial: Trial, variants: Sequence[Variant], draws: Container[int] | None = None
    ) -> Trial:
        """Returns the trial with the variants in these draws or all. Raises `VariantError`.

        Cut the trial first: that starts again from the recorded calls.
        """
        by_original = {Ref(variant.original.handle): variant for variant in variants}
        segments = [
            (pieces, state, by_original.get(state[_PIPELINE][1][0]) if chosen else None)
            for pieces, state, chosen in _segments(trial, draws)
        ]
        remade = [state for _, state, each in segments if each and each.bindings is not None]
        groups = (call[1][1] for state in remade for at, call in state.items() if at != _PIPELINE)
        await self.describe(list(filter(None, groups)))
        parts: list[range | Call] = []
        actual: dict[int, Call] = {}
        for pieces, state, variant in segments:
            wanted = {**state, **self._state(variant, state)} if variant else state
            for piece, call in pieces[:-1]:
                slot = _slot(call)
                if slot is None or wanted.get(slot, call) is call:
                    actual.update({} if slot is None else {slot: call})
                    _append(parts, piece)
            parts += [call for slot, call in wanted.items() if actual.get(slot) != call]
            actual.update(wanted)
            _append(parts, pieces[-1][0])
        await self.check_fit()
        return replace(trial, parts=parts)

    async def check_fit(self) -> None:
        """Sends what is waiting, such as new bind groups. Raises `VariantError` if invalid."""
        try:
            await self._executor.read()
        except ReplayError as error:
            raise VariantError(f"The frame's resources do not fit it. {error}") from None

    def written_by(self, variant: Variant, code: Mapping[str, str]) -> set[Ref]:
        """The buffers and views that `code` may write, wherever `swapped` has put the variant.

        Empty for a layout that is not automatic, which lets no code write more than the original.
        """
        descriptor, found = variant.original.descriptor, set()
        for stage, text in code.items() if variant.groups else ():
            writes = written_bindings(parsed(text), stage, descriptor[stage].get("entryPoint"))
            for number, given in variant.groups:
                for entry in self._descriptors[given]["entries"] if given else ():
                    if (number, int(entry["binding"])) in writes:
                        bound = entry["resource"]
                        found.add(bound if isinstance(bound, Ref) else bound["buffer"])
        return found

    async def bound_buffers(self, trial: Trial) -> list[BoundBuffer]:
        """Returns each part of a buffer that is bound at one of the trial's draws or dispatches."""
        groups = dict.fromkeys(
            (state[_PIPELINE][1][0].handle, number, call[1][1], any(call[1][2:]))
            for _, state, _ in _segments(trial, None)
            for number, call in state.items()
            if number != _PIPELINE and _PIPELINE in state and call[1][1]
        )
        found = []
        described = await self.describe([group for _, _, group, _ in groups])
        for (pipeline, number, _, dynamic), group in zip(groups, described, strict=True):
            for entry in group["entries"]:
                given, place = entry["resource"], (number, int(entry["binding"]))
                part: dict[str, Any] = {"buffer": given} if isinstance(given, Ref) else given
                offset = int(part.get("offset") or 0)
                found.append(BoundBuffer(part["buffer"].handle, offset, dynamic, pipeline, place))
        return found

    def _state(self, variant: Variant, state: Mapping[int, Call]) -> dict[int, Call]:
        """Returns the calls that set a variant's pipeline, and bind groups of its own.

        A pipeline with an automatic layout takes no other's bind groups, and no spare entry.
        """
        own: dict[int, Call] = {_PIPELINE: ("setPipeline", (variant.pipeline,))}
        for number in range(max(variant.bindings or (), default=-1) + 1):
            names = (variant.bindings or {}).get(number, {})
            given = state[number][1][1] if names and number in state else None
            if (number, given) not in variant.groups:
                listed = self._descriptors[given]["entries"] if given else []
                entries = [entry for entry in listed if int(entry["binding"]) in names]
                for binding in sorted(names.keys() - {int(e["binding"]) for e in entries}):
                    raise VariantError(
                        f"It uses '{names[binding]}', but the frame binds nothing to "
                        f"@group({number}) @binding({binding}) there."
                    )
                create = self._executor.create
                layout = create("getBindGroupLayout", number, owner=variant.pipeline)
                group = create("createBindGroup", {"layout": layout, "entries": entries})
                variant.groups[number, given] = ("setBindGroup", (number, group))
            own[number] = variant.groups[number, given]
        return own


@contextlib.contextmanager
def readable() -> Iterator[None]:
    """Turns a `WgslError` of the block into a `VariantError`."""
    try:
        yield
    except WgslError as error:
        raise VariantError(f"GPU Lens cannot read this WGSL, at {error}.") from None


def entry_of(original: Original, stage: str) -> tuple[Module, Symbol]:
    """Returns a stage's parsed module and its entry point. Raises `VariantError`."""
    with readable():
        module = parsed(original.shaders[stage].code)
    if entry := module.entry(stage, original.entry_point(stage)):
        return module, entry
    raise VariantError(f"GPU Lens cannot find its {stage} entry point.")


def _bindings(descriptor: Mapping[str, Any], code: Mapping[str, str]) -> Bindings:
    found: Bindings = {}
    for stage in filter(descriptor.get, STAGES):
        with readable():
            used = used_bindings(parsed(code[stage]), stage, descriptor[stage].get("entryPoint"))
        for (group, binding), name in used.items():
            found.setdefault(group, {})[binding] = name
    return found


def _slot(call: Call) -> int | None:
    if call[0] == "setBindGroup":
        return int(call[1][0])
    return _PIPELINE if call[0] == "setPipeline" else None


def _segments(
    trial: Trial, chosen: Container[int] | None
) -> Iterator[tuple[list[tuple[range | Call, Call]], dict[int, Call], bool]]:
    """The calls up to each draw, the pipeline and groups that it has, and whether it is chosen."""
    assert trial.outline
    draws = {place: draw for draw, place in enumerate(trial.outline.draws)}
    pieces: list[tuple[range | Call, Call]] = []
    state: dict[int, Call] = {}
    for part in trial.pieces:
        for place in part if isinstance(part, range) else [-1]:
            call = trial.source[place] if isinstance(part, range) else part
            pieces.append((range(place, place + 1) if place >= 0 else call, call))
            if (slot := _slot(call)) is not None:
                state[slot] = call
            elif place in draws:
                yield pieces, dict(state), chosen is None or draws[place] in chosen
                pieces = []
    if pieces:
        yield pieces, {}, False


def _append(parts: list[range | Call], piece: range | Call) -> None:
    last = parts[-1] if parts else None
    if isinstance(last, range) and isinstance(piece, range) and last.stop == piece.start:
        parts[-1] = range(last.start, piece.stop)
    else:
        parts.append(piece)
