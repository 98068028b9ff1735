"""Variants of a pipeline in which one stage does next to nothing."""

from pyengine.replay.variant import Original, Pipelines, Variant, entry_of
from pyengine.shader.editing.flat import empty_kernel, flat_fragment


async def flattened(pipelines: Pipelines, original: Original) -> Variant:
    """Builds one that puts constant colours on the same pixels. Raises `VariantError`."""
    alpha = bool((original.descriptor.get("multisample") or {}).get("alphaToCoverageEnabled"))
    code = flat_fragment(*entry_of(original, "fragment"), keep_alpha=alpha)
    return await pipelines.vary(original, {"fragment": code})


async def emptied(pipelines: Pipelines, original: Original) -> Variant:
    """Builds one with an empty kernel. Raises `VariantError`."""
    return await pipelines.vary(original, {"compute": empty_kernel(*entry_of(original, "compute"))})
