"""Leaks of each kind are named with the user's line, and what only looks like one is not."""

import json
from pathlib import Path

import gpulens
from gpulens._cli.app import run
from tests.browser.vite import vite_build

HERE = Path(__file__).parent


def line_of(path: str, mark: str) -> int:
    lines = (HERE / path).read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def test_textures_views_and_heap_are_told_from_loading_garbage_and_a_full_history(tmp_path, capsys):
    capture = str(tmp_path / "leaks.gpulens")
    assert run(["record", f"{HERE}/piles/index.html?leak", "--frames", "40", "-o", capture]) == 0
    capsys.readouterr()
    assert run(["report", capture, "--json"]) == 0
    memory = json.loads(capsys.readouterr().out)["memory"]
    found = [(e["type"], e["shape"], e["source"]["line"]) for e in memory["leaks"]]
    assert found == [
        (kind, shape, line_of("piles/main.js", kind))
        for kind, shape in (("texture", "64x32 rgba8unorm"), ("view", ""), ("heap", "Float32Array"))
    ]
    assert memory["leaks"][2]["name"] == "remember"
    sources = {each["name"]: each["source"] for each in memory["objects"]}
    assert sources["trail"] == memory["leaks"][0]["source"]
    assert (sources["level"]["file"], sources["level"]["function"]) == ("main.js", "load")


def test_why_names_the_line_and_the_mesh_of_a_texture_that_three_js_makes_later():
    result = gpulens.why(vite_build(HERE / "radar"), seconds=1)
    (leak,) = (each for each in result.problems if each.kind == "leak")
    assert (leak.area, leak.object) == ("memory", "Radar")
    assert str(leak.source) == f"src/radar.ts:{line_of('radar/src/radar.ts', 'texture')}"
    assert "64x64 rgba8unorm textures of Radar" in leak.text
