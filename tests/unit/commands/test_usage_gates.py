"""Budgets and comparisons of counts and memory, from the command line."""

import json

import pytest

from gpulens._cli.app import run
from pyengine.capture.file import save_capture
from pyengine.capture.model import PassInfo
from pyengine.capture.usage import Fault
from pyengine.compare.figures import Unit
from pyengine.compare.quantities import parse_amount
from pyengine.gpu.ledger import MemoryLedger
from pyengine.protocol import Faults
from tests.unit.analysis.synthetic import DATA, frames_costing, record

OLD = DATA / "version-1.gpulens"


@pytest.fixture
def capture(tmp_path):
    def save(name="main", draws=412, live=20_000_000, leak=0, faults=(), **more):
        passes = (PassInfo(name, draws=draws, triangles=9000, **more),)
        frames, ledger = (
            frames_costing([[1 + n % 3 / 1000] for n in range(60)], passes),
            MemoryLedger(),
        )
        ledger.add("sky", "texture", "sky", live)
        for raw in frames:
            ledger.add(raw.number, "buffer", "trail\x1b", leak, "main.js:7")
            raw.usage = ledger.end_frame()
        recorder = record(frames)
        recorder.feed(Faults(list(faults)))
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.gpulens"
        save_capture(recorder.capture(), path)
        return path

    return save


@pytest.fixture
def gpulens(capsys):
    return lambda *arguments: (run(list(map(str, arguments))), "".join(capsys.readouterr()))


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("80MB", 80e6),
        (" 1.5 gib", 1.5 * 2**30),
        ("0", 0),
        ("1,048,576", 2**20),
        ("1 MiB/frame", 2**20),
        ("1e6", 1e6),
        (".5kB", 500),
    ],
)
def test_a_size_is_read_as_users_type_it(text, size):
    assert parse_amount(text, Unit.BYTES) == size


@pytest.mark.parametrize(
    "budget", ["memory=512M", "memory=1,5GB", "memory=-1", "draws=5ms", "draws=nan", "draws="]
)
def test_an_unclear_amount_is_refused(gpulens, capture, budget):
    status, text = gpulens("report", capture(), "--budget", budget)
    assert status == 2 and f"'{budget}' should be" in text


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ("draws=412", 0),
        ("draws=411", 1),
        ("triangles=9k", 0),
        ("triangles=8,999", 1),
        ("memory=20MB", 0),
        ("memory=19MiB", 1),
        ("memory-growth=0", 0),
        ("errors=0", 0),
    ],
)
def test_a_count_is_held_to_its_budget_exactly(gpulens, capture, budget, status):
    assert gpulens("report", capture(), "--budget", budget)[0] == status


def test_a_pass_keeps_its_name(gpulens, capture):
    status, text = gpulens("report", capture(name="draws"), "--budget", "draws=2")
    assert status == 0 and "draws takes 1.00 ms" in text


def test_indirect_triangles_pass_no_budget_but_the_direct_ones_can_fail_it(gpulens, capture):
    path = capture(indirect_draws=1)
    counts = json.loads(gpulens("report", path, "--json")[1])["counts"]
    assert (counts["draws"], counts["triangles"], counts["triangles_at_least"]) == (412, None, 9000)
    assert [gpulens("report", path, "--budget", f"triangles={n}")[0] for n in (9000, 8999)] == [
        4,
        1,
    ]


def test_the_report_names_a_leak_and_the_errors(gpulens, capture):
    faults = [Fault("validation", "Bad\nbuffer", 3), Fault("device-lost", "Hung")]
    status, text = gpulens("report", capture(leak=2**20, faults=faults))
    assert status == 0 and "\x1b" not in text
    assert "grows by 1.05 MB (1,048,576 bytes) a frame. Made at main.js:7." in text
    assert "3 validation errors, 1 lost device" in text and "Bad buffer" in text


def test_an_older_capture_shows_the_new_figures_as_not_recorded(gpulens, capture):
    report = json.loads(gpulens("report", OLD, "--json")[1])
    assert report["memory"] is report["errors"] is None
    assert report["counts"]["triangles"] is report["counts"]["upload_bytes"] is None
    assert "triangles not recorded" in gpulens("report", OLD)[1]
    assert gpulens("report", OLD, "--budget", "memory=1GB")[0] == 4
    assert gpulens("compare", OLD, capture(), "--force", "--gate", "memory")[0] == 4


def test_counts_and_memory_gate_only_when_asked(gpulens, capture):
    a, b = capture(), capture(draws=530, live=100_000_000)
    assert gpulens("compare", a, b, "--fail-above", "5%")[0] == 0
    status, text = gpulens("compare", a, b, "--gate", "draws,memory")
    assert status == 1 and "FAIL: draws 412 to 530, memory +80 MB." in text
    assert gpulens("compare", b, a, "--gate", "draws", "--gate", "memory")[0] == 0
    assert gpulens("compare", a, b, "--gate", "draws", "--fail-above", "30%")[0] == 0
    assert gpulens("compare", a, b, "--gate", "triangles")[0] == 0
    assert gpulens("compare", a, b, "--gate", "drawz")[0] == 2
    rows = json.loads(gpulens("compare", a, b, "--json")[1])["figures"]
    assert rows[0] == {
        "name": "draws",
        "unit": "count",
        "a": 412,
        "b": 530,
        "change": 118,
        "gate": None,
    }
    assert "| draws | **more** | 412 | 530 | +118 |" in gpulens("compare", a, b, "--markdown")[1]
