"""Objects that WebGPU refuses take no memory. The browser tests hold the rules to a real device."""

import pytest

from pyengine.probe.allocations import Allocations
from tests.unit.analysis.synthetic import frame

LIMITS = (2**28, 8192, 8192, 2048, 256, 0)


@pytest.mark.parametrize(
    ("kind", "shape", "size_bytes"),
    [
        pytest.param("buffer", [2**28, 0x80], 2**28, id="the largest buffer"),
        pytest.param("buffer", [2**28 + 4, 0x80], 0, id="a buffer over the limit"),
        pytest.param("buffer", [2**28 + 4], 2**28 + 4, id="from a script that gave no usage"),
        pytest.param("buffer", [64, 0x81], 0, id="mappable storage"),
        pytest.param("texture", [8193, 1, 1, "r8unorm", 1, 1, "2d", 4], 0, id="too wide"),
        pytest.param("texture", [4, 4, 1, "r8unorm", 3, 1, "2d", 4], 21, id="every mip level"),
        pytest.param("texture", [4, 4, 1, "r8unorm", 4, 1, "2d", 4], 0, id="a level too many"),
        pytest.param("texture", [6, 4, 1, "bc1-rgba-unorm", 1, 1, "2d", 4], 0, id="half a block"),
        pytest.param("query set", [8 * 4097, 0], 0, id="too many queries"),
    ],
)
def test_a_refused_object_is_not_counted(kind, shape, size_bytes):
    allocations, raw = Allocations(limits=LIMITS), frame([(0, 1)])
    allocations.take([["made", 1, kind, "", "", *shape], ["frame", 0, 0, 0, 0]])
    allocations.attach([raw])
    assert (raw.usage.peak_bytes, raw.usage.resources_created) == (size_bytes, bool(size_bytes))
