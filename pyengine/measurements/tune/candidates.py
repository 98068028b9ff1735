"""Lists the workgroup sizes and constants to try, likeliest first."""

import itertools
import math
from collections.abc import Mapping, Sequence

from pyengine.measurements.lines.shaders import choices
from pyengine.measurements.tune.saved import Candidate
from pyengine.replay.executor import OptionError
from pyengine.replay.rewrites.workgroups import Kernel
from pyengine.replay.variant import VariantError, entry_of
from pyengine.shader.compute import workgroup
from pyengine.shader.compute.workgroup import Size

# Likeliest first. Every device allows the first four, except in compatibility mode.
_THREADS = (128, 256, 64, 32, 512, 1024)
#: More than this need a limit that few pages ask for, so they are tried in fewer shapes.
_USUAL_MOST_THREADS = 256
_SIDES = [2**power for power in range(11)]


def candidates(
    kernel: Kernel, extent: Size | None, values: Mapping[str, Sequence[float]]
) -> list[Candidate]:
    """Returns all but the kernel as it is. With no `extent`, it keeps its size."""
    others = [size for size in sizes(extent, kernel.size) if size != kernel.size] if extent else []
    chosen = [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]
    found, crossed = [], []
    for constants in filter(None, chosen):
        try:
            size = kernel.size_with(by_key(kernel, constants))
        except VariantError:
            error = "These values give it no workgroup size."
            found.append(Candidate(kernel.size, constants, error=error))
        else:
            found.append(Candidate(size, constants))
            crossed.append(constants)
    # The user's list for a constant that gives the size is the list of sizes.
    if any(each.workgroup_size != kernel.size for each in found if not each.error):
        return found
    found += [Candidate(size, {}) for size in others]
    return found + [Candidate(size, each) for size in others for each in crossed]


def sizes(extent: Size, own: Size) -> list[Size]:
    """Returns sizes whose sides are powers of two, for a grid of so many threads."""
    xs, ys, zs = ([side for side in _SIDES if side < 2 * threads] for threads in extent)
    every = itertools.product(xs, ys, [z for z in zs if z in (1, 4, own[2])])

    def skew(size: Size) -> float:
        even = workgroup.shaped(math.prod(size), extent)
        # Neighbours along x are mostly neighbours in memory, so a wide shape comes first.
        return sum(abs(math.log2(a / b)) for a, b in zip(size, even, strict=True)) + (
            size[0] < even[0]
        )

    def is_wanted(size: Size) -> bool:
        threads = math.prod(size)
        return threads in _THREADS and (threads <= _USUAL_MOST_THREADS or skew(size) <= 2)

    return sorted(filter(is_wanted, every), key=lambda s: (skew(s), _THREADS.index(math.prod(s))))


def by_key(kernel: Kernel, constants: Mapping[str, float]) -> dict[str, float]:
    """Returns the constants as a pipeline takes them. Raises `OptionError` for an unknown name."""
    keys = workgroup.overrides(entry_of(kernel.original, "compute")[0])
    for name in constants.keys() - keys.keys():
        raise OptionError(
            f"The kernel's shader has no override constant '{name[:80]}'. {choices(list(keys))}"
        )
    return {keys[name]: value for name, value in constants.items()}
