"""What a frame made, uploaded and held in memory, and the errors that WebGPU raised."""

import re
from collections import Counter
from dataclasses import dataclass, fields

#: So many labels get a row of their own in one stream. The rest share `OTHERS`.
MOST_HOLDINGS = 1024
OTHERS = "(other labels)"
UNLABELLED = "(no label)"

_SERIAL = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){2,}|\d+")


def family(name: str) -> str:
    """The label with `#` for each number or id: the name that a numbered series shares."""
    return _SERIAL.sub("#", name)


def _refuse_negatives(record: "Holding | Usage | Fault") -> None:
    for each in fields(record):
        if type(value := getattr(record, each.name)) is int and value < 0:
            raise ValueError(f"{each.name} is negative")


@dataclass(frozen=True, slots=True)
class Holding:
    """The objects of one label and type, at the end of a frame."""

    name: str
    #: "buffer", "texture", "canvas" or "query set".
    type: str
    count: int = 0
    bytes: int = 0
    #: The most at any moment of the frame.
    peak_bytes: int = 0
    #: Freed by the garbage collector and not by `destroy()`, since the device was made.
    collected: int = 0
    collected_bytes: int = 0
    #: The line that made them, and then its callers. Empty if none was sampled.
    made_at: str = ""

    def __post_init__(self) -> None:
        _refuse_negatives(self)


@dataclass(frozen=True, slots=True)
class Usage:
    """What was uploaded and created since the frame before, and the memory that is held."""

    upload_bytes: int = 0
    pipelines_created: int = 0
    bind_groups_created: int = 0
    #: Buffers, textures and query sets.
    resources_created: int = 0
    live_bytes: int = 0
    #: The most at any moment of the frame.
    peak_bytes: int = 0
    #: Frames share the tuple, and its items, while those stay the same.
    holdings: tuple[Holding, ...] = ()

    def __post_init__(self) -> None:
        _refuse_negatives(self)


@dataclass(frozen=True, slots=True)
class Fault:
    """WebGPU errors with one message, or lost devices."""

    #: One of `FAULT_KINDS`.
    kind: str
    #: Empty for those whose message was not kept.
    message: str
    count: int = 1
    #: One of the page's own error scopes took it.
    caught: bool = False

    def __post_init__(self) -> None:
        if self.kind not in FAULT_KINDS:
            raise ValueError(f"kind should be one of {', '.join(FAULT_KINDS)}")
        _refuse_negatives(self)


DEVICE_LOST = "device-lost"
FAULT_KINDS = ("validation", "out-of-memory", "internal", DEVICE_LOST)
_MOST_MESSAGES = 32
_LONGEST_MESSAGE = 1000


def with_faults(known: list[Fault], new: list[Fault]) -> list[Fault]:
    """Returns both lists merged. All are counted, but only the first messages are kept."""
    counts: Counter[tuple[str, str, bool]] = Counter()
    for fault in (*known, *new):
        key = fault.kind, fault.message[:_LONGEST_MESSAGE], fault.caught
        if key not in counts and len(counts) >= _MOST_MESSAGES:
            key = fault.kind, "", fault.caught
        counts[key] = min(counts[key] + fault.count, 2**53)
    return [Fault(kind, text, count, caught) for (kind, text, caught), count in counts.items()]


def quoted_resource(name: str) -> str:
    """Returns a buffer's or a texture's name for a sentence.

    A label gets quotes. The description that stands in for a missing label gets none.
    """
    is_description = re.fullmatch(r"a buffer of [\d,]+ bytes|a [\w-]+ texture of \d+x\d+", name)
    return name if is_description or name in (UNLABELLED, OTHERS) else f"'{name}'"
