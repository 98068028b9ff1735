"""A real build's map reads as it does in the reference reader."""

import json
import random
import subprocess
from pathlib import Path

from gpulens._sources.page.code.mappings import Mappings
from tests.browser.vite import tool_packages, vite_build

HERE = Path(__file__).parent


def test_random_places_of_a_minified_build_agree_with_trace_mapping():
    (script,) = (vite_build(HERE / "flock") / "assets").glob("index-*.js")
    data = json.loads(script.with_suffix(".js.map").read_text(encoding="utf-8"))
    lines = script.read_text(encoding="utf-8").splitlines()
    chance = random.Random(1)
    rows = chance.choices(range(len(lines)), list(map(len, lines)), k=3000)
    places = [(row, chance.randrange(len(lines[row]))) for row in rows]
    answer = subprocess.check_output(
        ["node", HERE / "oracle.cjs", tool_packages()], input=json.dumps([data, places]).encode()
    )
    mappings = Mappings(data["mappings"])
    mapped = [pair for pair in zip(places, json.loads(answer), strict=True) if pair[1]["source"]]
    assert len(mapped) > 2000
    for place, expected in mapped:
        source, line, column, name = mappings.find(*place)
        assert expected == {
            "source": data["sources"][source],
            "line": line + 1,
            "column": column,
            "name": data["names"][name] if name >= 0 else None,
        }
