"""Counts a page's WebGPU calls by method and call site, with `count_calls.js`."""

import contextlib
import functools
import json
from collections.abc import Callable
from importlib import resources
from typing import NamedTuple

from gpulens._browser.devtools import Params
from gpulens._sources.page.code.locator import Locator
from gpulens._sources.page.injector import Realm
from gpulens._sources.page.probe_code import PROBE_URL
from pyengine.analysis.lanes.methods import WEBGPU_METHODS
from pyengine.capture import codec
from pyengine.capture.tracks import CallLog, CallSite
from pyengine.gpu.formats import FORMATS

_KEY = "gpulens.calls"
#: After this long a page takes the counting out by itself, as it must if GPU Lens is killed.
LIMIT_S = 60


class _Answer(NamedTuple):
    origin_ms: float
    start_ms: float
    #: For each site: the method's name, and then the lines of its stack.
    texts: list[str]
    submits: list[tuple[float, list[tuple[int, int, float, float]]]]


class CallCounter:
    """Starts and stops the counting in each context."""

    def __init__(self, ask: Callable[..., None]) -> None:
        """`ask(channel, method, then, **params)` makes a call whose answer will be waited for."""
        self._ask = ask
        self._counting: set[Realm] = set()
        self._answers: list[str] = []

    def start(self, realm: Realm) -> None:
        """Starts counting in a context, unless it counts already."""
        if realm not in self._counting:
            self._counting.add(realm)
            self._evaluate(realm, _code())

    def stop(self) -> None:
        """Stops all the counting, and asks for the counts."""
        while self._counting:
            self._evaluate(self._counting.pop(), f"this[Symbol.for({json.dumps(_KEY)})]?.()")

    def logs(self, code: Locator) -> list[CallLog]:
        """Returns the counts that have come since the last call."""
        answers, self._answers = self._answers, []
        logs = []
        for answer in answers:
            with contextlib.suppress(codec.DecodeError):
                origin_ms, start_ms, texts, submits = codec.decode(
                    _Answer, codec.parse_json(answer), "calls"
                )
                names = (text.partition("\n")[0] for text in texts)
                sites = list(map(CallSite, names, code.sources_of(texts)))
                logs.append(CallLog(origin_ms, start_ms, sites, submits))
        return logs

    def _evaluate(self, realm: Realm, code: str) -> None:
        def answered(result: Params) -> None:
            if isinstance(value := result.get("result", {}).get("value"), str):
                self._answers.append(value)

        where = {"contextId": realm.context, "disableBreaks": True}
        self._ask(realm.channel, "Runtime.evaluate", answered, expression=code, **where)


@functools.cache
def _code() -> str:
    function = (resources.files(__package__) / "count_calls.js").read_text(encoding="utf-8")
    methods, limit_ms = sorted(WEBGPU_METHODS), LIMIT_S * 1000
    settings = json.dumps(
        {"key": _KEY, "methods": methods, "formats": FORMATS, "limitMs": limit_ms}
    )
    return f"({function.rstrip().removesuffix(';')})({settings})\n//# sourceURL={PROBE_URL}"
