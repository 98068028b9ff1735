"""A leak in words."""

from pyengine.analysis.usage.piles import Leak
from pyengine.analysis.usage.retention import HEAP
from pyengine.gpu.ledger import TYPES
from pyengine.present.model import NAME_LIMIT
from pyengine.present.units import shortened, size


def leak_text(leak: Leak, each: str = "frame") -> str:
    """Returns a sentence such as "Leak: 262 kB a frame, in 256x256 r32float textures of Radar"."""
    name = shortened(leak.name, NAME_LIMIT)
    if leak.type == HEAP:
        what = f", in {leak.shape}s" if leak.shape else ""
        who = f", allocated by {name}" if name else ""
        return f"Leak: {size(leak.bytes_per_frame or 0)} of JavaScript heap a {each}{what}{who}."
    objects = f"{leak.shape} {leak.type}s".strip() + (f" '{name}'" if name else "")
    objects += f" of {shortened(leak.object, NAME_LIMIT)}" if leak.object else ""
    if leak.bytes_per_frame is None:
        text = f"Leak: {objects} pile up, {_pace(leak.objects_per_frame or 0, each)}"
    else:
        text = f"Leak: {size(leak.bytes_per_frame)} a {each}, in {objects}"
    others = " and ".join(f"{kind}s" for kind in leak.along_with)
    return text + (f", along with {others}." if others else ".")


def advice(leak: Leak) -> str:
    """Returns a sentence on how to mend the leak."""
    if leak.type == HEAP:
        return (
            "Something keeps what it allocates: put a limit on that list, map or set of listeners."
        )
    if leak.type in TYPES:
        return "Make one and reuse it, or free each when it is replaced: destroy() or dispose()."
    return "Make each once and reuse it, or drop the references to the old ones."


def _pace(per_frame: float, each: str) -> str:
    if per_frame and round(1 / per_frame) > 1:
        return f"one in {round(1 / per_frame):,} {each}s"
    return f"{round(per_frame):,} a {each}"
