"""The probe as one classic script, which can run before a page's own."""

import functools
import json
from dataclasses import asdict, dataclass

from pyengine.protocol import Command, encode_message
from webapp.host.site import STATIC

#: The global function through which the probe sends text. The probe removes it at once.
BINDING = "__gpulensSend"
#: Sent by a page that is held but goes on submitting: only the debugger can stop it.
STOP_REQUEST = "stop"
_INLET = "gpulens.probe"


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
        "timing": timing,
        "wasTimed": was_timed,
        "held": held,
        "limits": asdict(limits),
    }
    call = f"((gpulensSettings) => {{\n{_bundle('injected')}}})({json.dumps(settings)});"
    return f"{call}\n//# sourceURL=gpulens-probe.js"


def command_script(command: Command) -> str:
    return f"this[Symbol.for({json.dumps(_INLET)})]?.({json.dumps(encode_message(command))})"


@functools.cache
def _bundle(entry: str) -> str:
    return (STATIC / "bundles" / f"{entry}.js").read_text(encoding="utf-8")
