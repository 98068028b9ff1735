"""The tabs, in the order of a user's questions, and which of them have anything to give."""

from collections.abc import Container
from typing import NamedTuple

from pyengine.capture.model import WorkKind
from pyengine.protocol import Capability
from webapp.dashboard.state.dashboard import DashboardState


class Tab(NamedTuple):
    """Where a tab's code is, the question that it answers, and when it is offered."""

    #: Its folder in `tabs`.
    folder: str
    view: str
    question: str
    #: What the source has to offer, unless there are such results to show already.
    needs: Capability | None = None
    #: Their kinds, spelled out so that the first chart need not wait for their modules.
    results: tuple[str, ...] = ()


#: The page reads these from its address, so a control of such a name cannot be kept there.
_OWN_KEYS = ("scene", "timing", "attach")
_REPLAY = Capability.REPLAY
TABS = {
    "Live": Tab("live", "LiveTab", "Where does the time go?"),
    "Why": Tab("why", "WhyTab", "What should I change?", None, ("why",)),
    "CPU": Tab("cpu", "CpuTab", "Which function, and which call?", None, ("cpu",)),
    "Frame": Tab("frame", "FrameTab", "Which pass, and which draw?"),
    "Tiles": Tab("tiles", "TilesTab", "Where on the screen?", _REPLAY, ("tiles",)),
    "Kernels": Tab("kernels", "KernelsTab", "Which kernel?", _REPLAY, ("kernels",)),
    "Shader": Tab("shader", "ShaderTab", "Which line?", _REPLAY, ("lines", "try", "tune")),
    "Memory": Tab("memory", "MemoryTab", "What holds memory, and does it leak?"),
    "Compare": Tab("compare", "CompareTab", "Did my change help?"),
    "Benchmark": Tab("bench", "BenchTab", "How fast is one kernel?", Capability.BENCH, ("bench",)),
    "More": Tab("more", "MoreTab", "What else can be measured?", _REPLAY),
}
_IN_OWN_TABS = {"draws", *(kind for tab in TABS.values() for kind in tab.results)}


def without_own_tab(held: Container[str]) -> list[str]:
    """Returns the measurements that only the More tab runs, or shows since a result is `held`."""
    # Here, so that the first chart need not wait for it.
    from pyengine.measurements.registry import MEASUREMENTS

    others = (each for each in MEASUREMENTS if each.name not in _IN_OWN_TABS)
    return [each.name for each in others if each.replays or each.name in held]


def offered(state: DashboardState) -> list[str]:
    """Returns the titles of the tabs that have a result to show, or can measure one."""
    held = {measurement.kind for measurement in state.shown.recorder.measurements}
    more = without_own_tab(held) if state.past_first_chart else []
    tabs = TABS | {"More": TABS["More"]._replace(results=tuple(more))}
    return [
        title
        for title, tab in tabs.items()
        if (more or title != "More")
        and (held.intersection(tab.results) or _can_serve(state, title, tab.needs))
    ]


def _can_serve(state: DashboardState, title: str, needs: Capability | None) -> bool:
    source, shown = state.source, state.shown
    if needs is None:
        return True
    if shown.opened or source.ended or not source.can(needs):
        return False
    if needs is _REPLAY and not source.can_time:
        return False
    if not shown.kinds:
        # No pass has been seen yet. Most work draws, and only some of it computes.
        return title != "Kernels" or title == shown.tab or source.hello is None
    wanted = {"Tiles": WorkKind.GRAPHICS, "Kernels": WorkKind.COMPUTE}.get(title)
    return wanted is None or wanted in shown.kinds


def address(state: DashboardState) -> dict[str, str]:
    """Returns the query that would start the running scene as it is now."""
    scene = state.source.scene
    if scene is None:
        return {}
    moved = (c.name for c in scene.controls if scene.values[c.name] != c.default)
    values = {name: f"{scene.values[name]:.12g}" for name in moved if name not in _OWN_KEYS}
    return {"scene": scene.name, **values, **({"timing": "on"} if state.source.timing_on else {})}
