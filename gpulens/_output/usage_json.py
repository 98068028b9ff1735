"""Counts, memory and errors in the JSON of `report` and `compare`."""

import math
from typing import Any

from pyengine.analysis.usage import counts
from pyengine.capture.codec import encode
from pyengine.capture.usage import DEVICE_LOST
from pyengine.compare.budgets import Subject
from pyengine.compare.figures import FigureChange


def usage_json(subject: Subject) -> dict[str, Any]:
    return {
        "counts": _counts(subject.counts)
        | {"passes": [{"name": name} | _counts(own) for name, own in subject.pass_counts.items()]},
        "memory": _memory(subject),
        "errors": _errors(subject),
    }


def _counts(counted: counts.Counts) -> dict[str, Any]:
    inexact = {key: count for key, count in counted.items() if not count.exact}
    bounds = {f"{key}_at_least": count.least for key, count in inexact.items()}
    bounds |= {f"{key}_at_most": c.most for key, c in inexact.items() if math.isfinite(c.most)}
    return {key: count.value for key, count in counted.items()} | bounds


def _memory(subject: Subject) -> dict[str, Any] | None:
    if (memory := subject.memory) is None:
        return None
    keys = ("live_bytes", "peak_bytes", "growth_bytes_per_frame", "collected", "collected_bytes")
    return {k: encode(getattr(memory, k)) for k in (*keys, "by_type", "objects")}


def _errors(subject: Subject) -> dict[str, Any] | None:
    if (faults := subject.faults) is None:
        return None
    kinds = {"validation": "validation", "out_of_memory": "out-of-memory", "internal": "internal"}
    kinds["devices_lost"] = DEVICE_LOST
    totals = {key: sum(f.count for f in faults if f.kind == kind) for key, kind in kinds.items()}
    return totals | {"messages": encode(faults)}


def figure_json(change: FigureChange) -> dict[str, Any]:
    sides = {"a": change.a.value, "b": change.b.value, "change": change.difference}
    if change.by_direct_calls:
        sides |= {"a_direct": change.a.direct, "b_direct": change.b.direct}
    return {"name": change.name, "unit": change.unit.value, **sides, "gate": encode(change.gate)}
