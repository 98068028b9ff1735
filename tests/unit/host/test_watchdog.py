"""A browser that stops answering is to blame only if it does so before the work is over."""

import threading
from types import SimpleNamespace

import pytest

from gpulens._browser import watchdog as module
from gpulens._errors import Error


@pytest.mark.parametrize(("closing", "cause"), [(False, "did not answer"), (True, "its own")])
def test_a_browser_that_stalls_while_it_closes_leaves_the_works_own_error(
    closing, cause, monkeypatch
):
    monkeypatch.setattr(module, "_TICK_S", 0.01)
    monkeypatch.setattr(module, "_LEAST_PATIENCE_S", 0.01)
    silent = SimpleNamespace(catch_up=lambda _then: None, closing=closing)
    killed = threading.Event()
    with pytest.raises(Error, match=cause), module.watchdog(silent, killed.set, 0.01):
        assert killed.wait(60)
        raise Error("The work failed for a reason of its own.")
