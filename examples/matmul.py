import math

import numpy as np

from pyengine.bench import Case

LENGTH = 128
SWEEP = (32, 64, 128, 256)


def case(length: int) -> Case:
    a, b = np.random.default_rng(0).random((2, length, length), dtype=np.float32)
    groups = math.ceil(length / 8)
    return Case(
        wgsl="matmul.wgsl",
        inputs=[a, b],
        reference=np.matmul,
        workgroups=(groups, groups),
        constants={"N": length},
        flops=2 * length**3,
    )
