"""The flags of a browser that a program drives, apart from those that give it WebGPU."""

# A page is measured at full speed, whichever window is in front.
_NEVER_THROTTLED = (
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
)
# Nobody is there to answer a question.
_NO_PROMPTS = (
    "--disable-popup-blocking",
    "--disable-hang-monitor",
    "--disable-prompt-on-repost",
    "--disable-infobars",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
)
# Every measurement has the same browser, with nothing else at work in it.
_REPEATABLE = (
    "--disable-field-trial-config",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-breakpad",
    "--metrics-recording-only",
    "--no-service-autorun",
    "--force-color-profile=srgb",
)
_DRIVABLE = (
    # Playwright follows no page out of that cache, and clicks before the first paint.
    "--disable-back-forward-cache",
    "--allow-pre-commit-input",
    # Containers have little shared memory, and often no GPU for WebGL.
    "--disable-dev-shm-usage",
    "--enable-unsafe-swiftshader",
)
NO_SANDBOX = "--no-sandbox"
_OFF = "--disable-features="
_FEATURES_OFF = (
    # In a process of its own, a sandboxed `srcdoc` frame starts without waiting for DevTools.
    "IsolateSandboxedIframes",
    # These get in Playwright's way.
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
    "ThirdPartyStoragePartitioning",
    # An http address is opened as it was typed.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    # These use the network by themselves.
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "PreconnectToSearch",
    "LensOverlay",
    "AimEnabled",
    "msForceBrowserSignIn",
    # The address bar would load two pages of its own in every window, beside the measured one.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
)
_HEADLESS = (
    "--headless",
    "--hide-scrollbars",
    "--mute-audio",
    # Pages see a mouse, as on a desktop.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,"
    "primaryPointerType=4,availablePointerTypes=4",
)


def with_automation(chosen: list[str], *, headless: bool, sandbox: bool) -> list[str]:
    """Returns the flags for automation, followed by the `chosen` ones, which so prevail."""
    flags = [*_NEVER_THROTTLED, *_NO_PROMPTS, *_REPEATABLE, *_DRIVABLE]
    # The browser heeds only the last such list.
    also_off = [flag.removeprefix(_OFF) for flag in chosen if flag.startswith(_OFF)]
    flags.append(_OFF + ",".join([*_FEATURES_OFF, *also_off]))
    if headless:
        flags += _HEADLESS
    if not sandbox:
        flags.append(NO_SANDBOX)
    return flags + [flag for flag in chosen if not flag.startswith(_OFF)]
