"""The probe as classic JavaScript, which can run before a page's own."""

import functools
import json
from dataclasses import asdict, dataclass, field

from gpulens._site import STATIC
from pyengine.gpu.formats import FORMATS
from pyengine.protocol import Command, encode_message
from pyengine.replay.executor import Wanted
from pyengine.replay.snapshot import LIMIT_BYTES

#: The global function through which the probe sends text. The probe removes it at once.
BINDING = "__gpulensSend"
#: Sent by a page that is held but goes on submitting: only the debugger can stop it.
STOP_REQUEST = "stop"
#: Sent to a probe that is on a `Visit`.
STAY, LEAVE = "stay", "leave"
#: The address that the probe's frames have in a stack.
PROBE_URL = "gpulens-probe.js"
_INLET = "gpulens.probe"


@dataclass(frozen=True, slots=True)
class ProbeLimits:
    """How far the probe's pools grow, for each device."""

    #: Timed passes in one frame.
    passes: int = 8192
    #: Readbacks under way. Each is for one submit, or for a few frames of an animation.
    readbacks: int = 1024
    #: Entries in each list of a context's log of loading. With 0, there is no such log.
    logged: int = 0
    #: Whether that log has what the page waits for, beside its pipelines.
    waits: bool = True


@dataclass(frozen=True, slots=True)
class Arming:
    """Settings that make the probe able to replay. They must be chosen before the page loads."""

    #: For a page that works only once: freeze this frame as it comes, before anybody asks.
    catch_frame: int | None = None
    #: How to tell where the run that holds that frame begins and ends.
    wanted: Wanted = field(default_factory=Wanted)


@dataclass(frozen=True, slots=True)
class Visit:
    """Settings for a probe in the user's browser, which keeps to one tab and then leaves."""

    #: It also leaves once it has heard nothing for this long, as when GPU Lens is killed.
    lease_s: int | None = None
    #: Whether a probe that has left a document goes on with the devices that it saw there.
    returns: bool = False


def probe_code(
    *,
    timing: bool,
    was_timed: bool,
    held: bool,
    limits: ProbeLimits,
    arming: Arming | None = None,
    visit: Visit | None = None,
) -> str:
    """Returns the JavaScript that starts the probe with these settings."""
    settings = {
        "binding": BINDING,
        "inlet": _INLET,
        "stopRequest": STOP_REQUEST,
        "timing": timing,
        "wasTimed": was_timed,
        "held": held,
        "limits": asdict(limits),
    }
    if visit:
        settings["visit"] = asdict(visit)
    if arming:
        # What the probe needs to copy a frame's resources as the frame first writes them.
        settings["replay"] = {"limit_bytes": LIMIT_BYTES, "formats": FORMATS, **asdict(arming)}
    bundle = _bundle("armed" if arming else "injected")
    call = f"((gpulensSettings) => {{\n{bundle}}})({json.dumps(settings)});"
    return f"{call}\n//# sourceURL={PROBE_URL}"


def leak_watch_code() -> str:
    """Returns the JavaScript that starts to watch what survives. Its value is the watch."""
    body = f"if (!navigator.gpu) return;\n{_bundle('leaks')}return gpulensExports.watch;"
    return f"((gpulensExports) => {{\n{body}}})({{}});\n//# sourceURL={PROBE_URL}"


def command_code(command: Command | str) -> str:
    """Returns the JavaScript that passes a command to the probe of the context that runs it."""
    text = command if isinstance(command, str) else encode_message(command)
    return f"this[Symbol.for({json.dumps(_INLET)})]?.({json.dumps(text)})"


@functools.cache
def _bundle(entry: str) -> str:
    return (STATIC / "bundles" / f"{entry}.js").read_text(encoding="utf-8")
