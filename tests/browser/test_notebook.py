"""The example notebook, in a real kernel, on a wheel that is installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

FACTS = """
import asyncio, json, sys

results = dict(capture=capture, why=why, draws=draws, tiles=tiles, kernels=kernels)
results |= dict(sweep=sweep, comparison=comparison)
for name, result in results.items():
    result.save(f"{name}.html")
why.save("why.gpulens")
ours = [m for name, m in sys.modules.items() if name.startswith(("gpulens", "pyengine", "webapp"))]
facts = {
    "loop": asyncio.get_running_loop().is_running(),
    "files": [module.__file__ for module in ours],
    "frames": capture.frames,
    "verified": [result.verified for result in (why, draws, tiles, kernels)],
    "kept": [each.kind for each in gpulens.load_capture("why.gpulens").measurements],
    "gated": comparison.gate is not None,
    "more": {each.name: each.change for each in comparison.figures if each.change},
    "swept": [list(point.passes) for point in sweep.points],
    "tables": {name: each.to_dataframe().to_dict("list") for name, each in results.items()},
}
print(json.dumps(facts))
"""
#: Jupyter's stop button sends the kernel this signal.
STEPS = """
import os, signal

def steps(page):
    os.kill(os.getpid(), signal.SIGINT)
"""
INTERRUPTED = """
import threading

try:
    gpulens.record(page, frames=1_000_000, steps="steps.py")
except KeyboardInterrupt:
    print("stopped")
for thread in threading.enumerate():
    if thread.name == "gpulens":
        thread.join()
"""


@pytest.fixture(scope="module")
def folder(installed, tmp_path_factory):
    """Where it has run. A cell that raises fails here."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("copy") / "examples") / "notebook"
    (folder / "steps.py").write_text(STEPS)
    # The same page with fewer pixels, which a software adapter draws sooner.
    script = folder.parent / "game/main.js"
    script.write_text(script.read_text().replace("[320, 180]", "[160, 96]"))
    notebook = nbformat.read(folder / "profile.ipynb", 4)
    notebook.cells += map(nbformat.v4.new_code_cell, (INTERRUPTED, FACTS))
    nbformat.write(notebook, folder / "profile.ipynb")
    execute = [sys.executable, "-c", "from nbclient.cli import main; main()"]
    own = {name: str(folder / "jupyter") for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")}
    subprocess.run(
        [*execute, "--inplace", "profile.ipynb"],
        cwd=folder,
        env={**os.environ, **own, "PYTHONPATH": str(installed)},
        check=True,
    )
    return folder


@pytest.fixture(scope="module")
def cells(folder):
    return [c for c in nbformat.read(folder / "profile.ipynb", 4).cells if c.cell_type == "code"]


@pytest.fixture(scope="module")
def facts(cells):
    return json.loads("".join(output.text for output in cells[-1].outputs))


def test_it_runs_from_the_wheel_inside_the_kernels_event_loop(facts, installed):
    assert facts["loop"] and len(facts["files"]) > 50
    assert all(Path(file).is_relative_to(installed) for file in facts["files"])


def test_record_and_the_replays_find_what_the_page_draws(facts):
    capture, draws, tiles, kernels = map(
        facts["tables"].get, ("capture", "draws", "tiles", "kernels")
    )
    assert facts["frames"] == 40 and set(capture["name"]) == {"move", "main"}
    assert facts["verified"] == [True] * 4 and facts["kept"] == ["why"]
    assert (draws["pipeline"], draws["triangles"]) == (["sky", "ground"], [2, 2])
    assert (tiles["x"], tiles["y"]) == ([0, 40, 80, 120] * 2, [0] * 4 + [48] * 4)
    assert (kernels["name"], kernels["calls"]) == (["orbit"], [1])
    assert list(facts["tables"]["why"])[:4] == ["pass_name", "draw", "kind", "saving_ms"]


def test_sweep_times_every_value_and_comparison_finds_the_added_lights(facts):
    sweep = facts["tables"]["sweep"]
    assert sweep["lights"] == [16, 64, 256] and all(time > 0 for time in sweep["gpu_ms"])
    assert facts["swept"] == [["move", "main"]] * 3
    assert facts["gated"] and facts["more"] == {"memory": (256 - 32) * 8}


def test_results_show_as_tables_and_charts_and_print_nothing_else(cells, folder):
    outputs = {cell.source.splitlines()[-1]: cell.outputs for cell in cells}
    for name, picture in {
        "capture": "<svg",
        "draws": "<table",
        "tiles": "<img",
        "kernels": "<table",
        "sweep": 'class="marks"',
        "comparison": 'class="marks"',
    }.items():
        (shown,) = outputs[name]
        assert picture in shown.data["text/html"] and shown.data["text/plain"][:9] == "<gpulens."
        assert picture in (folder / f"{name}.html").read_text(encoding="utf-8")


def test_stop_button_ends_a_recording_and_leaves_the_kernel_alive(cells):
    assert "".join(output.text for output in cells[-2].outputs) == "stopped\n"
