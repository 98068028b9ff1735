"""Joins the probe's modules into one classic script, which can run before a page's own."""

import functools
import graphlib
import json
import re
from dataclasses import asdict, dataclass

from pyengine.protocol import Command, encode_message
from webapp.host.site import STATIC
from webapp.host.sources.page.workers import gate_line

#: The global function through which the probe sends text. The probe removes it at once.
BINDING = "__gpulensSend"
#: Sent by a page that is held but goes on submitting: only the debugger can stop it.
STOP_REQUEST = "stop"
_INLET = "gpulens.probe"

_IMPORT = re.compile(r'^import \{[^}]*\} from "[./\w]*/([\w-]+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ProbeLimits:
    """How far the probe's pools grow, for each device."""

    #: Timed passes in one frame.
    passes: int = 8192
    #: Readbacks under way. Each is for one submit, or for a few frames of an animation.
    readbacks: int = 1024


def probe_script(*, timing: bool, was_timed: bool, held: bool, limits: ProbeLimits) -> str:
    settings = {
        "binding": BINDING,
        "inlet": _INLET,
        "stopRequest": STOP_REQUEST,
        "workerGate": gate_line(),
        "timing": timing,
        "wasTimed": was_timed,
        "held": held,
        "limits": asdict(limits),
    }
    return (
        f'(() => {{\n"use strict";\n{_joined_modules()}\n'
        f"startProbe({json.dumps(settings)});\n}})();\n//# sourceURL=gpulens-probe.js"
    )


def command_script(command: Command) -> str:
    return f"this[Symbol.for({json.dumps(_INLET)})]?.({json.dumps(encode_message(command))})"


@functools.cache
def _joined_modules() -> str:
    """Each module after those it imports. They share one scope, so their names must differ."""
    paths = sorted((STATIC / "probe").glob("*/*.js"))
    sources = {path.name: path.read_text(encoding="utf-8") for path in paths}
    imports = {name: _IMPORT.findall(source) for name, source in sources.items()}
    order = graphlib.TopologicalSorter(imports).static_order()
    return "\n".join(_EXPORT.sub("", _IMPORT.sub("", sources[name])) for name in order)
