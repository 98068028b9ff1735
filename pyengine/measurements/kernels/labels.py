"""What a runtime's labels say of a kernel's calls: the model's nodes, and their tensors' shapes."""

import re
from collections.abc import Iterable

from pyengine.replay.frame import Pipeline, RecordedFrame
from pyengine.replay.outline import Dispatch

# Such as `[1, 384, 768]`, `(384,768)` and `1x384x768`.
_TENSOR = re.compile(
    r"[\[({] ?(\d{1,9}(?:, ?\d{1,9}){1,7}) ?[\])}]"
    r"|(?<![\da-z])(\d{1,9}(?:x\d{1,9}){1,7})(?![\da-z])"
)


def node_label(recorded: RecordedFrame, dispatch: Dispatch, pass_label: str, kernel: str) -> str:
    """Returns the nearest label of a dispatch that says more than its kernel's name, if any does.

    `pass_label` is empty unless the pass runs only that kernel.
    """
    used = recorded.pipelines.get(dispatch.pipeline, Pipeline()).groups
    groups = (group for at, group in dispatch.bind_groups.items() if used is None or at in used)
    # Most bind groups' labels only say what they bind. A node's has a path, or shapes.
    bound = (recorded.labels.get(group, "") for group in groups)
    telling = (label for label in bound if "/" in label or _shapes(label))
    labels = (dispatch.debug_group, pass_label, *telling)
    return next((label for label in labels if label and label != kernel), "")


def nodes_in(labels: Iterable[str]) -> tuple[str, ...]:
    """Returns each label once."""
    return tuple(dict.fromkeys(filter(None, labels)))


def tensors_in(kernel: str, labels: Iterable[str]) -> tuple[tuple[int, ...], ...]:
    """Returns the shapes that the labels spell out, unless they disagree, or else the name's."""
    found = {_shapes(label) for label in set(labels)} - {()} or {_shapes(kernel)}
    return found.pop() if len(found) == 1 else ()


def _shapes(label: str) -> tuple[tuple[int, ...], ...]:
    texts = ("".join(groups) for groups in _TENSOR.findall(label))
    return tuple(tuple(map(int, re.findall(r"\d+", text))) for text in texts)
