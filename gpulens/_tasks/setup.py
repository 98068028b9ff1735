"""Checks a caller's options against each other and against the targets, and makes a `Setup`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from gpulens._arguments import refuse, target_text
from gpulens._browser.endpoint import parse_endpoint
from gpulens._browser.launch import BrowserOptions
from gpulens._errors import InputError
from gpulens._listener import option
from gpulens._options import OptionsForBrowser, OptionsForPage, checked, declared
from gpulens._sources.opener import Setup
from gpulens._sources.page import PageOptions
from gpulens._sources.page.location import is_on_another_machine
from gpulens._sources.target import SceneTarget, Target, has_own_scheme, parse_target


def prepare(
    target: object, options: Mapping[str, object], run: str | None = None
) -> tuple[Target, Setup]:
    """Returns the parsed target and how to open it. `run` is only checked against the target."""
    parsed = parse_target(target_text(target))
    refuse_for_scene(parsed, {"run": run})
    return parsed, setup_for([parsed], options)


def refuse_for_scene(target: Target, options: Mapping[str, object]) -> None:
    """Raises if the target is a scene, and one of these options for web pages is not None."""
    if isinstance(target, SceneTarget):
        refuse(options, f"is for web pages, and {target.name} is a scene")


def setup_for(targets: Sequence[Target], options: Mapping[str, object]) -> Setup:
    """Returns how to open the targets, and refuses an option that applies to none of them."""
    given = checked(options)
    page = {name: given[name] for name in declared(OptionsForPage) if name in given}
    scenes = [target.name for target in targets if isinstance(target, SceneTarget)]
    if len(scenes) == len(targets):
        these = "these are scenes" if len(scenes) > 1 else f"{scenes[0]} is a scene"
        refuse(page, f"is for web pages, and {these}")
    if not scenes:
        instead = f"A page sizes its own canvas: try {option('viewport')}"
        refuse({"size": given.get("size")}, f"is for scenes. {instead}")
    cdp = _endpoint(targets, given)
    page.pop("cdp", None)
    if "timeout" in page:
        page["timeout_s"] = page.pop("timeout")
    remote_pages = cdp is None and any(is_on_another_machine(str(target)) for target in targets)
    browser = dataclasses.replace(browser_options(given), remote_pages=remote_pages)
    return Setup(browser, given.get("size"), PageOptions(**page), cdp)


def setup_for_turns(targets: Sequence[Target], options: Mapping[str, object]) -> Setup:
    """Returns how to open targets that take turns, as those of `compare` and `sweep` do."""
    time_steps = checked(options).get("time_steps")
    refuse({"time_steps": time_steps}, "does not apply, because only the turns are timed")
    return setup_for(targets, options)


def browser_options(options: Mapping[str, object]) -> BrowserOptions:
    """Returns how to start the browser that the options ask for."""
    given = checked(options)
    flags = tuple(given.get("browser_flag", ()))
    for flag in flags:
        # The browser would open anything else as a page, or take two flags for one.
        if not flag.startswith("--") or " --" in flag:
            example = option("browser_flag", ["--use-angle=d3d11"])
            raise InputError.about(
                "browser_flag",
                f"is '{flag}'. Give one flag each time, with its dashes, as in {example}.",
            )
        if flag.startswith(("--user-data-dir", "--remote-debugging")):
            raise InputError.about(
                "browser_flag",
                f"cannot be {flag}, which GPU Lens sets itself. "
                f"To keep a page's storage, use {option('profile')}.",
            )
    return BrowserOptions(
        path=given.get("browser"),
        profile=given.get("profile"),
        stock_clock="stock_clock" in given,
        software=given.get("gpu") == "software",
        low_power=given.get("gpu") == "low-power",
        flags=flags,
    )


def _endpoint(targets: Sequence[Target], given: dict[str, Any]) -> str | None:
    cdp = option("cdp")
    if "cdp" not in given:
        reload = {"reload": given.get("reload")}
        refuse(reload, f"is for a tab of a running browser, so it needs {cdp}")
        for target in filter(has_own_scheme, map(str, targets)):
            raise InputError(
                f"'{target}' is not a URL that starts with http:// or https://. "
                f"If an app that is running shows it, give {cdp}."
            )
        return None
    if len(targets) > 1:
        raise InputError.about(
            "cdp", "measures one tab. Record each with it, and compare the captures."
        )
    for_start = {name: given.get(name) for name in (*declared(OptionsForBrowser), "profile")}
    refuse(for_start, f"does not apply with {cdp}, because that browser has been started already")
    return parse_endpoint(given["cdp"])
