"""Groups of options. A command declares a whole group as one parameter of its type."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gpulens._cli.options import parse_size, refuse
from gpulens._failures import InputError

if TYPE_CHECKING:
    from gpulens._browser.launch import BrowserOptions
    from gpulens._sources.opener import Setup
    from gpulens._sources.target import Target


class Gpu(StrEnum):
    FAST = "fast"
    LOW_POWER = "low-power"
    SOFTWARE = "software"


@dataclasses.dataclass(frozen=True)
class BrowserFlags:
    browser: Annotated[
        Path | None, Option(metavar="PATH", help="The Chrome, Chromium or Edge to use.")
    ] = None
    gpu: Annotated[
        Gpu | None,
        Option(case_sensitive=False, help="Which GPU to measure. By default the fast one."),
    ] = None
    browser_flag: Annotated[
        list[str] | None,
        Option(metavar="--FLAG", help="A flag for the browser. May be given several times."),
    ] = None
    stock_clock: Annotated[
        bool,
        Option("--stock-clock", help="Keep an ordinary Chrome's rounded timestamps (on a GPU)."),
    ] = False

    def parse(self, profile: Path | None = None) -> "BrowserOptions":
        from gpulens._browser.launch import BrowserOptions

        flags = tuple(self.browser_flag or ())
        for flag in flags:
            # The browser would open anything else as a page, or take two flags for one.
            if not flag.startswith("--") or " --" in flag:
                raise InputError(
                    f"--browser-flag is '{flag}'. Give one flag each time, with its dashes, "
                    "as in --browser-flag=--use-angle=d3d11."
                )
            if flag.startswith(("--user-data-dir", "--remote-debugging")):
                raise InputError(
                    f"--browser-flag cannot be {flag}, which GPU Lens sets itself. "
                    "To keep a page's storage, use --profile."
                )
        return BrowserOptions(
            path=self.browser,
            profile=profile,
            stock_clock=self.stock_clock,
            software=self.gpu is Gpu.SOFTWARE,
            low_power=self.gpu is Gpu.LOW_POWER,
            flags=flags,
        )


@dataclasses.dataclass(frozen=True)
class PageFlags:
    """Named as in `PageOptions`, except `timeout` and `cdp`. None stands for one not given."""

    root: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to serve, if a local page reaches out of its own."),
    ] = None
    viewport: Annotated[
        str | None, Option(metavar="WxH", help="A page's window, in CSS pixels.")
    ] = None
    profile: Annotated[
        Path | None, Option(metavar="DIR", help="Keep a page's cookies and storage here.")
    ] = None
    wait_for_selector: Annotated[
        str | None, Option(metavar="CSS", help="Start once the page has this.")
    ] = None
    wait_for_expression: Annotated[
        str | None, Option(metavar="JS", help="Start once this is true in the page.")
    ] = None
    steps: Annotated[
        Path | None, Option(metavar="FILE.py", help="Playwright steps to run on the page first.")
    ] = None
    time_steps: Annotated[
        bool | None,
        Option("--time-steps", help="Also time what is submitted during the steps and waits."),
    ] = None
    timeout: Annotated[
        float | None,
        Option(metavar="S", help="How long to wait for a page to load, or for its next frame."),
    ] = None
    cdp: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="Measure a copy of TARGET's tab, in the running browser with this debugging port.",
        ),
    ] = None
    reload: Annotated[
        bool | None,
        Option(
            "--reload", help="With --cdp, reload and measure the tab itself, as Electron needs."
        ),
    ] = None

    def by_flag(self) -> dict[str, object]:
        return {f"--{name.replace('_', '-')}": value for name, value in vars(self).items()}


#: Of the options of both groups, as Python spells them.
OPTION_NAMES = [f.name for group in (BrowserFlags, PageFlags) for f in dataclasses.fields(group)]


def parse_setup(
    targets: Sequence["Target"],
    browser: BrowserFlags,
    size: str | None = None,
    page: PageFlags | None = None,
) -> "Setup":
    """Refuses an option that applies to none of the targets."""
    from gpulens._sources.opener import Setup
    from gpulens._sources.page import PageOptions
    from gpulens._sources.page.location import is_on_another_machine
    from gpulens._sources.target import SceneTarget

    page = page or PageFlags()
    scenes = [target.name for target in targets if isinstance(target, SceneTarget)]
    if len(scenes) == len(targets):
        these = "these are scenes" if len(scenes) > 1 else f"{scenes[0]} is a scene"
        refuse(page.by_flag(), f"is for web pages, and {these}")
    if not scenes:
        refuse({"--size": size}, "is for scenes. A page sizes its own canvas: try --viewport")
    values: dict[str, Any] = vars(page) | {"viewport": parse_size(page.viewport, "--viewport")}
    cdp = _parse_cdp(values.pop("cdp"), targets, browser, page)
    values["timeout_s"] = values.pop("timeout")
    options = PageOptions(**{name: value for name, value in values.items() if value is not None})
    remote_pages = cdp is None and any(is_on_another_machine(str(target)) for target in targets)
    launch = dataclasses.replace(browser.parse(page.profile), remote_pages=remote_pages)
    return Setup(launch, parse_size(size), options, cdp)


def _parse_cdp(
    text: str | None, targets: Sequence["Target"], browser: BrowserFlags, page: PageFlags
) -> str | None:
    from gpulens._browser.endpoint import parse_endpoint
    from gpulens._sources.target import has_own_scheme

    if text is None:
        refuse({"--reload": page.reload}, "is for a tab of a running browser, so it needs --cdp")
        for target in filter(has_own_scheme, map(str, targets)):
            raise InputError(
                f"'{target}' is not a URL that starts with http:// or https://. "
                "If an app that is running shows it, give --cdp."
            )
        return None
    if len(targets) > 1:
        raise InputError("--cdp measures one tab. Record each with it, and compare the captures.")
    given: dict[str, object] = {"--browser": browser.browser, "--gpu": browser.gpu}
    given |= {"--browser-flag": browser.browser_flag or None, "--profile": page.profile}
    given |= {"--stock-clock": browser.stock_clock or None}
    refuse(given, "does not apply with --cdp, because that browser has been started already")
    return parse_endpoint(text)


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with a parameter for each option of each group."""
    spread = list(_spread(command))

    @functools.wraps(command)
    def gathering(**values: Any) -> None:
        _gather(command, values)

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in spread])
    gathering.__signature__ = signature  # type: ignore[attr-defined]
    gathering.__annotations__ = {p.name: p.annotation for p in spread}
    return gathering


def _spread(taker: Any) -> Iterator[inspect.Parameter]:
    """A group may hold other groups."""
    for parameter in inspect.signature(taker).parameters.values():
        is_group = dataclasses.is_dataclass(parameter.annotation)
        yield from _spread(parameter.annotation) if is_group else [parameter]


def _gather(taker: Any, values: dict[str, Any]) -> Any:
    kinds = {name: each.annotation for name, each in inspect.signature(taker).parameters.items()}
    return taker(
        **{
            name: _gather(kind, values) if dataclasses.is_dataclass(kind) else values[name]
            for name, kind in kinds.items()
        }
    )
