"""What `gpulens doctor` checks, in order, and what to do about each finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from gpulens import _systems as systems
from gpulens._browser import chromium
from gpulens._browser.interrupts import Interrupt
from gpulens._browser.launch import Browser, BrowserOptions
from gpulens._errors import Error, InputError
from gpulens._site.cache import cache_folder
from gpulens._sources.opener import Setup, start_opener
from gpulens._sources.problems import no_timestamps_remedy
from gpulens._sources.target import SceneTarget
from gpulens._tasks.recording import Length, Recording
from pyengine.capture.model import AdapterInfo
from pyengine.frames.clock import STOCK_CHROME_STEP_NS

_FRAMES = 10
_COARSE_STEP_NS = 10_000


class Verdict(StrEnum):
    """How one of the doctor's checks came out."""

    OK = "ok"
    #: It works, with a limit that the user should know.
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Finding:
    """What one of the doctor's checks found, with the remedy for a problem."""

    subject: str
    verdict: Verdict
    found: str
    remedy: str = ""


def diagnose(options: BrowserOptions) -> Iterator[Finding]:
    """Stops after the first failure, since each check needs those before it."""
    subject = "Browser"
    try:
        with start_opener(Setup(options)) as opener:
            browser = opener.browser
            assert isinstance(browser, Browser)
            yield Finding(subject, Verdict.OK, f"{browser.name} ({browser.executable})")
            for finding in adapter_findings(browser.adapter):
                yield finding
                if finding.verdict is Verdict.FAILED:
                    return
            subject = "Site"
            _ = opener.site_url  # Asking for it builds it.
            yield Finding(subject, Verdict.OK, f"built, with the cache in {cache_folder()}")
            subject = "Clock step"
            recording = Recording(Length(frames=_FRAMES))
            recording.run(opener.open(SceneTarget("calibration")), Interrupt())
            stream = recording.recorder.main
            yield clock_finding(stream.clock_step_ns if stream else None)
    except InputError:
        raise
    except Error as error:
        yield Finding(subject, Verdict.FAILED, str(error))


def adapter_findings(adapter: AdapterInfo | None) -> Iterator[Finding]:
    """Yields the findings on the adapter and on its timestamps."""
    if adapter is None:
        remedy = "Update the browser, or name a current Chrome, Chromium or Edge with --browser."
        yield Finding("Adapter", Verdict.FAILED, "none, not even in software", remedy)
        return
    if adapter.software:
        remedy = f"Its times are the CPU's, and say little about a GPU. {_how_to_get_hardware()}"
        yield Finding("Adapter", Verdict.WARNING, f"{adapter.name} (software)", remedy)
    else:
        yield Finding("Adapter", Verdict.OK, f"{adapter.name} (hardware)")
    if adapter.timestamps:
        yield Finding("Timestamps", Verdict.OK, "the adapter offers timestamp-query")
    else:
        remedy = f"Scenes run, with CPU times only. {no_timestamps_remedy()}"
        yield Finding("Timestamps", Verdict.FAILED, "the adapter has no timestamp-query", remedy)


def clock_finding(step_ns: int | None) -> Finding:
    """Returns the finding on the step of the GPU's clock."""
    if step_ns is None:
        found = f"unknown: {_FRAMES} frames gave too few valid timestamps"
        return Finding("Clock step", Verdict.FAILED, found, "Update the GPU's driver.")
    if step_ns < _COARSE_STEP_NS:
        return Finding("Clock step", Verdict.OK, f"{step_ns:,} ns")
    remedy = "For a pass shorter than that, trust the mean of many frames, not a single one."
    if step_ns == STOCK_CHROME_STEP_NS:
        remedy += " Chrome stops rounding with chrome://flags/#enable-webgpu-developer-features."
    return Finding("Clock step", Verdict.WARNING, f"{step_ns:,} ns", remedy)


def _how_to_get_hardware() -> str:
    if not chromium.may_have_gpu():
        return "No GPU device is visible here: install its driver, or pass it into the container."
    return systems.THIS.gpu_remedy
