"""What `--cdp` takes and refuses, and which tab it picks."""

import socket

import pytest

import gpulens
from gpulens._browser.endpoint import parse_endpoint
from gpulens._cli.app import run
from gpulens._errors import InputError
from gpulens._sources.page.tabs import find_tab

PAGE = "http://localhost:5173/"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9222", "http://127.0.0.1:9222"),
        (" :9222\n", "http://127.0.0.1:9222"),
        ("localhost:9222", "http://localhost:9222"),
        ("[::1]:9222", "http://[::1]:9222"),
        ("HTTP://localhost:9222/json/version", "http://localhost:9222/json/version"),
        ("ws://127.0.0.1:9222/devtools/browser/Ab", "ws://127.0.0.1:9222/devtools/browser/Ab"),
    ],
)
def test_an_endpoint_is_taken_as_people_type_it(typed, meant):
    assert parse_endpoint(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "0", "70000", "chrome", "ftp://a:1", "http://", "[::1", "a:b"]
)
def test_what_is_no_endpoint_is_refused(typed):
    with pytest.raises(InputError, match="`cdp` is"):
        parse_endpoint(typed)


@pytest.mark.parametrize(
    ("wanted", "tabs", "chosen"),
    [
        ("http://localhost:5173", [f"{PAGE}game", PAGE], 1),
        (PAGE, ["http://localhost:51730/", f"{PAGE}level/2?seed=1#map"], 1),
        (PAGE, ["http://127.0.0.1:5173/index.html"], 0),
        (PAGE, ["http://127.0.0.1:5173/", PAGE], 1),
        (f"{PAGE}game", [f"{PAGE}games", f"{PAGE}game/1"], 1),
        (f"{PAGE}?b=2&a=1", [f"{PAGE}?a=1&b=22", f"{PAGE}?a=1&b=2"], 1),
        (f"{PAGE}#/two", [f"{PAGE}#/one", f"{PAGE}#/two"], 1),
        ("https://Example.org:443/影 a", ["https://example.org/%E5%BD%B1%20a"], 0),
        ("app://./index.html", ["about:blank", "app://./index.html#/home"], 1),
        ("https://example.org", ["https://example.org.test/", "http://example.org/"], None),
    ],
)
def test_the_tab_with_the_address_wins_over_one_that_goes_on_from_it(wanted, tabs, chosen):
    found = find_tab([{"url": url, "at": at} for at, url in enumerate(tabs)], wanted)
    assert (found and found["at"]) == chosen


@pytest.fixture
def closed_port():
    """Bound and not listening, so that it is nobody else's."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield str(held.getsockname()[1])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["why", PAGE, "--gpu", "software"], "--gpu does not apply with --cdp"),
        (["why", PAGE, "--stock-clock"], "--stock-clock does not apply"),
        (["attach", PAGE, "--profile", "kept"], "--profile does not apply"),
        (["draws", PAGE, "--browser", "chrome"], "--browser does not apply"),
        (["tiles", PAGE, "--browser-flag=--x"], "--browser-flag does not apply"),
        (["kernels", "particles"], "--cdp is for web pages"),
        (["compare", PAGE, PAGE], "--cdp measures one tab"),
    ],
)
def test_options_that_cannot_apply_are_refused_by_name(arguments, complaint, closed_port, capsys):
    assert run([*arguments, "--cdp", closed_port]) == 2
    assert complaint in capsys.readouterr().err


def test_an_apps_own_address_needs_cdp(capsys):
    assert run(["why", "app://./index.html"]) == 2
    assert "give --cdp" in capsys.readouterr().err


def test_a_port_with_no_browser_says_how_to_open_one(closed_port, capsys):
    assert run(["why", PAGE, "--cdp", closed_port]) == 3
    assert f"--remote-debugging-port={closed_port} --user-data-dir=DIR" in capsys.readouterr().err


def test_reload_without_cdp_is_refused(capsys):
    assert run(["why", PAGE, "--reload"]) == 2
    assert "needs --cdp" in capsys.readouterr().err
    with pytest.raises(gpulens.InputError, match=r"`reload=True` .* needs `cdp`"):
        gpulens.record(PAGE, reload=True)


def test_tabs_with_one_address_are_a_choice_only_when_one_is_to_be_reloaded():
    tabs = [{"url": f"{PAGE}?token=1"}, {"url": f"{PAGE}?token=1"}]
    assert find_tab(tabs, PAGE, any_copy=True) is tabs[0]
    with pytest.raises(InputError, match=rf"2 tabs match .*: {PAGE} \(2 tabs\)$"):
        find_tab(tabs, PAGE)
