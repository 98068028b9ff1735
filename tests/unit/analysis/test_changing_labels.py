import tracemalloc

import numpy as np
import pytest

from pyengine import CaptureError, load_capture
from pyengine.capture.file import save_capture
from tests.unit.analysis.synthetic import frame, layout, record


def test_a_table_of_endless_names_is_refused_in_little_memory_and_each_pass_still_reads(tmp_path):
    frames = (frame([(0, 1)], n, layout(f"token {n}")) for n in range(10_000))
    save_capture(record(frames).capture(), tmp_path / "a.gpulens")
    stream = load_capture(tmp_path / "a.gpulens").main
    tracemalloc.start()
    for table in ("cost_ms", "duration_ms", "begin_ns", "end_ns"):
        with pytest.raises(CaptureError, match=r"10,000 names.*cost_of"):
            getattr(stream, table)
    costs = stream.cost_of("token 7")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (costs[7], np.nansum(costs)) == (1, 1)
    assert peak < 2**20
