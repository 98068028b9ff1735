"""Every fix to the calls runs in a real browser, names its line, and leaves the page as it was."""

from pyengine.measurements.why.calls import pricing, timing
from pyengine.measurements.why.calls.saved import Fix
from tests.browser.calls.priced import PAGE, opened, price


def line_of(mark):
    lines = (PAGE / "page.js").read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


def list_every_fix(monkeypatch):
    """So that no time decides what is listed."""
    monkeypatch.setattr(pricing, "_LEAST_MS", 0)
    monkeypatch.setattr(pricing, "_is_notable", lambda *_: True)
    monkeypatch.setattr(timing, "_SAMPLE_MS", 1)


def test_faults_are_counted_and_located_and_the_page_is_unharmed(browser, monkeypatch):
    list_every_fix(monkeypatch)
    with opened(browser, "faults=writes,mesh,groups&n=100&pick") as page:
        prices, untold = price(page, 0.01)
        seen = page.recorder.frame_count
        page.until(lambda: page.recorder.frame_count > seen + 3)
        assert page.page.evaluate("state()") == {"missed": 0, "found": [1], "errors": []}
    assert untold == []
    subjects = {each.fix: each.subject for each in prices.fixes} | {"waits": prices.waits}
    told = {fix: (each.name, each.counts, each.source.line) for fix, each in subjects.items()}
    assert told[Fix.MERGED] == ("places", {"writeBuffer": 101}, line_of("writes"))
    assert told[Fix.UPLOADED_ONCE] == ("terrain", {"writeBuffer": 1}, line_of("mesh"))
    made = {"createBindGroup": 100, "createBuffer": 1}
    assert told[Fix.KEPT] == ("dot", made, line_of("groups"))
    assert told["waits"] == ("picked", {"mapAsync": 1}, line_of("readback"))
    assert Fix.BUNDLE not in told, "its bind groups do not last"


def test_a_canvas_is_compared_and_only_draws_outside_bundles_count(browser, monkeypatch):
    list_every_fix(monkeypatch)
    for query, wanted in {
        "faults=canvas,bundle&n=600": {
            Fix.UPLOADED_ONCE: {"copyExternalImageToTexture": 1},
            Fix.BUNDLE: {"draw": 601},
            Fix.INSTANCES: {"draw": 601},
        },
        "faults=canvas,bundle&n=600&fix": {},
    }.items():
        with opened(browser, query) as page:
            prices, untold = price(page, 0.01)
        assert untold == []
        assert {each.fix: each.subject.counts for each in prices.fixes} == wanted
