"""`gpulens bench`, as a newcomer runs it from the guide."""

import json
import re
import statistics
from pathlib import Path

import pytest

GUIDE = (Path(__file__).parents[3] / "docs/python/bench.md").read_text(encoding="utf-8")
PHASES = "construct compile upload first_run warm warm_gpu readback end_to_end"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.S)


def command_with(word):
    (line,) = (line for block in blocks("sh") for line in block.splitlines() if word in line)
    return line.split()[1:]


def finish(process):
    out, err = process.communicate(timeout=240)
    return process.returncode, out, err


@pytest.mark.quick("bench")
def test_the_guides_json_command_reports_every_sample(start_gpulens):
    status, out, err = finish(start_gpulens(*command_with("--json")))
    assert status == 0, err
    result = json.loads(out)
    assert result["verified"] is True and result["output"]["checksum"] == 2 * 26_624
    conditions = result["conditions"]
    expected = {"shape": [8192], "dtype": "float32", "warmups": 5, "samples": 4, "cache_count": 1}
    assert {key: conditions[key] for key in expected} == expected
    for key in ("version", "browser", "adapter", "residency"):
        assert conditions[key]
    assert conditions["cpu_clock_step_ns"] > 0 and conditions["gpu_clock_step_ns"] > 0
    assert list(result["phases"]) == PHASES.split()
    for phase in [*result["phases"].values(), result["numpy"]]:
        times = phase["samples_ms"]
        assert phase["samples"] == len(times) == 4
        assert phase["median_ms"] == pytest.approx(statistics.median(times))
        assert 0 < phase["min_ms"] == min(times) and phase["max_ms"] == max(times)


def test_the_guides_matrix_product_runs_from_a_folder_of_its_own(start_gpulens, tmp_path):
    # As an editor on Windows would save them.
    for name, language in (("matmul.py", "python"), ("matmul.wgsl", "wgsl")):
        (tmp_path / name).write_text(blocks(language)[0], encoding="utf-8-sig", newline="\r\n")
    status, out, err = finish(start_gpulens(*command_with("matmul.py")))
    assert status == 0, err
    assert "Verified against the reference" in out and "output float32[128, 128]" in out
    assert "4: new entry for N = 256" in out and "3: reused" in out
    assert re.search(r"warm, GPU +warmed( +[\d.,e-]+){6}", out)
    assert re.search(r"^end to end( [\d.]+){7}$", out, re.M)


def test_a_wrong_output_gives_status_3_and_no_times(start_gpulens, tmp_path):
    (tmp_path / "matmul.wgsl").write_text(blocks("wgsl")[0])
    (tmp_path / "wrong.py").write_text(blocks("python")[0].replace("np.matmul", "np.multiply"))
    status, out, err = finish(start_gpulens("bench", "wrong.py", "--length", "8", "--json"))
    result = json.loads(out)
    assert (status, result["verified"], result["phases"]) == (3, False, {})
    assert "Wrong output" in err and "output[0, 0]" in err
