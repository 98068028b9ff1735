"""Knows a pass again after its engine has renumbered it, or by the label behind its plain name.

three.js ends its labels with an object's id, which counts every object of that kind made before.
So one more material turns `renderPipeline_Bloom_comp_31` into `renderPipeline_Bloom_comp_32`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pyengine.capture.model import PassInfo
from pyengine.frames.durations import names_by_label

_ID = re.compile(
    r"\b(renderPipeline_.*?|computeGroup|renderContext)_(\d+)(?=$|: | and others| #\d+$)"
)


def new_names(old: Iterable[str], new: Iterable[str]) -> dict[str, str]:
    """Returns the new name of each old one that has an id, where the match is certain.

    Ids keep their order, so names that differ in nothing else pair up if there are as many of each.
    """
    before, after = _alike(old), _alike(new)
    return {
        was: now
        for pattern, names in before.items()
        if len(names) == len(after[pattern])
        for was, now in zip(names, after[pattern], strict=True)
    }


def names_for_labels(given: Iterable[str], layouts: Iterable[Sequence[PassInfo]]) -> dict[str, str]:
    """Returns the plain name for each given name that is an engine's label of such a pass."""
    distinct = {id(passes): passes for passes in layouts}.values()
    plain = {label: name for passes in distinct for label, name in names_by_label(passes).items()}
    given = list(given)
    labels = new_names(given, plain) | {name: name for name in given if name in plain}
    return {name: plain[label] for name, label in labels.items()}


def _alike(names: Iterable[str]) -> defaultdict[str, list[str]]:
    groups = defaultdict(list)
    for name in sorted(set(names), key=lambda name: [int(n) for _, n in _ID.findall(name)]):
        if (pattern := _ID.sub(r"\1", name)) != name:
            groups[pattern].append(name)
    return groups
