"""Files that a release wrote open with nothing left out. The samples are never written again."""

import gzip
import json

import pytest

import gpulens
from tests.unit.released.outputs import MEASUREMENTS
from tests.unit.released.stand_ins import SAMPLES, SAVED, results_as_understood

RESULTS = [SAVED / f"{kind}.gpulens" for kind in MEASUREMENTS]
EARLIER = [SAMPLES / f"{name}.gpulens" for name in ("draws", "tiles", "eventful")]
each_capture = pytest.mark.parametrize(
    "sample", RESULTS + EARLIER, ids=lambda path: path.relative_to(SAMPLES).as_posix()
)


def document(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def lost(written, read, where=""):
    """Lists the places where `read` lacks or changes a value of `written`. It may add keys."""
    if isinstance(written, dict) and isinstance(read, dict):
        pairs = [(key, item, read.get(key, ...)) for key, item in written.items()]
    elif isinstance(written, list) and isinstance(read, list) and len(written) == len(read):
        pairs = [(index, *both) for index, both in enumerate(zip(written, read, strict=True))]
    else:
        return [] if written == read else [where]
    return [place for key, old, new in pairs for place in lost(old, new, f"{where}/{key}")]


@each_capture
def test_capture_that_is_opened_and_saved_keeps_every_value(sample, tmp_path):
    gpulens.load_capture(sample).save(tmp_path / "again.gpulens")
    assert lost(document(sample), document(tmp_path / "again.gpulens")) == []


@each_capture
def test_saved_result_is_understood_in_every_field(sample):
    written = [each["data"] for each in document(sample)["measurements"]]
    assert lost(written, results_as_understood(sample)) == []


@pytest.mark.parametrize("sample", RESULTS, ids=lambda path: path.stem)
def test_sample_holds_the_result_that_it_is_named_for(sample):
    assert [each.kind for each in gpulens.load_capture(sample).measurements] == [sample.stem]


def test_file_of_the_script_opens_with_every_frame_and_its_memory():
    capture = gpulens.load_capture(SAVED / "script.gpulens")
    assert capture.main.names == ["simulate", "main"]
    assert (capture.frames, capture.total.samples) == (36, 36)
    assert (capture.counts.draws, capture.counts.dispatches) == (2, 3)
    assert capture.memory.by_type["buffer"] == 4096


def test_a_changed_missing_or_shortened_value_counts_as_lost():
    written = {"a": 1, "b": None, "c": [1, 2], "d": [{"e": 1}]}
    assert lost(written, {"a": 2, "c": [1], "d": [{"e": 1, "f": 2}]}) == ["/a", "/b", "/c"]
