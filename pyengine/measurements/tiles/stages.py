"""The replays that each differ from a render pass in one operation, and so give its cost."""

from dataclasses import replace

from pyengine.measurements.tiles.saved import StageType
from pyengine.replay.targets import DEPTH_LOADS, DEPTH_STORES, LOADS, Targets
from pyengine.replay.trial import Trial

# WebGPU has no "don't care", so a load can only be set against a clear, and the reverse.
_SWAPS = {
    StageType.LOAD_COLOR: (("loadOp",), "load", "clear"),
    StageType.LOAD_DS: (DEPTH_LOADS, "load", "clear"),
    StageType.CLEAR: (LOADS, "clear", "load"),
    StageType.STORE_COLOR: (("storeOp",), "store", "discard"),
    StageType.STORE_DS: (DEPTH_STORES, "store", "discard"),
}


def without_each_stage(empty: Trial, targets: Targets) -> dict[StageType, Trial]:
    """Returns a trial for each stage that the pass has: `empty` without that stage.

    `empty` has an empty scissor: with pixels, a cleared depth would change the drawing too.
    """
    variants = {stage: targets.swapped(*swap) for stage, swap in _SWAPS.items()}
    variants[StageType.BLIT] = targets.unresolved()
    trials = {
        stage: replace(empty, descriptor=variant.descriptor)
        for stage, variant in variants.items()
        if list(variant) != list(targets)
    }
    if empty.outline and empty.outline.draws:
        trials[StageType.BINNING] = empty.prefix(0)
    return {stage: trials[stage] for stage in StageType if stage in trials}
