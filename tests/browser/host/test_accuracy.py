"""`doctor --accuracy` on a real browser. Its verdicts are tested in tests/unit/replay/simulated."""

import json

from gpulens._tasks.accuracy import checks
from tests.unit.released.stand_ins import run_command


def test_every_measurement_gets_a_figure_and_the_status_follows_the_verdicts(monkeypatch):
    monkeypatch.setattr(checks, "SECONDS", 0.01)
    status, text = run_command("doctor", "--accuracy", "--json")
    found = {each["subject"]: each for each in json.loads(text)["checks"][5:]}
    measurements = "record draws tiles hidden lines try why kernels tune"
    assert [subject.split()[-1] for subject in found] == measurements.split()
    assert all(" reads " in found[name]["found"] for name in ("draws", "lines", "kernels", "tune"))
    assert status == 3 * any(each["verdict"] == "failed" for each in found.values())
