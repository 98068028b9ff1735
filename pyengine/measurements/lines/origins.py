"""Finds the user's line behind each line of a shader that an engine generated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pyengine.capture import codec
from pyengine.capture.location import CodeLocation
from pyengine.replay.frozen import FrozenFrame
from pyengine.replay.variant import Shader
from pyengine.shader.tokens import LINE_BREAK


@dataclass(frozen=True, slots=True)
class _Origins:
    #: What an engine wrote, in order: a line's text, and the stacks of its nodes, innermost first.
    lines: tuple[tuple[str, list[str]], ...] = ()
    #: The stack that made the engine build the shader, such as a call of `render`.
    caller: str = ""


async def line_sources(frame: FrozenFrame, shader: Shader) -> dict[int, CodeLocation]:
    """Returns the source of each line by its number: see `static/probe/engines/tsl.js`."""
    (module,) = await frame.pipelines.describe([shader.module])
    origins = codec.decode(_Origins, module.get("origins") or {}, "the shader's origins")
    stacks = list({origins.caller, *(stack for _, own in origins.lines for stack in own)})
    found = dict(zip(stacks, await frame.executor.sources_of(stacks), strict=True))
    # The engine's own statements have no line of the user's in their stacks but the caller's.
    sources = {stack: line for stack, line in found.items() if line != found[origins.caller]}
    written = [(text, _innermost(map(sources.get, own))) for text, own in origins.lines]
    return matched(shader.code, written)


def _innermost(sources: Iterable[CodeLocation | None]) -> CodeLocation | None:
    """Returns the first of the locations that is known.

    The body of a `Loop` or an `If` has no name, so it takes that of the function around it.
    """
    own = list(filter(None, sources))
    around = (each.function for each in own if each.function and each.file == own[0].file)
    return replace(own[0], function=next(around, "")) if own else None


def matched(
    code: str, written: Sequence[tuple[str, CodeLocation | None]]
) -> dict[int, CodeLocation]:
    """Finds the written lines in the code. Like lines pair up in order, if none is missing."""
    sources = defaultdict(list)
    for text, source in written:
        sources[text].append(source)
    texts = [line.strip().removesuffix(";") for line in LINE_BREAK.split(code)]
    counts, found = Counter(texts), {}
    for text, own in sources.items():
        if len(own) != counts[text]:
            sources[text] = [own[0] if len(set(own)) == 1 else None] * counts[text]
    turns = {text: iter(own) for text, own in sources.items()}
    for number, text in enumerate(texts, 1):
        if text in turns and (source := next(turns[text])):
            found[number] = source
    return found
