"""The options for the browser, the page and the scene, declared once for every client.

A function takes them as keywords, and a command gets a flag for each. The first type of an option
is the one that `checked` turns its value into. `_tasks/setup.py` checks them against each other.
"""

import difflib
import typing
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from gpulens import _arguments

#: The largest texture side that every WebGPU device allows.
MAX_SIDE = 8192
DEFAULT_FRAMES = 300
#: Where `serve` listens, if that port is free.
DEFAULT_PORT = 8765
SCENE_WARMUP_FRAMES = 10
#: The longest that the targets of `compare` and `sweep` take turns.
DEFAULT_SECONDS = 60
#: The longest that `bisect` waits for one build.
BUILD_TIMEOUT_S = 900
RUN_HELP = "Take a page's runs from its performance.measure NAME."
GATE_HELP = (
    "Gate on these alone: passes, total, slowdown (a clearly slower frame, run or CPU time), "
    "frame, run, cpu, draws, triangles, memory, memory-growth, errors, hitches, startup, or "
    "another counted row. By default passes,total,slowdown."
)
_Path = Path | str | PathLike[str] | None
#: As in (1280, 720) or "1280x720".
_Size = tuple[int, int] | str | None


class Help(NamedTuple):
    """What an option does, and the word that stands for its value."""

    text: str
    metavar: str | None = None


class OptionsForBrowser(TypedDict, total=False):
    """The options that say which browser to start, and how."""

    browser: Annotated[_Path, Help("The Chrome, Chromium or Edge to use.", "PATH")]
    gpu: Annotated[
        Literal["fast", "low-power", "software"] | None,
        Help("Which GPU to measure. By default the fast one."),
    ]
    browser_flag: Annotated[
        Sequence[str] | None, Help("A flag for the browser. May be given several times.", "--FLAG")
    ]
    stock_clock: Annotated[bool, Help("Keep an ordinary Chrome's rounded timestamps (on a GPU).")]


class OptionsForNewPage(TypedDict, total=False):
    """The options that say how a web page is opened, and when it is ready."""

    root: Annotated[
        _Path, Help("The folder to serve, if a local page reaches out of its own.", "DIR")
    ]
    viewport: Annotated[_Size, Help("A page's window, in CSS pixels.", "WxH")]
    profile: Annotated[_Path, Help("Keep a page's cookies and storage here.", "DIR")]
    wait_for_selector: Annotated[str | None, Help("Start once the page has this.", "CSS")]
    wait_for_expression: Annotated[str | None, Help("Start once this is true in the page.", "JS")]
    steps: Annotated[_Path, Help("Playwright steps to run on the page first.", "FILE.py")]
    time_steps: Annotated[bool, Help("Also time what is submitted during the steps and waits.")]
    timeout: Annotated[
        float | None, Help("How long to wait for a page to load, or for its next frame.", "S")
    ]


class OptionsForPage(OptionsForNewPage, total=False):
    """The options for a page, which may already be open in the user's own browser."""

    cdp: Annotated[
        str | int | None,
        Help(
            "Measure a copy of TARGET's tab, in the running browser with this debugging port.",
            "URL",
        ),
    ]
    reload: Annotated[
        bool, Help("With --cdp, reload and measure the tab itself, as Electron needs.")
    ]


class OptionsForScene(TypedDict, total=False):
    """The options that say how a Python scene is drawn."""

    size: Annotated[_Size, Help("A scene's canvas, in pixels.", "WxH")]


class Options(OptionsForScene, OptionsForBrowser, OptionsForPage, total=False):
    """The options of every function and command that measures a target."""


class OptionsForBuilds(OptionsForBrowser, OptionsForNewPage, total=False):
    """The options for pages that GPU Lens builds, and that no browser has open."""


class OptionsForGate(TypedDict):
    """The options that say what counts as slower, for whatever compares two sides."""

    fail_above: Annotated[
        str | float | None, Help("The gate fails if B is more than this slower than A.", "5%")
    ]
    gate: Annotated[Sequence[str] | str | None, Help(GATE_HELP, "NAME")]
    seconds: Annotated[
        float | None,
        Help(f"The longest that a comparison takes. By default {DEFAULT_SECONDS}.", "S"),
    ]
    run: Annotated[str | None, Help(RUN_HELP, "NAME")]


def declared(group: type) -> dict[str, tuple[Any, Help]]:
    """Returns the first type and the help of each option in one of the classes above."""
    options = {}
    for name, annotated in group.__annotations__.items():
        hint, about = typing.get_args(annotated)
        options[name] = (*typing.get_args(hint), hint)[0], about
    return options


OPTIONS = declared(Options)


def checked(options: Mapping[str, object]) -> dict[str, Any]:
    """Returns the options that were given, each converted to its first type."""
    given = {}
    for name, value in options.items():
        if name not in OPTIONS:
            close = difflib.get_close_matches(name, OPTIONS, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"They are: {', '.join(OPTIONS)}."
            raise TypeError(f"There is no argument or option `{name}`. {hint}")
        converted = None if value is None else _converted(name, value)
        # A switch that is off, or an empty list, was not given.
        if converted is not False and converted not in (None, []):
            given[name] = converted
    return given


def as_words(options: Mapping[str, object]) -> list[str]:
    """Returns the options that were given as a command's words, such as `--viewport=800x600`."""
    words = []
    for name, value in checked(options).items():
        flag = f"--{name.replace('_', '-')}"
        for each in value if isinstance(value, list) else [value]:
            text = "x".join(map(str, each)) if isinstance(each, tuple) else each
            words.append(flag if each is True else f"{flag}={text}")
    return words


def _converted(name: str, value: object) -> object:
    kind, _ = OPTIONS[name]
    if kind == tuple[int, int]:
        what = "a width and a height"
        return _arguments.pair(name, value, what=what, most=MAX_SIDE, example="1280x720")
    if name == "cdp" and isinstance(value, int):
        return str(value)
    return _arguments.required(name, value, list if kind == Sequence[str] else kind)
