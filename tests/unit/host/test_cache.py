import threading

import pytest

from gpulens._errors import Error
from gpulens._listener import Listener, listening
from gpulens._site.cache import open_cache

FILES = {"a.zip": b"first", "deep/b.js": b"second"}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("GPULENS_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", b"firsT"),
        ("deep/b.js", None),
        ("checksums.json", None),
        ("checksums.json", b'{"a.zip": "'),
        ("checksums.json", b"{}"),
        ("checksums.json", b"[1]"),
    ],
)
def test_a_damaged_or_unfinished_entry_is_not_used_and_can_be_stored_again(root, name, data):
    with open_cache() as cache:
        cache.store("entry", FILES)
        (root / "entry" / name).unlink()
        if data is not None:
            (root / "entry" / name).write_bytes(data)
        assert cache.load("entry") is None
        cache.store("entry", FILES)
        assert cache.load("entry") == FILES


def test_what_a_killed_build_left_in_scratch_is_cleared():
    with open_cache() as cache:
        scratch = cache.scratch
    scratch.mkdir()
    (scratch / "half.whl").touch()
    with open_cache():
        assert list(scratch.iterdir()) == []


def test_a_second_build_says_that_it_waits_and_then_uses_the_firsts_work(monkeypatch):
    monkeypatch.setattr("gpulens._site.cache._QUIET_WAIT_S", 0)
    waiting = threading.Event()
    found = []

    def second_build():
        with listening(Listener(lambda _: waiting.set())), open_cache() as cache:
            found.append(cache.load("entry"))

    second = threading.Thread(target=second_build)
    with open_cache() as cache:
        second.start()
        assert waiting.wait(60)
        cache.store("entry", FILES)
    second.join(60)
    assert found == [FILES]


def test_a_cache_that_cannot_be_made_names_the_variable(root):
    root.write_text("a file")
    with pytest.raises(Error, match="GPULENS_CACHE_DIR"), open_cache():
        pass
